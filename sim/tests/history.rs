//! What a world keeps of past ticks, and what it lets go.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwire_sim::props::{Relay, Switch};
use tickwire_sim::*;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Stamp(Tick, Arc<u8>);

impl Table for Stamp {
    const NAME: &str = "stamp";
    type Key = u8;
}

/// Writes one record on every tick. Its count of references is how many versions are still held.
struct Stamper(Arc<u8>);

impl System for Stamper {
    fn name(&self) -> &'static str {
        "stamper"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        ctx.set(0, Stamp(ctx.tick(), self.0.clone()));
    }
}

#[test]
fn old_records_are_held_only_as_far_back_as_the_history() {
    let shared = Arc::new(0);
    let rules = Rules::builder("test", 1).table::<Stamp>().system(Stamper(shared.clone())).build().unwrap();
    let mut world = World::with_seats(rules.compile(&Level::new("empty")).unwrap(), 1, 0);
    world.set_history(5);
    (0..300).for_each(|_| _ = world.step(&[], &[]));
    assert_eq!(world.oldest_tick(), 295);
    assert!((6..20).contains(&Arc::strong_count(&shared)), "{}", Arc::strong_count(&shared));
    assert!(rules.tables().any(|table| table == "stamp") && !rules.tables().any(|table| table.ends_with("index")));
}

fn lever() -> (World, Input) {
    let mut level = Level::new("porch");
    level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0).output("relay"));
    level.props.push(PropDef::of::<Relay>("relay", |_| {}));
    let world = World::with_seats(Rules::standard().compile(&level).unwrap(), 1, 1);
    let pull = Input::default().with(Command::verb(verbs::USE, world.content().find_prop("lever").unwrap()));
    (world, pull)
}

#[test]
fn a_rewind_takes_back_the_events_and_the_trace_of_later_ticks() {
    let (mut world, pull) = lever();
    world.set_trace(true);
    (0..3).for_each(|_| _ = world.step(&[pull], &[]));
    assert!(world.events().iter().any(|event| event.what.name() == "succeeded"));
    world.rewind_to(2).unwrap();
    assert!(world.events().is_empty());
    assert_eq!(world.trace().map(|entry| entry.tick).max(), Some(2));
}

#[test]
fn the_deed_that_answers_a_signal_names_its_target() {
    let (mut world, pull) = lever();
    let targets: Vec<_> = world.step_explained(&[pull], &[]).iter().filter_map(|deed| deed.to).collect();
    assert_eq!(targets, [world.content().find_prop("relay").unwrap()]);
}
