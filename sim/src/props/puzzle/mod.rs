//! Puzzles are idle, active, solved or failed. The first move makes one active and starts its countdown.
//!
//! Solving activates it and gives its rewards, once: no signal takes a solved puzzle back.

mod def;
mod pipes;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use self::def::{PuzzleCheck, PuzzleDef};
use crate::tick::Happening;
use crate::{
    Action, Check, Ctx, Duration, Fx, Moment, Offer, Phase, Priority, Prop, PropId, PropKind, PropState, Ref, Refusal,
    Request, Signal, Stack, TimerId, View, Wire, verbs,
};

const ON_FAIL: u16 = 0;

/// The `puzzle` kind.
#[derive(Clone, Copy, Debug)]
pub struct Puzzle;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    #[default]
    Idle,
    Active,
    Solved,
    Failed,
}

/// A puzzle's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PuzzleState {
    phase: Stage,
    entries: SmallVec<[u8; 32]>,
    /// The end of the countdown, or of the wait before a retry.
    timer: Option<TimerId>,
    hints_given: u32,
    last_hint: Option<Moment>,
}

state_table!(PuzzleState, "puzzle");

type This<'a> = Prop<'a, Puzzle>;

impl<'a> This<'a> {
    /// The numbers entered so far, or how often each wheel or tile has been turned, or one byte for each right step.
    pub fn entries(&self) -> &[u8] {
        &self.state.entries
    }

    /// The hints that have been given.
    pub fn hints(&self) -> &'a [String] {
        &self.def.hints[..self.def.hints.len().min(self.state.hints_given as usize)]
    }

    fn enter_stage(&mut self, ctx: &mut Ctx<'_>, phase: Stage, lasts: Duration) {
        ctx.cancel(&mut self.state.timer);
        self.state.phase = phase;
        self.state.timer = (!lasts.is_zero()).then(|| ctx.wake_prop(self.id, ctx.content().ticks(lasts), 0));
        if phase != Stage::Solved {
            self.state.entries.clear();
        }
    }

    fn is_playable(&self) -> bool {
        match self.state.phase {
            Stage::Idle | Stage::Active => true,
            Stage::Failed => self.def.retry && self.state.timer.is_none(),
            Stage::Solved => false,
        }
    }

    fn begin(&mut self, ctx: &mut Ctx<'_>) {
        if self.state.phase != Stage::Active {
            self.enter_stage(ctx, Stage::Active, self.def.countdown);
        }
    }

    fn fail(&mut self, ctx: &mut Ctx<'_>) {
        self.enter_stage(ctx, Stage::Failed, if self.def.retry { self.def.retry_after } else { Duration::ZERO });
        ctx.emit(Happening::PuzzleFailed { prop: self.id });
        self.fire(ctx, ON_FAIL);
    }

    fn solve(&mut self, ctx: &mut Ctx<'_>) {
        self.enter_stage(ctx, Stage::Solved, Duration::ZERO);
        for (item, &count) in self.def.grants.iter().filter(|(_, count)| **count > 0) {
            let stack = Stack::new(item.get(), count);
            ctx.made(self.id, &stack);
            match ctx.by().filter(|&solver| ctx.actor(solver).is_some()) {
                Some(solver) => ctx.give_or_drop(solver, stack),
                None => _ = ctx.heap(self.id.into(), self.room(), self.position(), stack),
            }
        }
        self.def.unlocks.iter().for_each(|prop| ctx.signal(prop.get(), Action::Unlock, 0));
        self.def.facts.iter().for_each(|(fact, &value)| ctx.set_fact(fact, value));
        self.activate(ctx);
    }

    fn judge(&mut self, ctx: &mut Ctx<'_>) {
        match self.def.judge(ctx, self.id, &self.state.entries) {
            Some(true) => self.solve(ctx),
            Some(false) => self.fail(ctx),
            None => {}
        }
    }

    /// A step of a sequence, or a cue for the game's own check to look again.
    fn hear(&mut self, ctx: &mut Ctx<'_>, from: Option<PropId>) {
        self.begin(ctx);
        let expected = self.def.sequence.get(self.state.entries.len()).map(Ref::get);
        if expected.is_some() && expected == from {
            self.state.entries.push(1);
        } else if self.def.sequence.iter().any(|step| Some(step.get()) == from) {
            return self.fail(ctx);
        }
        self.judge(ctx);
    }
}

impl PropKind for Puzzle {
    const NAME: &str = "puzzle";
    type Def = PuzzleDef;
    type State = PuzzleState;

    fn ports(def: &PuzzleDef) -> Vec<&[Wire]> {
        vec![&def.on_fail]
    }

    fn check(def: &PuzzleDef, prop: PropId, check: &mut Check<'_>) {
        def.check(prop, check);
    }

    fn phase(&self, puzzle: &This<'_>) -> Phase {
        match puzzle.state.phase {
            Stage::Idle => PropState::Closed.called("idle"),
            Stage::Active => PropState::Closed.called("active"),
            Stage::Solved => PropState::Open.called("solved"),
            Stage::Failed if puzzle.is_playable() => PropState::Closed.called("failed"),
            Stage::Failed => PropState::Locked.called("failed"),
        }
    }

    /// How much of its countdown has gone.
    fn progress(&self, view: &View, puzzle: &This<'_>) -> Fx {
        let running = puzzle.state.timer.filter(|_| puzzle.state.phase == Stage::Active);
        running.map_or(Fx::ZERO, |timer| timer.progress(view, view.content().ticks(puzzle.def.countdown)))
    }

    fn offers<'a>(&self, _: &'a View, puzzle: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Begin"));
        if puzzle.def.takes_numbers() {
            offer(Offer::new(verbs::ENTER, "Enter").unlisted());
        } else if puzzle.def.turnables().0 > 0 {
            offer(Offer::new(verbs::TURN, "Turn").unlisted());
        }
        if !puzzle.def.hints.is_empty() {
            offer(Offer::new(verbs::HINT, "Hint").priority(Priority::Low));
        }
    }

    fn gate(&self, view: &View, puzzle: &This<'_>, request: &Request) -> Result<(), Refusal> {
        Refusal::NotNeeded.unless(puzzle.state.phase != Stage::Solved)?;
        if request.verb == verbs::HINT {
            Refusal::Empty.unless(puzzle.hints().len() < puzzle.def.hints.len())?;
            let cooldown = view.content().ticks(puzzle.def.hint_cooldown);
            return Refusal::TooSoon
                .unless(puzzle.state.last_hint.is_none_or(|then| view.now().since(then) >= cooldown));
        }
        if puzzle.def.retry { Refusal::TooSoon } else { Refusal::Locked }.unless(puzzle.is_playable())?;
        let choices = if request.verb == verbs::TURN { puzzle.def.turnables().0 } else { 256 };
        Refusal::Malformed
            .unless(request.verb == verbs::USE || request.slot().is_some_and(|number| (number as usize) < choices))
    }

    fn act(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, request: &Request) {
        if request.verb == verbs::HINT {
            ctx.emit(Happening::HintGiven { actor: request.actor, prop: puzzle.id, hint: puzzle.state.hints_given });
            (puzzle.state.hints_given, puzzle.state.last_hint) = (puzzle.state.hints_given + 1, Some(ctx.now()));
            return;
        }
        puzzle.begin(ctx);
        let (number, (parts, ways), entries) =
            (request.slot().unwrap_or(0) as usize, puzzle.def.turnables(), &mut puzzle.state.entries);
        match request.verb {
            verbs::ENTER => entries.push(number as u8),
            verbs::TURN => {
                entries.resize(parts, 0);
                entries[number] = ((usize::from(entries[number]) + 1) % ways) as u8;
            }
            _ => {}
        }
        puzzle.judge(ctx);
    }

    /// Actuating it is a move, opening it solves it, and a reset makes an unsolved one idle.
    fn signal(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, signal: &Signal) {
        let is_step = puzzle.def.sequence.iter().any(|step| Some(step.get()) == signal.from);
        match signal.action {
            _ if puzzle.state.phase == Stage::Solved => {}
            Action::Open if !is_step => puzzle.solve(ctx),
            Action::Actuate | Action::Open if puzzle.is_playable() => puzzle.hear(ctx, signal.from),
            Action::Disable if puzzle.state.phase != Stage::Active => {}
            Action::Reset | Action::Remove | Action::Disable => puzzle.enter_stage(ctx, Stage::Idle, Duration::ZERO),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, _: u32) {
        puzzle.state.timer = None;
        if puzzle.state.phase == Stage::Active { puzzle.fail(ctx) } else { puzzle.state.phase = Stage::Idle }
    }

    fn force(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, state: PropState) {
        puzzle.enter_stage(ctx, if state == PropState::Open { Stage::Solved } else { Stage::Idle }, Duration::ZERO);
    }
}
