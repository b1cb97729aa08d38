//! A [`Core`] with a transport to give it datagrams and the time.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use tickwire_sim::{Command, Content, Fx, Input, PlayerId, Rules, Tick, World};

use crate::wire::{decode, encode};
use crate::{Core, Desync, DriverError, Lobby, Notice, PeerStats, Settings, Stage, Stats, Transport};

/// How many addresses are kept as the transport gave them.
const MAX_ADDRESSES: usize = 1024;

/// One peer of a match.
#[doc(alias("Session", "P2PSession", "Peer"))]
pub struct Driver<T: Transport> {
    core: Core,
    transport: T,
    /// By their bytes, which can leave out what only this machine needs, such as an IPv6 address's interface.
    addresses: BTreeMap<Vec<u8>, T::Address>,
}

impl<T: Transport> fmt::Debug for Driver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("stage", &self.stage()).field("world", &self.world()).finish_non_exhaustive()
    }
}

/// Coming and going.
impl<T: Transport> Driver<T> {
    /// Begins a match from `world`.
    ///
    /// Players whom the world already seats keep their seats, and the first tick waits for those of them who are not at
    /// this peer. Any others take the lowest free seats as they come.
    pub fn host(world: World, mut transport: T, settings: &Settings) -> Result<Self, DriverError> {
        if transport.is_exposed() && settings.key.is_public() && !settings.is_open {
            return Err(DriverError::Setup("it listens beyond loopback with no key; give it one, or make it open"));
        }
        let core = Core::host(world, settings, transport.now(), transport.nonce())?;
        Ok(Self { core, transport, addresses: BTreeMap::new() })
    }

    /// Joins the match that the peer at `address` plays in, before or after it has begun. A refusal comes later, as an
    /// error from [`advance`](Self::advance).
    pub fn join(
        rules: &Rules,
        mut transport: T,
        address: T::Address,
        settings: &Settings,
    ) -> Result<Self, DriverError> {
        let bytes = encode(&address);
        let core = Core::join(rules, &bytes, settings, transport.now(), transport.nonce())?;
        Ok(Self { core, transport, addresses: BTreeMap::from([(bytes, address)]) })
    }

    /// Does whatever is due by the transport's clock. Call it once a frame, or at least once a tick.
    ///
    /// The world moves on at the level's tick rate, however often this is called. After an error the peer has left,
    /// and every call gives that error until it [rejoins](Self::rejoin).
    #[doc(alias("poll", "update"))]
    pub fn advance(&mut self) -> Result<Vec<Notice>, DriverError> {
        while self.core.wants_datagrams()
            && let Some((from, datagram)) = self.transport.receive()
        {
            let bytes = encode(&from);
            self.core.handle_datagram(&bytes, &datagram);
            if self.addresses.len() >= MAX_ADDRESSES {
                self.addresses.clear();
            }
            self.addresses.insert(bytes, from);
        }
        let result = self.core.advance(self.transport.now());
        self.flush();
        result.map_err(|cause| match cause {
            DriverError::NoAnswer(_) => self.send_error().map_or(cause, DriverError::Unreachable),
            cause => cause,
        })
    }

    /// Why the likeliest way into the match cannot be sent to, if none of them can.
    fn send_error(&self) -> Option<String> {
        let errors = self.core.ways_in().iter().map(|address| self.transport.send_error(&self.address(address)?));
        errors.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    /// `None` for one from another peer whose transport is of another kind.
    fn address(&self, bytes: &[u8]) -> Option<T::Address> {
        self.addresses.get(bytes).cloned().or_else(|| decode(bytes))
    }

    fn flush(&mut self) {
        while let Some(transmit) = self.core.poll_transmit() {
            if let Some(to) = self.address(&transmit.to) {
                self.transport.send(&to, &transmit.datagram);
            }
        }
    }

    /// Leaves at once, so that the others need not wait for the timeout. Commands that have not run never will.
    pub fn leave(&mut self) {
        self.core.leave();
        self.flush();
    }

    /// Leaves, and joins again through whichever of the peers that it has known answers first. It gives up after half a
    /// minute. This is the way back after an error or after leaving: from an outage the driver comes back by itself.
    pub fn rejoin(&mut self) {
        self.core.rejoin();
        self.flush();
    }
}

/// Playing.
impl<T: Transport> Driver<T> {
    /// Sets a local player's held controls, and queues the input's command if it has one.
    ///
    /// Every press of a button is seen once, however short it is and however the match stalls.
    pub fn input(&mut self, player: PlayerId, input: Input) -> Result<(), DriverError> {
        self.core.input(player, input)
    }

    /// Queues a local player's command, and leaves what they hold as it is.
    ///
    /// Commands go out one a tick, in order, and each runs exactly once however the match stalls or regroups.
    pub fn command(&mut self, player: PlayerId, command: Command) -> Result<(), DriverError> {
        self.core.command(player, command)
    }

    /// Raises a level's named trigger, once, on the same tick everywhere.
    pub fn trigger(&mut self, name: &str) -> Result<(), DriverError> {
        self.core.trigger(name)
    }

    /// Moves the match to another level, at the first tick from `tick` on that the peers can agree. Peers that lack the
    /// level are sent it, and the match stands still meanwhile.
    ///
    /// A level that another `Rules` compiled is compiled again by the match's. It is refused if those cannot, or if it
    /// is of another game or version.
    ///
    /// Nothing happens if the level has already changed on or after `tick`. So every peer may call this on seeing the
    /// same confirmed event, with that event's tick, and the level changes once.
    pub fn change_level(&mut self, level: Arc<Content>, tick: Tick) -> Result<(), DriverError> {
        self.core.change_level(level, tick)
    }

    /// Ends the match for all peers at a tick, or as soon after it as they can agree. A spectator cannot.
    pub fn stop_at(&mut self, tick: Tick) {
        self.core.stop_at(tick);
    }

    /// Sets this peer's input delay, up to 30 ticks. With `None` it follows the round trip.
    pub fn set_input_delay(&mut self, ticks: Option<usize>) -> Result<(), DriverError> {
        self.core.set_input_delay(ticks)
    }

    /// Records confirmed ticks from now on, or from when this peer has a world.
    pub fn record(&mut self, sink: impl Write + Send + Sync + 'static) -> io::Result<()> {
        self.core.record(Box::new(sink))
    }

    /// Completes the replay, if one is being recorded.
    pub fn finish_recording(&mut self) -> io::Result<()> {
        self.core.finish_recording()
    }

    /// Calls `fault` after every run of a tick, to test that a desync is caught.
    #[doc(alias = "inject_fault")]
    pub fn plant_fault(&mut self, tick: Tick, fault: impl Fn(&mut World) + Send + Sync + 'static) {
        self.core.plant_fault(tick, Arc::new(fault));
    }
}

/// The lobby. Any peer but a spectator can make these changes, and they show in [`lobby`](Self::lobby) once agreed.
impl<T: Transport> Driver<T> {
    /// Begins the match without the players that it is waiting for.
    pub fn begin(&mut self) {
        self.core.begin();
    }

    /// Stops the match for all at one tick, or lets it go on.
    #[doc(alias("pause", "resume"))]
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), DriverError> {
        self.core.set_paused(is_paused)
    }

    /// Keeps newcomers out, spectators too, or lets them in again. A player who was lost can still come back.
    #[doc(alias("lock"))]
    pub fn set_locked(&mut self, is_locked: bool) -> Result<(), DriverError> {
        self.core.set_locked(is_locked)
    }

    /// Sets the most players that the match takes, up to 32. Nobody who is in it is put out.
    pub fn set_max_players(&mut self, most: u8) -> Result<(), DriverError> {
        self.core.set_max_players(most)
    }

    /// Puts a player's peer out, with all its players. They cannot join again under the same identities.
    #[doc(alias("ban"))]
    pub fn kick(&mut self, player: PlayerId) -> Result<(), DriverError> {
        self.core.kick(player)
    }

    /// Sends up to 1,024 bytes to every peer, outside the simulation and at any stage. A spectator can too.
    ///
    /// Each peer, this one included, gets them once and in order, as [`Notice::Message`]. One that joins or comes back
    /// gets those of the last half minute.
    #[doc(alias("chat"))]
    pub fn send_message(&mut self, bytes: &[u8]) -> Result<(), DriverError> {
        self.core.send_message(bytes)
    }
}

/// What a game can ask.
impl<T: Transport> Driver<T> {
    /// The world as this peer now predicts it. Draw this. A joiner has none until its snapshot has come.
    ///
    /// [`World::save`] on it saves the [confirmed](Self::confirmed_tick) tick, and not the prediction.
    pub fn world(&self) -> Option<&World> {
        self.core.world()
    }

    /// What it is doing.
    pub fn stage(&self) -> Stage {
        self.core.stage()
    }

    /// Who is in the match and who may come, once this peer has a world.
    pub fn lobby(&self) -> Option<Lobby> {
        self.core.lobby()
    }

    /// The last tick for which every peer has every seat's input. It will never be rolled back.
    pub fn confirmed_tick(&self) -> Tick {
        self.core.confirmed_tick()
    }

    /// The last confirmed tick whose hash is known to be the same on all peers.
    #[doc(alias("verified_tick"))]
    pub fn agreed_tick(&self) -> Tick {
        self.core.agreed_tick()
    }

    /// The latest desync, unless this peer has since taken another's state.
    pub fn desync(&self) -> Option<&Desync> {
        self.core.desync()
    }

    /// Whether the match has gone on without this peer, and it has not got back.
    pub fn is_apart(&self) -> bool {
        self.core.is_apart()
    }

    /// The ticks between a local input and its effect just now.
    pub fn input_delay(&self) -> usize {
        self.core.input_delay()
    }

    /// How long until the next tick is due. A game with no frames of its own can sleep that long.
    pub fn until_next_tick(&self) -> Duration {
        self.core.until_next_tick(self.transport.now())
    }

    /// How far it is from the last tick to the next, from 0 to 1, for [`Scene::update`](tickwire_sim::Scene::update).
    #[doc(alias("alpha", "overstep"))]
    pub fn tick_share(&self) -> Fx {
        self.core.tick_share(self.transport.now())
    }

    /// Its transport.
    pub fn transport(&self) -> &T {
        &self.transport
    }

    /// Its transport, for a game that feeds that by hand.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.transport
    }

    /// Running totals.
    pub fn stats(&self) -> Stats {
        self.core.stats()
    }

    /// The peers that this one has a link to.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats<T::Address>> {
        self.core
            .peers()
            .into_iter()
            .filter_map(|peer| self.address(&peer.address).map(|address| peer.with_address(address)))
    }
}
