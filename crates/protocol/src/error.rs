//! The one error type that crosses every boundary, and its codes.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $text:literal,)*) => {
        /// What kind of failure this is. The spelled-out codes are public interface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Code {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)*
        }

        impl Code {
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

codes! {
    /// The element is gone, or no longer has the role and name that were last shown.
    StaleRef = "STALE_REF",
    /// Another element lies over the target. Nothing was clicked.
    Covered = "COVERED",
    /// The input was sent, but the page does not hold the result.
    NotApplied = "NOT_APPLIED",
    /// A JavaScript dialog blocks the page.
    DialogOpen = "DIALOG_OPEN",
    /// The tab belongs to someone else.
    TargetDenied = "TARGET_DENIED",
    /// The mode or the build allows no change.
    ReadonlyRejected = "READONLY_REJECTED",
    /// The user, or a rule, said no.
    PermissionDenied = "PERMISSION_DENIED",
    UrlRejected = "URL_REJECTED",
    /// The action may or may not have happened. It must not be repeated without a look.
    OutcomeUnknown = "OUTCOME_UNKNOWN",
    /// The call goes on, and its client can take it up again.
    Pending = "PENDING",
    Timeout = "TIMEOUT",
    NotConnected = "NOT_CONNECTED",
    InvalidArgument = "INVALID_ARGUMENT",
    Unsupported = "UNSUPPORTED",
    LimitExceeded = "LIMIT_EXCEEDED",
    NotFound = "NOT_FOUND",
    /// The browser keeps extensions out of this page.
    RestrictedPage = "RESTRICTED_PAGE",
    /// The document went away, or holds no content module, so the call was not answered.
    PageGone = "PAGE_GONE",
    /// A request failed, or its server answered with an error.
    Network = "NETWORK_ERROR",
    /// The model's provider refused or failed.
    Provider = "PROVIDER_ERROR",
    Storage = "STORAGE_ERROR",
    /// The agent ended a task that it was handed without completing it.
    TaskFailed = "TASK_FAILED",
    /// The user stopped the work.
    Stopped = "STOPPED",
    /// A fault in Tabwright or an unexpected answer from the browser.
    Internal = "INTERNAL",
}

/// A failure whose message says what happened and then what to try, as whole sentences.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code.as_str(), self.message)
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`]: `error!(StaleRef, "{target} is gone. Take a new snapshot.")`.
#[macro_export]
macro_rules! error {
    ($code:ident, $($format:tt)+) => {
        $crate::Error::new($crate::Code::$code, format!($($format)+))
    };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}
