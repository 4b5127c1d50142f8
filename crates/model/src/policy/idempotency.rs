//! How an API treats the `Idempotency-Key` header.

use serde::Deserialize;

use crate::cause::Kind;
use crate::event::Event;
use crate::request::Request;
use crate::subject::Per;
use crate::time::Micros;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Idempotency {
    pub methods: Vec<String>,
    /// Whose keys they are: two owners may use one key without meeting.
    pub per: Per,
    /// How long an answer is kept.
    pub kept: Micros,
    /// Whether an error is kept like a success. If not, it frees the key.
    pub keeps_errors: bool,
    pub max_key_length: usize,
    pub conflict: Answer,
    pub in_progress: Answer,
    pub unsupported: Option<Answer>,
}

/// The status and error code that the API gives for one kind of idempotency error.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub status: u16,
    pub error: String,
}

impl Idempotency {
    pub fn answers(&self) -> impl Iterator<Item = (Kind, &Answer)> {
        let unsupported = self.unsupported.as_ref();
        [(Kind::IdempotencyConflict, &self.conflict), (Kind::IdempotencyInProgress, &self.in_progress)]
            .into_iter()
            .chain(unsupported.map(|answer| (Kind::IdempotencyUnsupported, answer)))
    }

    /// The kind that the event's error code names.
    pub fn reported_kind(&self, event: &Event) -> Option<Kind> {
        let error = event.error?;
        let names_it = |answer: &Answer| answer.error.eq_ignore_ascii_case(error);
        self.answers().find(|(_, answer)| names_it(answer)).map(|(kind, _)| kind)
    }

    /// Whether the API ran the call, so that it held its key at least for a while.
    pub fn ran(&self, request: &Request) -> bool {
        let has_collision_status =
            [&self.conflict, &self.in_progress].iter().any(|answer| answer.status == request.status);
        // Another error code shows that the status means something else.
        let collided = has_collision_status && {
            let event = request.event();
            event.error.is_none() || self.reported_kind(&event).is_some()
        };
        !(collided || request.is_rate_limited() || request.failed_authentication() || request.is_replay)
    }

    /// Whether a call that ran, and was logged with this status, may have left its answer under its key.
    pub const fn may_keep(&self, status: u16) -> bool {
        // After these the caller or the gateway had stopped waiting, and the call may have gone on to succeed.
        let has_unknown_outcome = matches!(status, 0 | 499 | 502 | 504 | 524);
        matches!(status, 200..300) || has_unknown_outcome || self.keeps_errors
    }

    /// The request's idempotency key, if the API would act on it.
    pub fn key_of<'a>(&self, request: &Request<'a>) -> Option<&'a str> {
        let key = request.idempotency_key()?;
        let is_honoured = request.route?.honours_idempotency
            && request.method_and_path().0.is_none_or(|method| self.methods.iter().any(|known| known == method))
            && key.len() <= self.max_key_length
            && key.bytes().all(|byte| byte.is_ascii_graphic());
        is_honoured.then_some(key)
    }

    pub fn owner_of<'a>(&self, request: &Request<'a>) -> &'a str {
        self.owner(request.key, request.tenant)
    }

    /// Whose idempotency key a request used. The tenant stands in for an API key that the log lacks.
    pub fn owner<'a>(&self, api_key: Option<&'a str>, tenant: Option<&'a str>) -> &'a str {
        api_key.filter(|_| self.per == Per::Key).or(tenant).unwrap_or_default()
    }
}
