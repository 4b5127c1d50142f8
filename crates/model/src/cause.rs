//! The words in which a refusal is explained.

word! {
    pub enum Kind as "kind" { RateLimited, IdempotencyConflict, IdempotencyInProgress, IdempotencyUnsupported }
}

word! {
    /// Why a verdict can be believed.
    pub enum Basis as "basis" {
        /// The API's own event says so.
        Reported,
        /// The first limit in order whose replayed counter was full.
        Counted,
        /// No counter proves it, but one limit alone is possible, and nothing in the log speaks against it.
        Deduced,
        /// Several limits fit and the feed cannot separate them, or the feed began too late to show any counter.
        Ambiguous,
        /// No limit of the policy refused it: the feed is complete and none was near full, or the cause lies elsewhere.
        Unexplained,
    }
}

word! {
    /// Why a request was refused.
    pub enum Cause as "cause" {
        AuthLockout,
        BadKey,
        Polling,
        SharedIp,
        SharedKey,
        Volume,
        /// The gateway passed on a 429 from the service behind it. No limit of the policy is involved.
        Upstream,
        /// Nearly every caller was refused at once, whatever it had sent. No limit of the policy is involved.
        LimiterOutage,
    }
}

word! {
    /// Something that made a window worse.
    pub enum Factor as "factor" {
        EarlyRetries,
        FutileRetries,
        SpeculativeInit,
        BoundaryBurst,
        ProxyAddress,
        Preflights,
    }
}
