//! A request before the API has answered it.

use std::net::IpAddr;
use std::sync::Arc;

use headroom_model::event::Event;

#[derive(Debug, Clone)]
pub struct Caller {
    pub ip: IpAddr,
    pub asn: Option<u32>,
    pub user_agent: &'static str,
    /// Both are absent for a caller whose key the API does not accept.
    pub tenant: Option<Arc<str>>,
    pub key: Option<Arc<str>>,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub caller: Caller,
    pub method: String,
    pub path: String,
    pub journey: Option<String>,
    pub idempotency_key: Option<String>,
    pub body_hash: Option<String>,
    pub content_type: Option<&'static str>,
    /// What the API answers if nothing refuses the call.
    pub status: u16,
    pub error: Option<&'static str>,
    pub duration_ms: Option<u32>,
}

impl Caller {
    pub fn new(ip: IpAddr, user_agent: &'static str) -> Self {
        Self { ip, asn: None, user_agent, tenant: None, key: None }
    }

    pub fn of(self, tenant: &str) -> Self {
        Self { tenant: Some(tenant.into()), ..self }
    }

    pub fn with_key(self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub fn call(&self, method: &str, path: impl Into<String>) -> Call {
        Call {
            caller: self.clone(),
            method: method.into(),
            path: path.into(),
            journey: None,
            idempotency_key: None,
            body_hash: None,
            content_type: None,
            status: 200,
            error: None,
            duration_ms: None,
        }
    }
}

impl Call {
    pub fn failing(self, status: u16, error: &'static str) -> Self {
        Self { status, error: Some(error), ..self }
    }

    pub fn idempotent(self, key: &str, body_hash: &str) -> Self {
        Self { idempotency_key: Some(key.into()), body_hash: Some(body_hash.into()), ..self }
    }

    pub fn lasting(self, duration_ms: u32) -> Self {
        Self { duration_ms: Some(duration_ms), ..self }
    }

    pub fn event(&self) -> Event<'_> {
        Event {
            ip: Some(self.caller.ip),
            asn: self.caller.asn,
            user_agent: Some(self.caller.user_agent),
            tenant: self.caller.tenant.as_deref(),
            key: self.caller.key.as_deref(),
            method: Some(&self.method),
            path: &self.path,
            journey: self.journey.as_deref(),
            idempotency_key: self.idempotency_key.as_deref(),
            body_hash: self.body_hash.as_deref(),
            content_type: self.content_type,
            status: self.status,
            error: self.error,
            duration_ms: self.duration_ms,
            ..Event::default()
        }
    }
}
