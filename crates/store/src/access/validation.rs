use crate::error::{Error, Result};

/// Why something that a person asked for was not done. The catalogues put each into words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum ValidationError {
    WrongCredentials,
    WrongPassword,
    Throttled,
    Spent,
    ProviderFailed,
    NoRole,
    GroupsUnknown,
    PasswordLength,
    PasswordIsEmail,
    NotAnEmail,
    EmailTaken,
    NotStaff,
    LastAdmin,
    ManagedByProvider,
    NotAName,
    NotAnOrigin,
    TenantNeeded,
    TenantUnwanted,
    SourceUnwanted,
    SourceNeedsApi,
    CannotSignIn,
    LinkLifetime,
    NotATime,
    PastLaunch,
    LateDeploy,
    NoteLength,
    TooManyLaunches,
    NotAUrl,
    PrivateAddress,
    DestinationTaken,
    Threshold,
}

impl ValidationError {
    pub(crate) fn unless(self, is_in_order: bool) -> Result<()> {
        if is_in_order { Ok(()) } else { Err(Error::Validation(self)) }
    }
}
