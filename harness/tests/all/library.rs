//! The sync test, `why`, `diff`, `soak` and the shrinker, called as a game would call them.

use std::io::Cursor;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use serde::{Deserialize, Serialize};
use tickwire_harness::diff::{self, Comparison, DiffError, HashLog};
use tickwire_harness::files::Source;
use tickwire_harness::script::Script;
use tickwire_harness::soak::{Case, FailureKind, Repeats, Soak, SoakError};
use tickwire_harness::synctest::{SyncFault, SyncTest};
use tickwire_harness::why::{self, StepKind, WhyError};
use tickwire_replay::{Fault, Frame, Recorder, ReplayError};
use tickwire_sim::*;

use crate::scenario::{EachTick, VAULT, VAULT_SCRIPT, compile, game};

const PORCH: &str = "prop = [{ id = 'lever', kind = 'switch', at = [1, 0] }]";

/// A game that keeps the tick on which it first saw the lever on, and uses it whenever the lever is off again.
fn caching_game() -> Rules {
    let first_on = OnceLock::new();
    let system = EachTick(move |ctx: &mut Ctx<'_>| {
        if ctx.find_prop("lever").is_some_and(|lever| lever.is_on()) && ctx.fact("pulled") == 0 {
            ctx.set_fact("pulled", 1);
            first_on.get_or_init(|| ctx.tick());
        } else if ctx.find_prop("lever").is_some_and(|lever| !lever.is_on()) && ctx.fact("pulled") == 1 {
            ctx.set_fact("since", first_on.get().map_or(-1, |&tick| tick as i32));
        }
    });
    game().system(system).words(&["pulled", "since"]).build().unwrap()
}

fn first_fault(rules: &Rules, mut test: SyncTest) -> Option<SyncFault> {
    let mut world = World::with_seats(compile(rules, PORCH), 0, 1);
    let pull = Input::default().with(Command::verb(verbs::USE, world.content().find_prop("lever").unwrap()));
    (1..=400).find_map(|tick| {
        let input = if tick == 300 || tick == 350 { pull } else { Input::default() };
        test.step(&mut world, &[input], &[]).err()
    })
}

#[test]
fn a_sync_test_that_can_build_rules_catches_what_a_system_caches() {
    assert_eq!(first_fault(&caching_game(), SyncTest::new(4)), None);
    let fault = first_fault(&caching_game(), SyncTest::new(4).with_rules(caching_game));
    let Some(SyncFault::Joiner { tick: 350, joined_after: 300..350, difference, .. }) = fault else {
        panic!("{fault:?}")
    };
    assert_eq!(difference, "fact[since] value is 300 here and -1 there");
}

#[test]
fn any_sync_test_catches_a_level_that_holds_more_than_its_bytes() {
    static LOADS: AtomicI32 = AtomicI32::new(1);
    fn next_load() -> i32 {
        LOADS.fetch_add(1, Ordering::Relaxed)
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Climate {
        rain: u8,
        #[serde(skip, default = "next_load")]
        wind: i32,
    }
    impl Section for Climate {
        const NAME: &str = "climate";
    }
    let system = EachTick(|ctx: &mut Ctx<'_>| ctx.set_fact("wind", ctx.content().section::<Climate>().wind));
    let rules = game().section::<Climate>().system(system).build().unwrap();
    let mut world = World::with_seats(compile(&rules, "climate.rain = 1"), 0, 1);
    let mut test = SyncTest::new(4);
    let fault = (0..5).find_map(|_| test.step(&mut world, &[], &[]).err());
    assert!(matches!(fault, Some(SyncFault::Restored { tick: 2, .. })), "{fault:?}");
}

#[test]
fn a_soak_that_can_build_rules_shrinks_a_cache_to_a_case_that_fails_from_nothing() {
    let soak = || {
        let rules = caching_game();
        Soak::new(&rules, compile(&rules, PORCH)).with_rules(caching_game).with_bots(2).with_ticks(600)
    };
    let finding = soak().run(0, 2).unwrap().finding.unwrap();
    assert_eq!((finding.failure.kind, finding.repeats), (FailureKind::Sync, Repeats::WithCase));
    assert!(finding.lines.len() == 2 && finding.lines.iter().all(|line| line.ends_with("use lever")), "{finding:?}");
    assert_eq!(soak().shrink(&finding.case).unwrap().unwrap().failure.message, finding.failure.message);
}

#[test]
fn a_soak_gives_its_coverage_or_says_why_it_cannot_run() {
    let rules = Rules::standard();
    let soak = Soak::new(&rules, compile(&rules, VAULT)).with_ticks(100);
    let outcome = soak.clone().with_script(Source::new("s", VAULT_SCRIPT)).run(0, 1).unwrap();
    assert!(outcome.finding.is_none() && outcome.expectations_met > Some(5) && outcome.coverage.props["door.vault"]);
    assert!(matches!(soak.clone().with_bots(0).run(0, 1), Err(SoakError::Bots { bots: 0, .. })));
    assert!(matches!(soak.clone().with_script(Source::new("s", "1 p0 dance")).run(0, 1), Err(SoakError::Script(_))));
    let generate = |seed| {
        let mut level = Level::new("twins");
        level.props.extend((0..seed).map(|_| PropDef::of::<props::Switch>("same", |_| {}).at(1, 0)));
        level
    };
    assert!(matches!(soak.with_generator(generate).run(1, 2), Err(SoakError::Level { seed: 2, .. })));
}

#[test]
fn the_shrinker_takes_a_script_written_by_hand_and_leaves_one_that_passes() {
    let rules = Rules::standard();
    let soak = Soak::new(&rules, compile(&rules, VAULT));
    assert!(soak.shrink(&Case::new(VAULT_SCRIPT, 0, 2, 500)).unwrap().is_none());
    let script = format!("{VAULT_SCRIPT}\nNEVER door.vault is open # so it fails");
    let finding = soak.shrink(&Case::new(&script, 0, 2, 500)).unwrap().unwrap();
    assert!(finding.lines_found > 15 && finding.lines.len() == 2, "{finding:?}");
    assert!(["lever.north", "lever.south"].iter().all(|lever| finding.case.script.contains(lever)), "{finding:?}");
    assert!(matches!(soak.shrink(&Case::new("1 p5 cancel", 0, 2, 9)), Err(SoakError::Script(_))));
}

fn record(script: &str) -> Vec<u8> {
    let rules = Rules::standard();
    let mut world = World::with_seats(compile(&rules, VAULT), 0, 2);
    let mut script = Script::parse(Source::new("s", script), &rules, world.content(), 2).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    while world.tick() < 60 {
        let (inputs, controls) = script.next(&world);
        world.step(&inputs, &controls);
        recorder.record(&Frame::new(&world, &inputs, &controls)).unwrap();
    }
    recorder.finish().unwrap()
}

#[test]
fn why_gives_a_chain_whose_steps_point_back_or_a_typed_error() {
    let replay = record(VAULT_SCRIPT);
    let why = |prop, tick| why::explain(&Rules::standard(), &replay[..], prop, tick);
    let found = why("door.vault", None).unwrap();
    let last = found.chain.last().unwrap();
    assert_eq!((found.changed_at(), last.kind, last.waited_ticks), (Some(50), StepKind::Signal, 30));
    assert_eq!(found.chain[last.because[0]].from.as_deref(), Some("lever.south"));
    assert_eq!(why("door.vault", Some(49)).unwrap().changed_at(), None);
    assert!(matches!(why("door.valt", None), Err(WhyError::NoSuchProp { hint, .. }) if hint.contains("door.vault")));
    assert!(matches!(why("door.vault", Some(61)), Err(WhyError::Replay(ReplayError::NoSuchTick { .. }))));
}

#[test]
fn diff_gives_the_inputs_the_fields_and_their_writers_or_the_side_that_is_unusable() {
    let rules = Rules::standard();
    let compare = |a: &[u8], b: &[u8]| diff::replays(&rules, Cursor::new(a), Cursor::new(b));
    let [a, b] = ["9 p1 use lever.north", "10 p1 use lever.north"].map(record);
    assert!(matches!(compare(&a, &a), Ok(Comparison::Same(same)) if (same.first_tick, same.last_tick) == (0, 60)));
    assert!(matches!(compare(&a, b"junk"), Err(DiffError::Unreadable { side: 1, .. })));
    let Ok(Comparison::Different(found)) = compare(&a, &b) else { panic!() };
    assert_eq!((found.tick, found.fault, found.inputs[0].seat), (9, Some(Fault::DifferentInputs), Some(1)));
    assert_eq!(found.inputs[0].sides, ["`use lever.north`", "no command"]);
    assert!(found.writers[0].iter().all(|writer| writer.chain[0].text == "p1 use lever.north"), "{found:?}");
    assert!(!found.writers[0].is_empty() && found.writers[1].iter().all(|writer| writer.chain.is_empty()));

    let mut replay = &a[..];
    let mut log = HashLog::of_replay(&rules, &mut replay).unwrap();
    let found = diff::hash_logs(&mut log, &mut HashLog::of_text(&mut &b"1 abc\n"[..]));
    assert!(matches!(found, Err(DiffError::NotAHashLog { side: 1, .. })), "{found:?}");
}
