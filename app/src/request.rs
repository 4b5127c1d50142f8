//! What the server may put on a request for its page to read.

use axum::http::StatusCode;
use axum::http::request::Parts;
use headroom_service::text::Language;
use headroom_simulate::planner::Mistake;
use headroom_store::access::{LoadedNames, Revocations, Secret, UnusedLink, ValidationError};
use leptos::prelude::expect_context;
use serde::Deserialize;

/// The server has turned the request away, and wants a page that says so.
#[derive(Debug, Clone, Copy)]
pub struct Refusal(pub StatusCode);

/// A single-use link was opened. The page is to ask before it is spent.
#[derive(Clone)]
pub struct LinkPrompt {
    pub link: UnusedLink,
    /// Where to post to spend it. This holds its secret.
    pub action: String,
}

impl LinkPrompt {
    pub(crate) fn current() -> Option<Self> {
        expect_context::<Parts>().extensions.get().cloned()
    }
}

/// A search form was posted with this text.
#[derive(Clone, Deserialize)]
pub struct Pasted {
    pub q: String,
}

/// Sample lines were posted, to be read by this source and not stored.
#[derive(Clone, Deserialize)]
pub struct Trial {
    pub source: String,
    pub lines: String,
}

/// What came of a form.
#[derive(Clone)]
pub enum Outcome {
    Saved,
    Validation(ValidationError),
    /// An account that had made tokens or invitations was removed, or given another role.
    AccountChanged(Revocations),
    NamesLoaded(LoadedNames),
    /// In the figures of a launch.
    Mistake(Mistake),
    /// An uploaded file, for this reason.
    Unreadable(String),
    /// A what-if, for this reason.
    NotStarted(String),
    /// A test was sent to a destination.
    Tested {
        failure: Option<String>,
    },
    /// Shown this once. `what` is `token`, `link`, `invitation` or `signing-secret`.
    Revealed {
        what: &'static str,
        secret: Secret,
    },
}

/// The fields of a form that was turned down, without its secrets.
#[derive(Debug, Clone)]
pub struct Typed(pub Vec<(String, String)>);

/// The origins that may show this page in a frame.
#[derive(Debug, Clone)]
pub struct Embedders(pub Vec<String>);

/// The language that this browser has chosen.
#[derive(Debug, Clone, Copy)]
pub struct Chosen(pub Language);

pub fn is_in_portal(path: &str) -> bool {
    path.starts_with("/portal/")
}
