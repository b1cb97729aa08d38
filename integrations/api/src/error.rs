//! The ways in which a call can fail. A command that the rules refuse is none of them: that is an event.

use std::fmt::Display;

use tickwire_net::DriverError;

use crate::Error;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An argument is null, out of range, not text, or names nothing.
    BadArgument,
    /// The thing that an id stood for has left the world.
    StaleId,
    /// The level or the session has been disposed of.
    Disposed,
    /// The level has errors, which the message lists.
    BadLevel,
    /// A saved game or a replay cannot be read.
    BadFile,
    /// The match will not have this peer: it is full, locked or over, or has another key or version.
    Refused,
    /// A player has put this peer out of the match.
    Kicked,
    /// No peer of the match answers.
    NoAnswer,
    /// The match cannot be started or gone on with, for some other reason.
    Network,
    /// The session cannot do that now: it is a replay, a spectator, or has no world yet.
    NotNow,
    /// Tickwire or a game's own rules have a fault. The session can only be disposed of.
    Panic,
}

impl ErrorKind {
    pub(crate) fn because(self, cause: impl Display) -> Error {
        Error::new(self, cause.to_string())
    }
}

impl From<DriverError> for Error {
    fn from(cause: DriverError) -> Self {
        use DriverError::{NotLocal, NotPlaying, NotRemote, OtherRules, Setup, TooLarge};
        match cause {
            Setup(_) | NotLocal(_) | NotRemote(_) | OtherRules(_) | TooLarge { .. } => ErrorKind::BadArgument,
            NotPlaying => ErrorKind::NotNow,
            DriverError::Refused(_) => ErrorKind::Refused,
            DriverError::Kicked => ErrorKind::Kicked,
            DriverError::NoAnswer(_) | DriverError::Unreachable(_) => ErrorKind::NoAnswer,
            _ => ErrorKind::Network,
        }
        .because(cause)
    }
}

/// A number as the narrower type that the rules have for it.
pub(crate) fn narrow<T: TryFrom<i64>>(what: &str, number: impl Into<i64>) -> Result<T, Error> {
    let number = number.into();
    T::try_from(number).map_err(|_| ErrorKind::BadArgument.because(format_args!("{number} is out of range for {what}")))
}
