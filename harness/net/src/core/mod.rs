//! One peer with no socket or clock: each call receives, settles who is in the match, runs the ticks that are due, and sends.
//!
//! A peer is a member, which plays and votes, or a follower, which one member streams agreed ticks to. A spectator
//! stays a follower, and a joiner is one until it has caught up.

mod admission;
mod desyncs;
mod following;
mod handshake;
mod levels;
mod lobby;
mod local_inputs;
#[cfg(test)]
mod malformed;
mod membership;
mod merging;
mod messages;
mod playing;
mod polling;
mod queries;
mod recording;
mod role;
mod seeking;
mod silence;
mod streaming;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tickwire_sim::{Content, Rules, Tick, World};

use self::desyncs::{DesyncStreak, OpenDesync};
use self::levels::under_own_rules;
use self::lobby::PendingChanges;
use self::local_inputs::LocalInputs;
use self::merging::LostPeer;
pub use self::messages::MAX_MESSAGE_BYTES;
use self::messages::MessageLog;
pub use self::queries::Stage;
use self::role::Role;
use self::seeking::{Follower, Purpose};
use crate::epoch::Epoch;
use crate::pacer::{InputDelay, StallMeter, TickPacer};
use crate::replica::{Output, Replica, Sink};
use crate::roster::Roster;
use crate::timeline::PlantedFault;
use crate::wire::{Address, Connections, PeerId, Transmit};
use crate::{Desync, DriverError, Settings};

/// The journal of every tick whose hash is not yet agreed is kept. At this many, the driver stalls.
pub const UNAGREED_TICKS: Tick = 600;

/// One peer of a match, for a caller that owns the socket and the clock. [`Driver`](crate::Driver) is this with a transport,
/// and documents the methods that they share.
///
/// On each frame, give it what has arrived, advance it, and send what it puts out. An address is any bytes that name a peer
/// to the caller. The caller must also refuse to host beyond loopback with no key.
///
/// ```
/// # use std::time::Duration;
/// # use tickwire_net::{Core, Settings, Stage};
/// # use tickwire_sim::{Level, PlayerId, Rules, World};
/// # let rules = Rules::standard();
/// # let world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 2);
/// let mut now = Duration::ZERO;
/// let host = Core::host(world, &Settings::playing([PlayerId(0)]), now, 0x5eed)?;
/// let guest = Core::join(&rules, &[0], &Settings::playing([PlayerId(1)]), now, 0xd1ce)?;
/// let mut peers = [host, guest];
/// peers[0].stop_at(60);
/// while peers.iter().any(|peer| peer.stage() != Stage::Finished) {
///     now += Duration::from_millis(16);
///     for from in 0..2 {
///         peers[from].advance(now)?;
///         while let Some(transmit) = peers[from].poll_transmit() {
///             peers[usize::from(transmit.to[0])].handle_datagram(&[from as u8], &transmit.datagram);
///         }
///     }
/// }
/// assert_eq!(peers[0].world().map(World::hash), peers[1].world().map(World::hash));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("SansIo"))]
pub struct Core {
    connections: Connections,
    /// Datagrams that wait for the next call, each with its sender.
    inbox: Vec<(Address, Vec<u8>)>,
    rules: Rules,
    settings: Settings,
    role: Role,
    /// Whether it is to be a member, as all but a spectator are.
    is_voter: bool,
    inputs: LocalInputs,
    input_delay: InputDelay,
    pending: PendingChanges,
    messages: MessageLog,
    /// Levels that other peers have sent, newest first.
    level_cache: VecDeque<Arc<Content>>,
    /// Where members and joiners are said to be.
    peer_addresses: BTreeMap<PeerId, Address>,
    /// Where to probe to get into the match, most promising first.
    rejoin_addresses: Vec<Address>,
    /// Where other parts of the match may be.
    lost_peers: Vec<LostPeer>,
    /// When we first saw each of the roster's absent members so.
    absent_since: BTreeMap<PeerId, Duration>,
    /// When this peer last found that it had not been polled for a while.
    woke_at: Option<Duration>,
    is_apart: bool,
    pacer: TickPacer,
    stall_meter: StallMeter,
    last_sent: Option<Duration>,
    output: Output,
    /// A sink that waits for a world to start from.
    sink: Option<Sink>,
    fault: Option<PlantedFault>,
    open_desync: Option<OpenDesync>,
    desync: Option<Desync>,
    desync_streak: DesyncStreak,
}

impl fmt::Debug for Core {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Core").field("stage", &self.stage()).field("world", &self.world()).finish_non_exhaustive()
    }
}

impl Core {
    fn new(rules: Rules, settings: &Settings, now: Duration, nonce: u64) -> Result<Self, DriverError> {
        settings.check()?;
        Ok(Self {
            connections: Connections::new(settings.key.clone(), now, nonce),
            inbox: Vec::new(),
            rules,
            settings: Settings { level: None, ..settings.clone() },
            role: Role::default(),
            is_voter: true,
            inputs: LocalInputs::new(settings),
            input_delay: InputDelay::fixed(settings.input_delay),
            pending: PendingChanges::default(),
            messages: MessageLog::new(PeerId(nonce)),
            level_cache: VecDeque::new(),
            peer_addresses: BTreeMap::new(),
            rejoin_addresses: Vec::new(),
            lost_peers: Vec::new(),
            absent_since: BTreeMap::new(),
            woke_at: None,
            is_apart: false,
            pacer: TickPacer::default(),
            stall_meter: StallMeter::default(),
            last_sent: None,
            output: Output::default(),
            sink: None,
            fault: None,
            open_desync: None,
            desync: None,
            desync_streak: DesyncStreak::default(),
        })
    }

    /// As [`Driver::host`](crate::Driver::host). `now` is the time since any fixed moment, and `nonce` a random number that
    /// tells this run of a peer from every other.
    pub fn host(world: World, settings: &Settings, now: Duration, nonce: u64) -> Result<Self, DriverError> {
        let mut core = Self::new(world.rules().clone(), settings, now, nonce)?;
        let me = core.connections.me;
        let roster = Roster::first(&world, me, settings)
            .ok_or(DriverError::Setup("the world has too few free seats for this peer's players"))?;
        let epoch = Epoch::new(&roster, me, &world, settings.max_prediction, VecDeque::new())?;
        core.output.announce(&roster, roster.start, &BTreeMap::new());
        core.role = Role::Member { epoch: Box::new(epoch), replica: Box::new(Replica::new(world, roster, None)) };
        Ok(core)
    }

    /// As [`Driver::join`](crate::Driver::join), with `now` and `nonce` as for [`host`](Self::host).
    pub fn join(
        rules: &Rules,
        address: &[u8],
        settings: &Settings,
        now: Duration,
        nonce: u64,
    ) -> Result<Self, DriverError> {
        let mut core = Self::new(rules.clone(), settings, now, nonce)?;
        core.settings.level = settings.level.clone().map(|level| under_own_rules(rules, level)).transpose()?;
        core.is_voter = !settings.players.is_empty();
        core.rejoin_addresses.push(address.to_vec());
        core.role = Role::Follower { follower: Box::new(Follower::new(Purpose::Join, Duration::ZERO)), replica: None };
        Ok(core)
    }

    /// The next datagram to send. Take them all after [`advance`](Self::advance), [`leave`](Self::leave) and
    /// [`rejoin`](Self::rejoin).
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.connections.outbox.pop_front()
    }

    /// As [`Driver::plant_fault`](crate::Driver::plant_fault).
    pub fn plant_fault(&mut self, tick: Tick, fault: Arc<dyn Fn(&mut World) + Send + Sync>) {
        self.fault = Some(PlantedFault { tick, apply: fault });
        if let Some(replica) = self.role.replica_mut() {
            replica.timeline.fault.clone_from(&self.fault);
        }
    }

    fn roster(&self) -> Option<&Roster> {
        self.role.replica().map(Replica::roster)
    }

    fn must_play(&self) -> Result<(), DriverError> {
        if self.is_voter && !matches!(self.role, Role::Left { .. }) { Ok(()) } else { Err(DriverError::NotPlaying) }
    }
}
