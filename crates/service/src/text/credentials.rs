//! Tokens and invitations, in words.

use headroom_store::access::{Credential, CredentialKind, Revocations};
use itertools::Itertools;

use super::Locale;

impl Locale {
    /// What a change to an account did to the tokens and invitations that it had made.
    pub fn revocations(self, Revocations { revoked, kept }: &Revocations) -> Vec<String> {
        let revoked = (!revoked.is_empty()).then(|| say!(self, "made-revoked", list = self.credentials(revoked)));
        let kept = (!kept.is_empty()).then(|| say!(self, "made-kept", list = self.credentials(kept)));
        revoked.into_iter().chain(kept).collect()
    }

    pub fn credentials(self, credentials: &[Credential]) -> String {
        credentials.iter().map(|credential| self.credential(credential)).join("; ")
    }

    /// Such as `edge (Ingest #4)`.
    fn credential(self, Credential { id, kind, role, label, .. }: &Credential) -> String {
        let sort = match kind {
            CredentialKind::Token => say!(self, format!("role-{role}")),
            _ => say!(self, "credential-invitation"),
        };
        match label {
            Some(label) => format!("{label} ({sort} #{id})"),
            None => format!("{sort} #{id}"),
        }
    }
}
