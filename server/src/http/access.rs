//! Who may call each route. A method and path that are not listed here refuse everyone.

use axum::http::Method;
use headroom_store::access::{Role, Scope};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Anyone,
    Senders,
    /// Staff, and a metrics scraper.
    Monitors,
    /// Staff, and tenants for what is their own.
    Readers,
    Tenants,
    Staff,
    /// Support and admins.
    Helpers,
    /// Ops and admins.
    Planners,
    /// Planners, and tenants for what is their own.
    Announcers,
    /// Helpers, and the API's own backend.
    Doorkeepers,
    Admins,
}

const TABLE: &[(Audience, &[&str])] = &[
    (
        Audience::Anyone,
        &[
            "GET /healthz",
            "GET /readyz",
            "GET /assets/{hash}/{file}",
            "GET /language",
            "GET /sign-in",
            "POST /sign-in",
            "GET /sign-in/link",
            "POST /sign-in/link",
            "GET /sign-in/oidc",
            "GET /sign-in/oidc/callback",
            "GET /portal/{api}/enter",
            "POST /portal/{api}/enter",
        ],
    ),
    (
        Audience::Senders,
        &[
            "POST /ingest/{api}",
            "POST /ingest/{api}/v1/logs",
            "POST /ingest/{api}/v1/traces",
            "POST /ingest/{api}/v1/metrics",
            "POST /v1/logs",
            "POST /v1/traces",
            "POST /v1/metrics",
        ],
    ),
    (Audience::Monitors, &["GET /metrics"]),
    (
        Audience::Readers,
        &[
            "GET /api/v1/openapi.json",
            "GET /api/v1/{api}/policy",
            "GET /api/v1/{api}/hits",
            "GET /api/v1/{api}/hits.csv",
            "GET /api/v1/{api}/tenants/{tenant}/usage",
            "GET /api/v1/{api}/tenants/{tenant}/usage.csv",
            "GET /api/v1/{api}/tenants/{tenant}/outlook",
            "GET /api/v1/{api}/tenants/{tenant}/fixes",
            "GET /api/v1/{api}/tenants/{tenant}/hits/{ref}",
            "GET /api/v1/{api}/tenants/{tenant}/launches",
            "GET /api/v1/{api}/tenants/{tenant}/networks",
            "GET /api/v1/{api}/tenants/{tenant}/networks.csv",
        ],
    ),
    (
        Audience::Tenants,
        &[
            "GET /portal/{api}",
            "GET /portal/{api}/hits",
            "GET /portal/{api}/hit",
            "GET /portal/{api}/look-up",
            "POST /portal/{api}/look-up",
            "GET /portal/{api}/networks",
            "GET /portal/{api}/launches",
            "POST /portal/{api}/launches",
            "GET /portal/{api}/limits",
            "GET /portal/{api}/revision",
            "GET /portal/{api}/usage.csv",
            "GET /portal/{api}/hits.csv",
            "GET /portal/{api}/networks.csv",
            "POST /portal/{api}/sign-out",
        ],
    ),
    (
        Audience::Staff,
        &[
            "POST /api/v1/search",
            "GET /api/v1/{api}/status",
            "GET /api/v1/{api}/sources",
            "GET /api/v1/{api}/hits/{ref}",
            "GET /api/v1/{api}/hits/{ref}/reply",
            "GET /api/v1/{api}/episodes",
            "GET /api/v1/{api}/episodes.csv",
            "GET /api/v1/{api}/episode",
            "GET /api/v1/{api}/episode/reply",
            "GET /api/v1/{api}/tenants",
            "GET /api/v1/{api}/tenants.csv",
            "GET /api/v1/{api}/tenants/{tenant}/diagnosis",
            "GET /api/v1/{api}/addresses",
            "GET /api/v1/{api}/addresses.csv",
            "GET /api/v1/{api}/address",
            "GET /api/v1/{api}/journeys/{journey}",
            "GET /api/v1/{api}/keys/{key}/usage",
            "GET /api/v1/{api}/idempotency-keys/{idempotency_key}",
            "POST /api/v1/{api}/plan",
            "GET /api/v1/{api}/tenants/{tenant}/habits",
            "GET /api/v1/{api}/launches",
            "GET /api/v1/{api}/launches/{id}",
            "GET /api/v1/{api}/launches/{id}/brief",
            "GET /api/v1/{api}/alerts",
            "GET /api/v1/{api}/what-ifs",
            "GET /api/v1/{api}/what-ifs/{id}",
            "GET /",
            "GET /search",
            "POST /search",
            "GET /account",
            "POST /account",
            "POST /sign-out",
            "GET /apis/{api}",
            "GET /apis/{api}/hits",
            "GET /apis/{api}/hit",
            "GET /apis/{api}/episodes",
            "GET /apis/{api}/episode",
            "GET /apis/{api}/tenants",
            "GET /apis/{api}/tenant",
            "GET /apis/{api}/addresses",
            "GET /apis/{api}/address",
            "GET /apis/{api}/journey",
            "GET /apis/{api}/idempotency-key",
            "GET /apis/{api}/planner",
            "GET /apis/{api}/launches",
            "GET /apis/{api}/launches/{id}",
            "GET /apis/{api}/launches/{id}/brief",
            "GET /apis/{api}/alerts",
            "GET /apis/{api}/what-ifs",
            "GET /apis/{api}/what-if",
            "GET /apis/{api}/policy",
            "GET /apis/{api}/sources",
            "POST /apis/{api}/sources",
            "GET /apis/{api}/source",
        ],
    ),
    (
        Audience::Planners,
        &[
            "POST /api/v1/{api}/launches",
            "PUT /api/v1/{api}/launches/{id}",
            "DELETE /api/v1/{api}/launches/{id}",
            "PUT /api/v1/{api}/launches/{id}/review",
            "POST /apis/{api}/planner",
            "POST /apis/{api}/launches/{id}",
            "POST /api/v1/{api}/what-ifs",
            "POST /api/v1/{api}/what-ifs/{id}/cancel",
            "POST /apis/{api}/what-ifs",
            "POST /apis/{api}/what-if",
        ],
    ),
    (Audience::Announcers, &["POST /api/v1/{api}/tenants/{tenant}/launches"]),
    (Audience::Helpers, &["GET /apis/{api}/tenant-access", "POST /apis/{api}/tenant-access"]),
    (
        Audience::Doorkeepers,
        &[
            "POST /api/v1/{api}/tenants/{tenant}/links",
            "DELETE /api/v1/{api}/tenants/{tenant}/links/{id}",
            "PUT /api/v1/{api}/tenants/{tenant}/name",
            "POST /api/v1/{api}/tenant-names",
        ],
    ),
    (
        Audience::Admins,
        &[
            "PUT /api/v1/{api}/sources/{source}/keys",
            "POST /apis/{api}/source",
            "GET /admin/accounts",
            "POST /admin/accounts",
            "GET /admin/tokens",
            "POST /admin/tokens",
            "GET /admin/names",
            "POST /admin/names",
            "GET /admin/embedding",
            "POST /admin/embedding",
            "GET /admin/alerts",
            "POST /admin/alerts",
            "GET /admin/audit",
        ],
    ),
];

impl Audience {
    pub fn of(method: &Method, route: &str) -> Option<Self> {
        let method = if method == Method::HEAD { "GET" } else { method.as_str() };
        let is_it = |listed: &&str| listed.strip_suffix(route).and_then(|rest| rest.strip_suffix(' ')) == Some(method);
        TABLE.iter().find(|(_, routes)| routes.iter().any(is_it)).map(|(audience, _)| *audience)
    }

    pub fn admits(self, scope: &Scope) -> bool {
        let role = scope.role();
        match self {
            Self::Anyone => true,
            Self::Senders => matches!(role, Role::Ingest | Role::Admin),
            Self::Monitors => role.monitors(),
            Self::Readers => role.reads(),
            Self::Tenants => role == Role::Tenant,
            Self::Staff => role.is_staff(),
            Self::Helpers => role.helps_tenants(),
            Self::Planners => role.plans(),
            Self::Announcers => role.plans() || scope.announces_launches(),
            Self::Doorkeepers => role.helps_tenants() || role == Role::Portal,
            Self::Admins => scope.is_admin(),
        }
    }
}
