//! Beginning and ending a peer's replay.

use std::io::{self, ErrorKind, Write};

use tickwire_replay::Recorder;

use super::Core;
use crate::Notice;
use crate::replica::Replica;

impl Core {
    /// As [`Driver::record`](crate::Driver::record).
    pub fn record(&mut self, sink: Box<dyn Write + Send + Sync>) -> io::Result<()> {
        self.sink = Some(sink);
        self.start_recording()
    }

    fn start_recording(&mut self) -> io::Result<()> {
        let Some(Replica { timeline, .. }) = self.role.replica() else { return Ok(()) };
        let Some(sink) = self.sink.take() else { return Ok(()) };
        let start = timeline.world_at(timeline.confirmed).map_err(io::Error::other)?;
        self.output.recorder = Some(Recorder::new(sink, &start)?);
        Ok(())
    }

    /// As [`Driver::finish_recording`](crate::Driver::finish_recording).
    pub fn finish_recording(&mut self) -> io::Result<()> {
        self.sink = None;
        self.output.recorder.take().map_or(Ok(()), |recorder| recorder.finish().map(drop))
    }

    /// A replay proves each tick from the one before, so it cannot go on from another peer's snapshot.
    pub(super) fn restart_recording(&mut self) {
        if let Some(recorder) = self.output.recorder.take() {
            let skipped = || io::Error::new(ErrorKind::Interrupted, "this peer took another's state");
            self.output.notices.push(Notice::RecordingStopped(recorder.finish().err().unwrap_or_else(skipped)));
        }
        if let Err(cause) = self.start_recording() {
            self.output.notices.push(Notice::RecordingStopped(cause));
        }
    }
}
