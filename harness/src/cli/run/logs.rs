//! The files that a run writes as it goes: its replay and its hash log.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use tickwire_levels::internal::FileKind;
use tickwire_replay::{Frame, Recorder};
use tickwire_sim::{Control, Input, World};

use super::Options;
use crate::cli::Failure;
use crate::cli::output::Output;

pub(super) struct Logs {
    replay: Option<(Output, Recorder<File>)>,
    hashes: Option<(Output, BufWriter<File>)>,
}

fn written<T>(log: &mut Option<(Output, T)>, write: impl FnOnce(&mut T) -> io::Result<()>) -> Result<(), Failure> {
    log.as_mut().map_or(Ok(()), |(output, sink)| write(sink).map_err(|cause| output.failure(&cause)))
}

impl Logs {
    pub(super) fn open(options: &Options, world: &World) -> Result<Self, Failure> {
        let mut logs = Self { replay: None, hashes: None };
        if let Some(path) = &options.record {
            let (output, file) = Output::create(path, options.overwrite.only(FileKind::Replay))?;
            let recorder = Recorder::new(file, world).map_err(|cause| output.failure(&cause))?;
            logs.replay = Some((output, recorder));
        }
        if let Some(path) = &options.hashes {
            let (output, file) = Output::create(path, options.overwrite.only(FileKind::HashLog))?;
            logs.hashes = Some((output, BufWriter::new(file)));
        }
        Ok(logs)
    }

    pub(super) fn add(&mut self, world: &World, inputs: &[Input], controls: &[Control]) -> Result<(), Failure> {
        written(&mut self.hashes, |log| writeln!(log, "{} {}", world.tick(), world.hash()))?;
        written(&mut self.replay, |recorder| {
            recorder.record(&Frame::new(world, inputs, controls))?;
            if recorder.wants_keyframe() { recorder.keyframe(world) } else { Ok(()) }
        })
    }

    pub(super) fn finish(mut self) -> Result<(), Failure> {
        written(&mut self.hashes, BufWriter::flush)?;
        if let Some((output, recorder)) = self.replay {
            recorder.finish().map_err(|cause| output.failure(&cause))?;
            output.keep()?;
        }
        self.hashes.map_or(Ok(()), |(output, _)| output.keep().map(drop))
    }
}
