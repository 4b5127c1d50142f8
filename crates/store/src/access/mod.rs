//! Who is calling, what they may do, and the record of what they did.

mod accounts;
mod audit;
mod credentials;
mod grant;
mod launch_admin;
mod origins;
mod passwords;
mod provider;
mod revocations;
mod scope;
mod secret;
mod sessions;
mod tenant_admin;
mod throttle;
mod validation;

pub use accounts::Account;
pub(crate) use audit::NewAuditEntry;
pub use audit::{Action, AuditEntry, AuditQuery};
pub use credentials::{Credential, CredentialKind, Issued, LINK_LIFETIME, Validity};
pub(crate) use grant::check_name;
pub use grant::{Grant, Role};
pub use launch_admin::{LaunchAdmin, LaunchDraft};
pub use passwords::MIN_PASSWORD_CHARS;
pub use provider::Identity;
pub use revocations::Revocations;
pub use scope::{Admin, Scope};
pub use secret::Secret;
pub use sessions::{Session, UnusedLink};
pub use tenant_admin::{LoadedNames, TenantAdmin};
pub use validation::ValidationError;
