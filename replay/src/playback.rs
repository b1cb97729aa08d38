//! Plays a replay back, checking every tick. Memory is one world and one keyframe, however long the replay is.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::vec;

use tickwire_sim::{Content, Digest, Rules, Tick, World};

use crate::frames::Frame;
use crate::reader::{Entry, Reader, Slice};
use crate::{ReplayError, block};

const CHANGED: &str = "the file has changed since it was opened";

/// A place that playing can start from.
#[derive(Clone, Copy)]
struct SeekPoint {
    tick: Tick,
    offset: u64,
    /// Where its segment begins.
    segment: u64,
}

/// Where a replay can be played from, and how far.
struct SeekIndex {
    points: Vec<SeekPoint>,
    last_tick: Tick,
}

/// A keyframe whose slices are still coming, and the hash that the ticks gave for it.
struct Gathering {
    tick: Tick,
    hash: Digest,
    snapshot: Vec<u8>,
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
    gathering: Option<Gathering>,
    /// Built by the first seek.
    index: Option<SeekIndex>,
}

impl<R> fmt::Debug for Playback<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback").field("world", &self.world).finish_non_exhaustive()
    }
}

fn restore<R: Read>(reader: &Reader<R>, content: Arc<Content>, packed: &[u8]) -> Result<World, ReplayError> {
    let snapshot = block::unpack(packed).map_err(|cause| reader.damaged(cause))?;
    restore_unpacked(reader, content, &snapshot, reader.tick)
}

fn add_slice<R: Read>(reader: &Reader<R>, snapshot: &mut Vec<u8>, slice: &Slice) -> Result<(), ReplayError> {
    snapshot.extend(block::unpack(&slice.packed).map_err(|cause| reader.damaged(cause))?);
    if snapshot.len() > block::MAX_PAYLOAD_BYTES { Err(reader.damaged("the state is too large")) } else { Ok(()) }
}

fn restore_unpacked<R: Read>(
    reader: &Reader<R>,
    content: Arc<Content>,
    snapshot: &[u8],
    tick: Option<Tick>,
) -> Result<World, ReplayError> {
    let offset = reader.entry_offset;
    let mut world = World::restore(content, snapshot).map_err(|cause| ReplayError::Snapshot { offset, cause })?;
    // One tick, so that a mismatch can be taken back.
    world.set_history(1);
    if Some(world.tick()) == tick { Ok(world) } else { Err(reader.damaged("the state is of another tick")) }
}

fn begin<R: Read>(reader: &Reader<R>, rules: &Rules, level: &[u8], start: &[u8]) -> Result<World, ReplayError> {
    let content = rules.load(level).map_err(|cause| ReplayError::Level { offset: reader.entry_offset, cause })?;
    restore(reader, content, start)
}

/// A hash does not cover the version of the rules.
fn is_same_state(a: &World, b: &World) -> bool {
    a.hash() == b.hash() && a.versions().rules == b.versions().rules
}

/// Whether a segment that begins with `start` is what comes after `before`.
fn follows(before: &World, start: &World) -> bool {
    // No tick has run yet, so any state is as good a beginning as the first. A new or a loaded world can only come here.
    if before.tick() == 0 {
        return true;
    }
    let travelled = || before.travel(start.content().clone());
    is_same_state(before, start) || travelled().is_ok_and(|arrival| is_same_state(&arrival.world, start))
}

impl<R: Read> Playback<R> {
    /// Opens a replay at its start state. Wrap a file in a `BufReader`.
    pub fn open(rules: &Rules, source: R) -> Result<Self, ReplayError> {
        let mut reader = Reader::new(source)?;
        rules.versions().accept(&reader.versions)?;
        let Some(Entry::Segment { level, start }) = reader.next()? else {
            return Err(reader.damaged("it should be a level"));
        };
        let world = begin(&reader, rules, &level, &start)?;
        let segment = reader.entry_offset;
        Ok(Self {
            reader,
            rules: rules.clone(),
            world,
            segment,
            frames: Vec::new().into_iter(),
            gathering: None,
            index: None,
        })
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
    ///
    /// A change of level before that tick is run too, with [`World::travel`], and checked against the stored start.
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
            let is_as_recorded = match self.reader.next()? {
                None => return Ok(None),
                Some(Entry::Frames(frames)) => {
                    self.frames = frames.into_iter();
                    continue;
                }
                Some(Entry::Segment { level, start }) => {
                    let start = begin(&self.reader, &self.rules, &level, &start)?;
                    let does_follow = follows(&self.world, &start);
                    if does_follow {
                        self.world = start;
                        self.gathering = None;
                        self.segment = self.reader.entry_offset;
                    }
                    does_follow
                }
                Some(Entry::Keyframe(state)) => {
                    is_same_state(&self.world, &restore(&self.reader, self.world.content().clone(), &state)?)
                }
                Some(Entry::Slice(slice)) => {
                    self.gather(&slice)?;
                    continue;
                }
                Some(Entry::End(hash)) => hash == self.world.hash(),
            };
            if !is_as_recorded {
                return Err(ReplayError::Mismatch { tick: self.world.tick() });
            }
        }
    }

    /// Checks a keyframe once it has all its slices. After a seek, those of one that began earlier are passed over.
    fn gather(&mut self, slice: &Slice) -> Result<(), ReplayError> {
        if slice.is_first {
            self.gathering = Some(Gathering { tick: slice.tick, hash: self.world.hash(), snapshot: Vec::new() });
        }
        if let Some(gathering) = self.gathering.as_mut().filter(|it| it.tick == slice.tick) {
            add_slice(&self.reader, &mut gathering.snapshot, slice)?;
        }
        let Some(Gathering { tick, hash, snapshot }) =
            self.gathering.take_if(|it| slice.is_last && it.tick == slice.tick)
        else {
            return Ok(());
        };
        let stored = restore_unpacked(&self.reader, self.world.content().clone(), &snapshot, Some(tick))?;
        let is_same = stored.hash() == hash && stored.versions().rules == self.world.versions().rules;
        if is_same { Ok(()) } else { Err(ReplayError::Mismatch { tick }) }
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
    /// Where the level changes, this gives the start of the new one. The stored state that it starts from is taken on
    /// trust: only playing up to it, as [`verify`](crate::verify) does, checks it.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let SeekIndex { points, last_tick } = match &self.index {
            Some(index) => index,
            None => {
                let index = self.build_index()?;
                self.index.insert(index)
            }
        };
        let first = points.first().map_or(0, |point| point.tick);
        let last = *last_tick;
        let nearest = points[..points.partition_point(|point| point.tick <= tick)].last().copied();
        self.start_from(nearest.ok_or(ReplayError::NoSuchTick { wanted: tick, first, last })?)?;
        while self.world.tick() < tick {
            self.step()?.ok_or(ReplayError::NoSuchTick { wanted: tick, first, last })?;
        }
        Ok(())
    }

    fn jump(&mut self, offset: u64, tick: Option<Tick>) -> Result<(), ReplayError> {
        self.reader.blocks.source.seek(SeekFrom::Start(offset))?;
        self.reader.blocks.offset = offset;
        self.reader.tick = tick;
        self.reader.ended = false;
        Ok(())
    }

    /// Lists the keyframes up to the end or the first damage, which playing will meet and report if it gets there.
    fn build_index(&mut self) -> Result<SeekIndex, ReplayError> {
        let resume_offset = self.reader.blocks.offset;
        let resume_tick = self.reader.tick;
        self.reader.blocks.source.rewind()?;
        let mut reader = Reader::new(&mut self.reader.blocks.source)?;
        let mut points = Vec::new();
        let mut segment = 0;
        let mut sliced = None::<SeekPoint>;
        while let Ok(Some(entry)) = reader.skip_frames() {
            let tick = reader.tick.unwrap_or(0);
            let offset = reader.entry_offset;
            match entry {
                Entry::Segment { .. } => segment = offset,
                Entry::Keyframe(_) => {}
                Entry::Slice(slice) if slice.is_first => {
                    sliced = Some(SeekPoint { tick, offset, segment });
                    continue;
                }
                Entry::Slice(slice) => {
                    points.extend(sliced.take_if(|point| slice.is_last && point.tick == slice.tick));
                    continue;
                }
                _ => continue,
            }
            sliced = None;
            points.push(SeekPoint { tick, offset, segment });
        }
        let last_tick = reader.tick.unwrap_or(0);
        self.jump(resume_offset, resume_tick)?;
        Ok(SeekIndex { points, last_tick })
    }

    fn start_from(&mut self, point: SeekPoint) -> Result<(), ReplayError> {
        if point.segment != self.segment && point.segment != point.offset {
            self.load_at(point.segment, None)?;
        }
        self.load_at(point.offset, Some(point.tick))
    }

    fn load_at(&mut self, offset: u64, tick: Option<Tick>) -> Result<(), ReplayError> {
        self.jump(offset, tick)?;
        self.frames = Vec::new().into_iter();
        self.gathering = None;
        self.world = match self.reader.next()? {
            Some(Entry::Segment { level, start }) if offset != self.segment => {
                let world = begin(&self.reader, &self.rules, &level, &start)?;
                self.segment = offset;
                world
            }
            Some(Entry::Segment { start: state, .. } | Entry::Keyframe(state)) => {
                restore(&self.reader, self.world.content().clone(), &state)?
            }
            Some(Entry::Slice(first)) => self.read_ahead(first)?,
            _ => return Err(self.reader.damaged(CHANGED)),
        };
        Ok(())
    }

    /// The keyframe that a slice begins. Reading then goes on from just after that slice.
    fn read_ahead(&mut self, first: Slice) -> Result<World, ReplayError> {
        let (resume, mut snapshot) = (self.reader.blocks.offset, Vec::new());
        add_slice(&self.reader, &mut snapshot, &first)?;
        loop {
            match self.reader.skip_frames()? {
                Some(Entry::Slice(slice)) if slice.tick == first.tick => {
                    add_slice(&self.reader, &mut snapshot, &slice)?;
                    if slice.is_last {
                        break;
                    }
                }
                Some(Entry::Slice(_)) => {}
                _ => return Err(self.reader.damaged(CHANGED)),
            }
        }
        self.jump(resume, Some(first.tick))?;
        restore_unpacked(&self.reader, self.world.content().clone(), &snapshot, Some(first.tick))
    }
}
