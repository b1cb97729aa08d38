//! Plays a replay back, checking every tick. Memory is one world and one block, however long the replay is.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::vec;

use tickwire_sim::{Content, Rules, Tick, World};

use crate::frames::Frame;
use crate::reader::{Entry, Reader};
use crate::{ReplayError, block};

/// A place that playing can start from.
#[derive(Clone, Copy)]
struct Landmark {
    tick: Tick,
    offset: u64,
    /// Where its segment begins.
    segment: u64,
}

/// A replay and the world that it has reached.
///
/// ```
/// # use tickwire_replay::*;
/// # use tickwire_sim::*;
/// # let rules = Rules::standard();
/// # let mut world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 1);
/// # let mut recorder = Recorder::new(Vec::new(), &world)?;
/// # for _ in 0..2000 {
/// #     let inputs = [Input::default()];
/// #     world.step(&inputs, &[]);
/// #     recorder.record(&Frame::new(&world, &inputs, &[]))?;
/// #     if recorder.wants_keyframe() {
/// #         recorder.keyframe(&world)?;
/// #     }
/// # }
/// # let bytes = recorder.finish()?;
/// let mut playback = Playback::open(&rules, std::io::Cursor::new(bytes))?;
/// playback.seek(1990)?;
/// while let Some(frame) = playback.step()? {
///     println!("tick {}: {} events", frame.tick, playback.world().events().len());
/// }
/// assert!(playback.is_complete() && playback.world().hash() == world.hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Playback<R> {
    reader: Reader<R>,
    rules: Rules,
    world: World,
    segment: u64,
    frames: vec::IntoIter<Frame>,
    /// Every landmark and the last whole tick, found by the first seek.
    index: Option<(Vec<Landmark>, Tick)>,
}

impl<R> fmt::Debug for Playback<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback").field("world", &self.world).finish_non_exhaustive()
    }
}

fn restore<R: Read>(reader: &Reader<R>, content: Arc<Content>, packed: &[u8]) -> Result<World, ReplayError> {
    let snapshot = block::unpack(packed).map_err(|cause| reader.damaged(cause))?;
    let offset = reader.entry_offset;
    let mut world = World::restore(content, &snapshot).map_err(|cause| ReplayError::Snapshot { offset, cause })?;
    // One tick, so that a mismatch can be taken back.
    world.set_history(1);
    if Some(world.tick()) == reader.tick { Ok(world) } else { Err(reader.damaged("the state is of another tick")) }
}

fn begin<R: Read>(reader: &Reader<R>, rules: &Rules, level: &[u8], start: &[u8]) -> Result<World, ReplayError> {
    let content = rules.load(level).map_err(|cause| ReplayError::Level { offset: reader.entry_offset, cause })?;
    restore(reader, content, start)
}

impl<R: Read> Playback<R> {
    /// Opens a replay at its start state. Wrap a file in a `BufReader`.
    pub fn open(rules: &Rules, source: R) -> Result<Self, ReplayError> {
        let mut reader = Reader::new(source)?;
        rules.versions().accept(&reader.versions)?;
        let Some(Entry::Segment { level, start }) = reader.next()? else {
            return Err(reader.damaged("it should be a level"));
        };
        let (world, segment) = (begin(&reader, rules, &level, &start)?, reader.entry_offset);
        Ok(Self { reader, rules: rules.clone(), world, segment, frames: Vec::new().into_iter(), index: None })
    }

    /// The world at the last tick that matched. Its [`events`](World::events) are that tick's.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Whether the replay's end marker has been reached. When [`step`](Self::step) gives `None` and this is false, the
    /// replay was cut short.
    pub fn is_complete(&self) -> bool {
        self.reader.ended
    }

    /// Runs the next tick and checks it. `None` when there are no more.
    pub fn step(&mut self) -> Result<Option<Frame>, ReplayError> {
        self.step_with(|world, frame| _ = world.step(&frame.inputs, &frame.controls))
    }

    /// [`step`](Self::step), where `run` gets the world before the tick and steps it with the frame's inputs. It can
    /// look at the start of a new level, or use [`World::step_explained`].
    pub fn step_with(&mut self, run: impl FnOnce(&mut World, &Frame)) -> Result<Option<Frame>, ReplayError> {
        loop {
            if let Some(frame) = self.frames.next() {
                return self.run(frame, run).map(Some);
            }
            let recorded = match self.reader.next()? {
                None => return Ok(None),
                Some(Entry::Frames(frames)) => {
                    self.frames = frames.into_iter();
                    continue;
                }
                Some(Entry::Segment { level, start }) => {
                    (self.world, self.segment) =
                        (begin(&self.reader, &self.rules, &level, &start)?, self.reader.entry_offset);
                    continue;
                }
                Some(Entry::Keyframe(state)) => restore(&self.reader, self.world.content().clone(), &state)?.hash(),
                Some(Entry::End(hash)) => hash,
            };
            if recorded != self.world.hash() {
                return Err(ReplayError::Mismatch { tick: self.world.tick() });
            }
        }
    }

    fn run(&mut self, frame: Frame, run: impl FnOnce(&mut World, &Frame)) -> Result<Frame, ReplayError> {
        let before = self.world.tick();
        run(&mut self.world, &frame);
        if frame.matches(&self.world) {
            return Ok(frame);
        }
        self.world.rewind_to(before).expect("a playback's world keeps one tick");
        Err(ReplayError::Mismatch { tick: frame.tick })
    }
}

impl<R: Read + Seek> Playback<R> {
    /// Goes to a tick, forward or back, from the nearest keyframe before it. The replay must begin at the source's
    /// first byte.
    ///
    /// Where the level changes, this gives the start of the new one.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let (landmarks, last) = match &self.index {
            Some(index) => index,
            None => {
                let index = self.survey()?;
                self.index.insert(index)
            }
        };
        let (first, last) = (landmarks.first().map_or(0, |landmark| landmark.tick), *last);
        let nearest = landmarks[..landmarks.partition_point(|landmark| landmark.tick <= tick)].last().copied();
        self.start_from(nearest.ok_or(ReplayError::NoSuchTick { wanted: tick, first, last })?)?;
        while self.world.tick() < tick {
            self.step()?.ok_or(ReplayError::NoSuchTick { wanted: tick, first, last })?;
        }
        Ok(())
    }

    fn jump(&mut self, offset: u64, tick: Option<Tick>) -> Result<(), ReplayError> {
        self.reader.blocks.source.seek(SeekFrom::Start(offset))?;
        (self.reader.blocks.offset, self.reader.tick, self.reader.ended) = (offset, tick, false);
        Ok(())
    }

    /// Lists the landmarks up to the end or the first damage, which playing will meet and report if it gets there.
    fn survey(&mut self) -> Result<(Vec<Landmark>, Tick), ReplayError> {
        let resume = (self.reader.blocks.offset, self.reader.tick);
        self.reader.blocks.source.rewind()?;
        let (mut reader, mut landmarks, mut segment) = (Reader::new(&mut self.reader.blocks.source)?, Vec::new(), 0);
        while let Ok(Some(entry)) = reader.skip_frames() {
            let (tick, offset) = (reader.tick.unwrap_or(0), reader.entry_offset);
            match entry {
                Entry::Segment { .. } => segment = offset,
                Entry::Keyframe(_) => {}
                _ => continue,
            }
            landmarks.push(Landmark { tick, offset, segment });
        }
        let last = reader.tick.unwrap_or(0);
        self.jump(resume.0, resume.1).map(|()| (landmarks, last))
    }

    fn start_from(&mut self, landmark: Landmark) -> Result<(), ReplayError> {
        if landmark.segment != self.segment && landmark.segment != landmark.offset {
            self.land(landmark.segment, None)?;
        }
        self.land(landmark.offset, Some(landmark.tick))
    }

    fn land(&mut self, offset: u64, tick: Option<Tick>) -> Result<(), ReplayError> {
        self.jump(offset, tick)?;
        self.frames = Vec::new().into_iter();
        self.world = match self.reader.next()? {
            Some(Entry::Segment { level, start }) if offset != self.segment => {
                let world = begin(&self.reader, &self.rules, &level, &start)?;
                self.segment = offset;
                world
            }
            Some(Entry::Segment { start: state, .. } | Entry::Keyframe(state)) => {
                restore(&self.reader, self.world.content().clone(), &state)?
            }
            _ => return Err(self.reader.damaged("the file has changed since it was opened")),
        };
        Ok(())
    }
}
