//! Where each step of the code was written. It travels with the level, outside its hash, and only events read it.

use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Occasion, Program};
use crate::kernel::content::{Content, NOTES, Section};
use crate::kernel::messages::SourceLine;

/// The lines of all of a level's handlers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lines {
    /// As the level names them.
    pub files: Vec<Arc<str>>,
    /// For each handler, runs of steps: the first step, its file and its line. The first run is where the handler begins.
    pub runs: Vec<Vec<(u16, u16, u32)>>,
}

impl Section for Lines {
    const NAME: &str = NOTES;
}

/// The line of a handler's step, or with none, of its beginning.
pub(super) fn line_of(content: &Content, handler: u16, step: Option<u16>) -> SourceLine {
    let Lines { files, runs } = content.section();
    let runs = runs.get(usize::from(handler)).map_or(&[][..], Vec::as_slice);
    let at = step.map_or(0, |step| runs.partition_point(|run| run.0 <= step).saturating_sub(1));
    let (_, file, line) = runs.get(at).copied().unwrap_or_default();
    SourceLine { file: files.get(usize::from(file)).cloned().unwrap_or_default(), line }
}

impl Content {
    /// Where each of the level's Lua handlers begins, but for those that only answer a question.
    pub fn handlers(&self) -> impl Iterator<Item = SourceLine> {
        let handlers = self.section::<Program>().handlers.iter().zip(0..);
        handlers.filter(|(handler, _)| handler.on < Occasion::CanUse).map(|(_, at)| line_of(self, at, None))
    }
}
