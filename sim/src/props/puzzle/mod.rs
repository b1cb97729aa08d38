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

pub use self::def::PuzzleDef;
use crate::{
    Action, Check, Ctx, Duration, Fx, Moment, Offer, Phase, Priority, Prop, PropId, PropKind, PropState, Ref, Refusal,
    Request, Signal, Stack, Table, TimerId, Value, View, Wire, verbs,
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

impl Table for PuzzleState {
    const NAME: &str = "puzzle";
    type Key = PropId;
}

impl PuzzleState {
    pub(super) fn entries(&self) -> &[u8] {
        &self.entries
    }

    pub(super) fn hints<'a>(&self, def: &'a PuzzleDef) -> &'a [String] {
        &def.hints[..def.hints.len().min(self.hints_given as usize)]
    }
}

type This<'a> = Prop<'a, Puzzle>;

fn enter_stage(puzzle: &mut This<'_>, ctx: &mut Ctx<'_>, phase: Stage, lasts: Duration) {
    ctx.cancel(&mut puzzle.state.timer);
    puzzle.state.phase = phase;
    puzzle.state.timer = (!lasts.is_zero()).then(|| ctx.wake_prop(puzzle.id, ctx.content().ticks(lasts), 0));
    if phase != Stage::Solved {
        puzzle.state.entries.clear();
    }
}

fn is_playable(puzzle: &This<'_>) -> bool {
    match puzzle.state.phase {
        Stage::Idle | Stage::Active => true,
        Stage::Failed => puzzle.def.retry && puzzle.state.timer.is_none(),
        Stage::Solved => false,
    }
}

fn begin(puzzle: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if puzzle.state.phase != Stage::Active {
        enter_stage(puzzle, ctx, Stage::Active, puzzle.def.countdown);
    }
}

fn fail(puzzle: &mut This<'_>, ctx: &mut Ctx<'_>) {
    enter_stage(puzzle, ctx, Stage::Failed, if puzzle.def.retry { puzzle.def.retry_after } else { Duration::ZERO });
    ctx.puzzle_failed(puzzle.id);
    puzzle.fire(ctx, ON_FAIL);
}

fn solve(puzzle: &mut This<'_>, ctx: &mut Ctx<'_>) {
    enter_stage(puzzle, ctx, Stage::Solved, Duration::ZERO);
    for (item, &count) in puzzle.def.grants.iter().filter(|(_, count)| **count > 0) {
        let stack = Stack::new(item.get(), count);
        ctx.made(puzzle.id, &stack);
        match ctx.by().filter(|&solver| ctx.actor(solver).is_some()) {
            Some(solver) => ctx.give_or_drop(solver, stack),
            None => _ = ctx.heap(puzzle.id.into(), puzzle.room(), puzzle.position(), stack),
        }
    }
    for prop in &puzzle.def.unlocks {
        ctx.signal(prop.get(), Action::Unlock, 0);
    }
    for (fact, &value) in &puzzle.def.facts {
        ctx.set_fact(fact, value);
    }
    puzzle.activate(ctx);
}

fn judge(puzzle: &mut This<'_>, ctx: &mut Ctx<'_>) {
    match puzzle.def.judge(ctx, puzzle.id, &puzzle.state.entries) {
        Some(true) => solve(puzzle, ctx),
        Some(false) => fail(puzzle, ctx),
        None => {}
    }
}

/// A step of a sequence, or a cue for the game's own check to look again.
fn take_step(puzzle: &mut This<'_>, ctx: &mut Ctx<'_>, from: Option<PropId>) {
    begin(puzzle, ctx);
    let expected = puzzle.def.sequence.get(puzzle.state.entries.len()).map(Ref::get);
    if expected.is_some() && expected == from {
        puzzle.state.entries.push(1);
    } else if puzzle.def.sequence.iter().any(|step| Some(step.get()) == from) {
        return fail(puzzle, ctx);
    }
    judge(puzzle, ctx);
}

impl PropKind for Puzzle {
    const NAME: &str = "puzzle";
    const PHASES: &[&str] = &["idle", "active", "solved", "failed"];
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
            Stage::Failed if is_playable(puzzle) => PropState::Closed.called("failed"),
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
            Refusal::Empty.unless(puzzle.state.hints(puzzle.def).len() < puzzle.def.hints.len())?;
            let cooldown = view.content().ticks(puzzle.def.hint_cooldown);
            return Refusal::TooSoon
                .unless(puzzle.state.last_hint.is_none_or(|then| view.now().since(then) >= cooldown));
        }
        if puzzle.def.retry { Refusal::TooSoon } else { Refusal::Locked }.unless(is_playable(puzzle))?;
        let choices = if request.verb == verbs::TURN { puzzle.def.turnables().0 } else { 256 };
        Refusal::Malformed
            .unless(request.verb == verbs::USE || request.slot().is_some_and(|number| (number as usize) < choices))
    }

    fn act(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, request: &Request) {
        if request.verb == verbs::HINT {
            ctx.hint_given(request.actor, puzzle.id, puzzle.state.hints_given);
            puzzle.state.hints_given += 1;
            puzzle.state.last_hint = Some(ctx.now());
            return;
        }
        begin(puzzle, ctx);
        let number = request.slot().unwrap_or(0) as usize;
        let (parts, ways) = puzzle.def.turnables();
        let entries = &mut puzzle.state.entries;
        match request.verb {
            verbs::ENTER => entries.push(number as u8),
            verbs::TURN => {
                entries.resize(parts, 0);
                entries[number] = ((usize::from(entries[number]) + 1) % ways) as u8;
            }
            _ => {}
        }
        judge(puzzle, ctx);
    }

    /// Actuating it is a move, opening it solves it, and a reset makes an unsolved one idle.
    fn signal(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, signal: &Signal) {
        let is_step = puzzle.def.sequence.iter().any(|step| Some(step.get()) == signal.from);
        match signal.action {
            _ if puzzle.state.phase == Stage::Solved => {}
            Action::Open if !is_step => solve(puzzle, ctx),
            Action::Actuate | Action::Open if is_playable(puzzle) => take_step(puzzle, ctx, signal.from),
            Action::Disable if puzzle.state.phase != Stage::Active => {}
            Action::Reset | Action::Remove | Action::Disable => enter_stage(puzzle, ctx, Stage::Idle, Duration::ZERO),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, _: u32) {
        puzzle.state.timer = None;
        if puzzle.state.phase == Stage::Active { fail(puzzle, ctx) } else { puzzle.state.phase = Stage::Idle }
    }

    /// The face that each wheel shows, or the steps that have been taken.
    fn memo(&self, view: &View, puzzle: &This<'_>) -> Value {
        let PuzzleDef { faces, sequence, .. } = puzzle.def;
        let shown = puzzle.state.entries.iter().filter_map(|&turns| faces.get(usize::from(turns))).map(|face| &**face);
        let taken = sequence.iter().take(puzzle.state.entries.len()).filter_map(|it| view.content().prop_id(it.get()));
        Value::List(
            shown.filter(|_| !puzzle.def.symbols.is_empty()).chain(taken).map(|id| Value::Text(id.into())).collect(),
        )
    }

    /// Wheels keep their faces and a sequence its right steps, and that may solve it.
    fn edited(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, memo: &Value) {
        let def = puzzle.def;
        if puzzle.state.phase != Stage::Active || def.check.is_some() {
            return;
        }
        let noted = memo.items().iter().map(Value::as_text);
        if !def.combination.is_empty() && puzzle.state.entries.len() >= def.combination.len() {
            // The players are not failed for what they entered under another combination.
            let kept = if puzzle.state.entries.starts_with(&def.combination) { def.combination.len() } else { 0 };
            puzzle.state.entries.truncate(kept);
        } else if !def.symbols.is_empty() {
            for (turns, shown) in puzzle.state.entries.iter_mut().zip(noted) {
                *turns = def.faces.iter().position(|face| Some(&**face) == shown).unwrap_or(0) as u8;
            }
        } else if !def.sequence.is_empty() && *memo != Value::Null {
            let steps = def.sequence.iter().map(|step| ctx.content().prop_id(step.get()));
            puzzle.state.entries.truncate(steps.zip(noted).take_while(|(step, taken)| step == taken).count());
        }
        if !puzzle.state.entries.is_empty() {
            judge(puzzle, ctx);
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, puzzle: &mut This<'_>, state: PropState) {
        enter_stage(puzzle, ctx, if state == PropState::Open { Stage::Solved } else { Stage::Idle }, Duration::ZERO);
    }
}
