//! What a designer can say of how a prop is prompted for and triggered.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::kernel::num::{Duration, Fx};

/// How an option ranks against others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
    Emergency,
}

/// How the interact button runs an option. A file writes `"press"`, `{ hold = "1s" }`, `"double_tap"` or `"auto"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// On a press.
    #[default]
    Press,
    /// After being held this long. A command that names its target takes as long.
    Hold(Duration),
    /// On the second of two quick presses.
    DoubleTap,
    /// By itself, when it becomes the best target.
    Auto,
}

/// What a prop's own keys put in place of what its kind offers.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Prompt {
    pub(crate) name: Option<String>,
    pub(crate) label: Option<String>,
    pub(crate) priority: Option<Priority>,
    pub(crate) input: Option<Mode>,
    pub(crate) range: Option<Fx>,
}
