//! What a build without the feature `internet` has in place of that module.

use super::options::PeerOptions;
use super::transport::{Address, Opened};
use crate::cli::Failure;

/// There is never one.
pub(super) enum RelayWatch {}

impl RelayWatch {
    pub(super) fn news(&mut self) -> Option<String> {
        match *self {}
    }
}

pub(super) fn open_to_host(_: &str, _: &PeerOptions) -> Result<(Opened, String), Failure> {
    Err(lacking("--relay"))
}

pub(super) fn open_to_join(_: &str, _: &PeerOptions) -> Result<(Opened, Address), Failure> {
    Err(lacking("a join code"))
}

pub(super) fn lacking(what: &str) -> Failure {
    Failure::new(format_args!(
        "{what} needs the feature `internet`, which this build lacks; build with --features internet"
    ))
}
