//! Tick 0: of a new world, or of one that goes on from a saved game.

use alloc::collections::{BTreeSet, VecDeque};
use alloc::vec::Vec;

use super::seats::Away;
use crate::content::Action;
use crate::data::{ActorId, PlayerId, PropId};
use crate::prop::Call;
use crate::props::{GateState, SpawnerState};
use crate::signals::Waiting;
use crate::signals::{Message, Signal};
use crate::tick::{Cause, Control, Ctx, View};

impl Ctx<'_> {
    pub(super) fn run_start(&mut self, joins: &[Control]) {
        self.start_props(&BTreeSet::new());
        for &join in joins {
            self.begin(Cause::Start, None);
            self.apply_control(join);
        }
        self.each_system(Cause::Start, |ctx, system| system.start(ctx));
        self.settle();
    }

    fn start_props(&mut self, started: &BTreeSet<PropId>) {
        let follows = |view: &View, prop: PropId| view.prop(prop).is_some_and(|found| found.follows_inputs());
        let (mut followers, others): (VecDeque<PropId>, _) =
            self.content.starters.iter().partition(|&&prop| follows(self, prop));
        for prop in others.into_iter().filter(|prop| !started.contains(prop)) {
            self.begin(Cause::Start, None);
            self.tell(prop, Call::Start);
        }
        self.begin(Cause::Start, None);
        // A saved game can hold a change that one has yet to hear of, and it must fire when it does.
        let behind: BTreeSet<PropId> = self.iter::<Waiting>().filter_map(|(_, signal)| signal.follower()).collect();
        followers.retain(|prop| !behind.contains(prop));
        self.start_followers(followers);
        self.start_scripts();
    }

    /// Lets props that follow their inputs settle in silence, so that neither their ids nor an edit to their wiring
    /// fires anything. A loop that never settles is cut short, and goes on in the signal phase.
    fn start_followers(&mut self, mut waiting: VecDeque<PropId>) {
        let (was_silenced, mut budget) = (core::mem::replace(&mut self.scratch.silenced, true), 64 * waiting.len());
        let is_on = |view: &View, prop: PropId| view.prop(prop).is_some_and(|found| found.is_on());
        while let Some(prop) = waiting.pop_front_if(|_| budget > 0) {
            let before = is_on(self, prop);
            self.tell(prop, Call::Start);
            budget -= 1;
            if is_on(self, prop) != before {
                let targets = self.content.wires(prop).map(|wire| wire.to.get());
                targets
                    .filter(|&to| self.prop(to).is_some_and(|found| found.follows_inputs()))
                    .for_each(|to| waiting.push_front(to));
            }
        }
        self.scratch.silenced = was_silenced;
        for to in waiting {
            self.send(Message::InputChanged(Signal::unwired(to, Action::Actuate, None)), 0);
        }
    }

    /// Brings the saved state into line with the level and the players, with every wire and hook silenced.
    pub(super) fn run_resume(&mut self, started: &BTreeSet<PropId>, players: &[PlayerId]) {
        self.scratch.silenced = true;
        self.start_props(started);
        let present: Vec<ActorId> = self.actors().map(|(actor, _)| actor).collect();
        for &actor in &present {
            self.scratch.moved.push(actor.into());
            self.release_button(actor);
            if let ActorId::Player(player) = actor
                && !players.iter().take(crate::limits::SEATS).any(|&joining| joining == player)
                && let Some(state) = self.depart(actor)
            {
                self.set(player, Away(state));
            }
        }
        for (&player, seat) in players.iter().zip(0..=u8::MAX) {
            self.begin(Cause::Start, None);
            self.apply_control(Control::Join { seat, player });
        }
        self.run_triggers(|_, _| {});
        self.hold_moves_over();
        self.scratch.silenced = false;
        // An edit may have left a gate with all that it still needs, or a wave with no enemies.
        self.drop_lost_enemies();
        let waiting = self
            .iter::<GateState>()
            .map(|(gate, _)| gate)
            .chain(self.iter::<SpawnerState>().map(|(spawner, _)| spawner));
        for prop in
            waiting.filter(|&prop| self.prop(prop).is_some_and(|found| !found.follows_inputs())).collect::<Vec<_>>()
        {
            self.begin(Cause::Start, None);
            self.tell(prop, Call::InputChanged(None));
        }
        self.hold_signals_over(0);
        self.hold_moves_over();
    }
}
