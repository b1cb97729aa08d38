//! A prop's handler that comes back to its own prop.

use serde::{Deserialize, Serialize};
use tickwire_sim::*;

use crate::scenario::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    uses: u32,
    forced: u32,
    timer: Option<TimerId>,
}

impl Table for Tally {
    const NAME: &str = "tally";
    type Key = PropId;
}

type Handler = fn(&mut Ctx<'_>, &mut Prop<'_, Loopy>);

#[derive(Clone, Copy)]
struct Loopy {
    on_use: Handler,
    on_signal: Handler,
    on_force: Handler,
}

const IDLE: Loopy = Loopy { on_use: |_, _| {}, on_signal: |_, _| {}, on_force: |_, _| {} };

impl PropKind for Loopy {
    const NAME: &str = "loopy";
    type Def = NoState;
    type State = Tally;

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Use"));
    }

    fn act(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, _: &Request) {
        prop.state.uses += 1;
        (self.on_use)(ctx, prop);
    }

    fn signal(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, _: &Signal) {
        (self.on_signal)(ctx, prop);
    }

    fn force(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, _: PropState) {
        prop.state.forced += 1;
        (self.on_force)(ctx, prop);
    }
}

const LEVEL: &str = "prop = [
    { id = 'a', kind = 'loopy', at = [1, 0] },
    { id = 'b', kind = 'loopy', at = [1, 1] },
    { id = 'lever', kind = 'switch', at = [0, 1], outputs = 'a' },
]";

fn with(kind: Loopy) -> Scenario {
    Scenario::with_rules(&game().kind(kind).build().unwrap(), LEVEL, 1)
}

fn counts(game: &Scenario, id: &str) -> [u32; 2] {
    let Tally { uses, forced, .. } = game.world.read(game.world.content().find_prop(id).unwrap());
    [uses, forced]
}

const FORCES_ITSELF: Loopy = Loopy { on_use: |ctx, prop| ctx.force(prop.id, PropState::Open), ..IDLE };

#[test]
fn a_prop_can_remove_itself_on_any_signal() {
    let removes = Loopy { on_signal: |ctx, prop| _ = ctx.remove_prop(prop.id), ..IDLE };
    for mut game in [with(removes), with(removes).under_rules_1()] {
        game.does("p0 use lever");
        assert!(game.world.find_prop("a").is_none());
        assert_eq!(game.seen("removed"), 1);
    }
}

#[test]
fn a_nested_call_and_the_handler_that_made_it_both_count() {
    assert_eq!(counts(with(FORCES_ITSELF).does("p0 use a"), "a"), [1, 1]);
}

#[test]
fn under_rules_1_a_nested_call_is_overwritten() {
    assert_eq!(counts(with(FORCES_ITSELF).under_rules_1().does("p0 use a"), "a"), [1, 0]);
}

#[test]
fn a_call_that_comes_back_through_another_prop_counts() {
    let on_use: Handler = |ctx, _| ctx.force(ctx.content().find_prop("b").unwrap(), PropState::Open);
    let on_force: Handler = |ctx, prop| {
        let a = ctx.content().find_prop("a").unwrap();
        if prop.id != a {
            ctx.force(a, PropState::Open);
        }
    };
    let mut game = with(Loopy { on_use, on_force, ..IDLE });
    game.does("p0 use a");
    assert_eq!([counts(&game, "a"), counts(&game, "b")], [[1, 1], [0, 1]]);
}

#[test]
fn a_prop_that_removes_itself_is_told_with_its_latest_state_and_leaves_nothing() {
    let on_use: Handler = |ctx, prop| {
        prop.state.timer = Some(ctx.wake_prop(prop.id, 9, 0));
        assert!(ctx.remove_prop(prop.id));
    };
    let mut game = with(Loopy { on_use, on_signal: |ctx, prop| ctx.cancel(&mut prop.state.timer), ..IDLE });
    game.does("p0 use a");
    let tables = Vec::from_iter(game.world.records().unwrap().into_iter().map(|record| record.table));
    assert!(!tables.contains(&"tally".into()) && !tables.contains(&"timer".into()), "{tables:?}");
}

#[test]
fn a_prop_that_calls_itself_for_ever_is_stopped_with_an_event() {
    let twice: Handler = |ctx, prop| {
        ctx.force(prop.id, PropState::Open);
        ctx.force(prop.id, PropState::Open);
    };
    let mut game = with(Loopy { on_force: twice, ..FORCES_ITSELF });
    game.does("p0 use a");
    assert_eq!(counts(&game, "a"), [1, limits::NESTED_CALLS as u32]);
    assert_eq!(game.seen("limit_reached"), 1);
}
