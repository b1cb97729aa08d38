//! What this peer's players do, from the game's call until a tick has it for good.
//!
//! A peer that loses the match cannot tell which of its last turns the others got. It puts all that is not confirmed back
//! in the queues, and takes off what it then finds in the match's own frames. So each command, press and trigger counts once.

use std::collections::VecDeque;

use tickwire_replay::Frame;
use tickwire_sim::{Command, Control, Input, PlayerId, Tag, Tick};

use super::Core;
use crate::replica::Replica;
use crate::roster::Roster;
use crate::turns::{self, Turn};
use crate::{DriverError, InputQueue, Settings};

pub(super) struct LocalInputs {
    /// In the order of the settings' players.
    queues: Vec<(PlayerId, InputQueue)>,
    triggers: VecDeque<Tag>,
    /// Triggers in turns that are not confirmed, with their ticks.
    sent_triggers: VecDeque<(Tick, Tag)>,
    /// Whether the queues begin with what was put back.
    is_in_doubt: bool,
}

fn input_of(player: PlayerId, roster: &Roster, inputs: &[Input]) -> Input {
    roster.seat_of(player).and_then(|seat| inputs.get(usize::from(seat))).copied().unwrap_or_default()
}

impl LocalInputs {
    pub(super) fn new(settings: &Settings) -> Self {
        let queue = |&player| (player, InputQueue::with_game_buttons(settings.game_buttons));
        Self {
            queues: settings.players.iter().map(queue).collect(),
            triggers: VecDeque::new(),
            sent_triggers: VecDeque::new(),
            is_in_doubt: false,
        }
    }

    fn queue(&mut self, player: PlayerId) -> Result<&mut InputQueue, DriverError> {
        let found = self.queues.iter_mut().find(|(own, _)| *own == player);
        found.map(|(_, queue)| queue).ok_or(DriverError::NotLocal(player))
    }

    pub(super) fn next_turn(&mut self, tick: Tick) -> Turn {
        self.is_in_doubt = false;
        let trigger = self.triggers.pop_front();
        self.sent_triggers.extend(trigger.map(|name| (tick, name)));
        let inputs = self.queues.iter_mut().map(|(_, queue)| queue.next_input());
        inputs.chain([turns::trigger_input(trigger)]).collect()
    }

    pub(super) fn forget_up_to(&mut self, confirmed: Tick) {
        self.sent_triggers.retain(|&(tick, _)| tick > confirmed);
    }

    /// Puts back all that is not confirmed: what a replica's complete ticks hold, and then the turns `after` them.
    pub(super) fn put_back(&mut self, replica: &Replica, after: &VecDeque<Turn>) {
        let Replica { timeline, .. } = replica;
        for (at, (player, queue)) in self.queues.iter_mut().enumerate() {
            let own = |inputs: &[Input]| input_of(*player, replica.roster(), inputs);
            let complete = timeline.unconfirmed_frames().map(|frame| own(&frame.inputs));
            let inputs: Vec<Input> = complete.chain(after.iter().map(|turn| turn[at])).collect();
            queue.put_back(own(&timeline.confirmed_inputs), &inputs);
        }
        self.forget_up_to(timeline.confirmed);
        while let Some((_, name)) = self.sent_triggers.pop_back() {
            self.triggers.push_front(name);
        }
        self.is_in_doubt = true;
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// Takes off what was put back and is in the match's next frame.
    pub(super) fn take_off(&mut self, roster: &Roster, frame: &Frame) {
        if !self.is_in_doubt {
            return;
        }
        for (player, queue) in &mut self.queues {
            queue.take_off(input_of(*player, roster, &frame.inputs));
        }
        if let Some(name) = self.triggers.pop_front_if(|&mut name| frame.controls.contains(&Control::Trigger { name }))
        {
            self.sent_triggers.push_back((frame.tick, name));
        }
    }

    /// With a snapshot in place of those frames there is no telling what ran. Says how many commands that drops.
    pub(super) fn drop_doubtful(&mut self) -> usize {
        if !std::mem::take(&mut self.is_in_doubt) {
            return 0;
        }
        self.triggers.clear();
        for (_, queue) in &mut self.queues {
            queue.drop_presses();
        }
        self.drop_commands(&mut VecDeque::new())
    }

    /// Drops the commands that wait, and those of turns that were `carried` over a change of level, and counts them. They
    /// name props and items by their place in a level, so in another they would do something else.
    pub(super) fn drop_commands(&mut self, carried: &mut VecDeque<Turn>) -> usize {
        let mut dropped = self.queues.iter_mut().map(|(_, queue)| queue.drop_commands()).sum();
        for input in carried.iter_mut().flat_map(|turn| &mut turn[..self.queues.len()]) {
            dropped += usize::from(input.command().is_some());
            *input = input.held();
        }
        dropped
    }
}

impl Core {
    /// As [`Driver::input`](crate::Driver::input).
    pub fn input(&mut self, player: PlayerId, input: Input) -> Result<(), DriverError> {
        self.inputs.queue(player)?.push(input);
        Ok(())
    }

    /// As [`Driver::command`](crate::Driver::command).
    pub fn command(&mut self, player: PlayerId, command: Command) -> Result<(), DriverError> {
        self.inputs.queue(player)?.push_command(command);
        Ok(())
    }

    /// As [`Driver::trigger`](crate::Driver::trigger).
    pub fn trigger(&mut self, name: &str) -> Result<(), DriverError> {
        self.must_play()?;
        self.inputs.triggers.push_back(Tag::new(name));
        Ok(())
    }
}
