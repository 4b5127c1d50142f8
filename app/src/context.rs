//! What every view of a page can ask for, without having it passed down.

use headroom_service::links::Links;
use headroom_service::text::Locale;
use leptos::prelude::{expect_context, use_context};

/// A message in the locale of the page being rendered.
macro_rules! t {
    ($($message:tt)*) => {
        say!(<headroom_service::text::Locale as $crate::context::Current>::current(), $($message)*)
    };
}

pub(crate) trait Current {
    /// That of the page being rendered.
    fn current() -> Self;
}

impl Current for Locale {
    fn current() -> Self {
        use_context().unwrap_or_default()
    }
}

impl Current for Links {
    fn current() -> Self {
        expect_context()
    }
}
