use sha2::{Digest, Sha256};

use crate::error::Result;

/// A token, a link's secret or a password. It has no `Debug` or `Display`, so that it cannot stray into a log.
#[derive(Clone, Default, serde::Deserialize)]
pub struct Secret(String);

impl Secret {
    pub(super) fn generate() -> Result<Self> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)?;
        Ok(Self(format!("hr_{}", hex::encode(bytes))))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Only for generated secrets. They are random and long, so a fast hash without salt is enough.
    pub(super) fn hash(&self) -> Vec<u8> {
        Sha256::digest(self.0.trim()).to_vec()
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}
