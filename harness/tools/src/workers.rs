//! Worlds that share nothing with the one under test.
//!
//! A value cached in a system lives as long as its `Rules`, and a static as long as its process. So a fair comparison
//! needs rules that are built again, or better, another process. This crate starts none: a [`Launcher`] does, and carries
//! requests to a [`Service`] there, each of which has one answer.

use std::sync::Arc;
use std::{fmt, io};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickwire_sim::Rules;
use tickwire_sim::internal::compact;

/// Which service a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Joins a run from a snapshot, and follows it.
    Joiner,
    /// Plays a soak's seeds and scripts.
    Soak,
}

/// Starts workers.
pub trait Launcher: Send + Sync {
    /// A new process with the same game, if one can be had. It ends when the worker is dropped.
    fn launch(&self, role: Role) -> Option<Box<dyn Worker>>;
}

/// The near end of a [`Service`].
pub trait Worker: Send + Sync {
    /// Sends a request.
    fn send(&mut self, request: &[u8]) -> io::Result<()>;

    /// Waits for the answer to the last request.
    fn receive(&mut self) -> io::Result<Vec<u8>>;
}

/// What runs in a worker.
pub trait Service {
    /// Carries out one request.
    fn answer(&mut self, request: &[u8]) -> io::Result<Vec<u8>>;
}

/// The ways that there are to get away from what one world's rules have cached.
#[derive(Clone, Default)]
pub struct Isolation {
    pub(crate) build_rules: Option<Arc<dyn Fn() -> Rules + Send + Sync>>,
    launcher: Option<Arc<dyn Launcher>>,
}

impl fmt::Debug for Isolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Isolation").finish_non_exhaustive()
    }
}

impl Isolation {
    /// By other processes.
    pub fn by_processes(launcher: Arc<dyn Launcher>) -> Self {
        Self { build_rules: None, launcher: Some(launcher) }
    }

    pub(crate) fn by_rules(build: impl Fn() -> Rules + Send + Sync + 'static) -> Self {
        Self { build_rules: Some(Arc::new(build)), launcher: None }
    }

    pub(crate) fn launch(&self, role: Role) -> Option<Box<dyn Worker>> {
        self.launcher.as_ref()?.launch(role)
    }
}

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    compact::put(&mut bytes, message).expect("messages hold no floats and no hash-ordered collections");
    bytes
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    compact::decode(bytes).map_err(io::Error::other)
}
