//! Changing level in mid-match.

use std::sync::Arc;

use tickwire_net::*;
use tickwire_replay::{Playback, summarise, verify};
use tickwire_sim::props::{Pickup, Switch};
use tickwire_sim::*;

use crate::fixture::*;
use crate::scenario::{self, compile};

/// A floor with a gem for each seat, a lever, and enough clutter that it takes many datagrams.
fn floor(number: u64) -> Arc<Content> {
    let mut level = Level::new(&format!("floor {number}"));
    let mut dice = Dice::new(number, "floor", "clutter", 0);
    level.items.push(ItemDef::new("gem"));
    level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0));
    let gem = |seat| PropDef::of::<Pickup>(&format!("gem.{seat}"), |gem| gem.item = Some("gem".into())).at(0, 1);
    level.props.extend((0..4).map(gem));
    let crumb = |at| {
        PropDef::of::<Switch>(&format!("crumb.{at}"), |_| {}).at(20 + dice.below(900) as i32, dice.below(900) as i32)
    };
    level.props.extend((0..1500).map(crumb));
    Rules::standard().compile(&level).unwrap()
}

/// Takes this seat's gem, and for seat 0 pulls the lever, every so often until that is done.
fn loot(seat: u8, world: &World) -> Input {
    let lever = world.find_prop("lever").filter(|lever| seat == 0 && !lever.is_on() && world.tick() % 40 == 20);
    let gem = world.find_prop(&format!("gem.{seat}")).filter(|_| world.tick().is_multiple_of(40));
    let target = lever.or(gem).and_then(|prop| world.content().find_prop(&prop.name()));
    target.map_or_else(Input::default, |target| Input::default().with(Command::verb(verbs::USE, target)))
}

fn gems(world: &World, player: u64) -> u32 {
    world.inventory(PlayerId(player)).into_iter().map(|(_, stack)| stack.count).sum()
}

fn changes(peer: &Peer) -> Vec<Tick> {
    peer.notices
        .iter()
        .filter_map(|notice| if let Notice::LevelChanged { tick, .. } = notice { Some(*tick) } else { None })
        .collect()
}

#[test]
fn four_peers_cross_three_floors_one_joining_during_a_change_and_the_one_replay_verifies() {
    // The joiner probes from well before the change is asked for until it is under way.
    for head_start in [0, 6, 14, 22, 30, 38, 46] {
        let world = World::with_seats(floor(1), head_start.into(), 3);
        let mut game = Match::new(&world, Conditions::new(0.1, 50), Settings::watching(), 640);
        game.run_to(120, &mut loot);
        game.join(&[3], 1);
        game.run(head_start, &mut loot);
        let tick = game.peers[0].driver.confirmed_tick();
        game.peers[0].driver.change_level(floor(2), tick).unwrap();
        game.run_to(420, &mut loot);
        // Every peer asks this time, as each would on seeing the same event.
        for at in 0..4 {
            game.peers[at].driver.change_level(floor(3), 420).unwrap();
            game.run(15, &mut loot);
        }
        game.finish_and_check(&mut loot);

        let ticks = changes(&game.peers[0]);
        let replay = game.peers[0].replay.bytes();
        assert!(ticks.len() == 2 && ticks[0] >= tick && ticks[1] >= 420 && changes(&game.peers[2]) == ticks);
        let names: Vec<String> =
            summarise(&replay[..]).unwrap().segments.into_iter().map(|segment| segment.name).collect();
        assert_eq!(names, ["floor 1", "floor 2", "floor 3"]);
        assert_eq!(verify(&game.rules, &replay[..]).reached, Some((640, game.peers[3].world().hash())));
        let mut playback = Playback::open(&game.rules, std::io::Cursor::new(&replay)).unwrap();
        for (tick, floors_done) in ticks.into_iter().zip(1..) {
            playback.seek(tick - 1).unwrap();
            assert!(playback.world().find_prop("lever").unwrap().is_on());
            playback.seek(tick).unwrap();
            assert!(!playback.world().find_prop("lever").unwrap().is_on());
            assert_eq!([0, 1, 2].map(|player| gems(playback.world(), player)), [floors_done; 3]);
        }
        assert!(gems(game.peers[0].world(), 3) >= 2 && gems(game.peers[3].world(), 0) == 3);
    }
}

#[test]
fn a_change_whose_only_holder_crashes_happens_everywhere_or_nowhere() {
    let mut outcomes = std::collections::BTreeSet::new();
    for frames in (0..30).step_by(3) {
        let mut game =
            Match::new(&World::with_seats(floor(1), frames.into(), 3), Conditions::new(0.1, 50), short_timeout(), 150);
        game.run_to(1, &mut loot);
        game.join(&[], 1);
        game.run_to(60, &mut loot);
        game.peers[0].driver.change_level(floor(2), 0).unwrap();
        game.run(frames, &mut loot);
        game.peers[0].is_polled = false;
        game.finish_and_check(&mut loot);
        outcomes.insert(game.peers[3].world().content().name().to_owned());
    }
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn a_joiner_that_names_the_first_level_is_let_in_on_a_later_one() {
    let mut game = Match::new(&World::with_seats(floor(1), 0, 1), Conditions::new(0.1, 50), short_timeout(), 200);
    game.peers[0].driver.change_level(floor(2), 10).unwrap();
    game.run_to(20, &mut idle);
    game.settings.level = Some(floor(1));
    game.join(&[1], 0);
    game.finish_and_check(&mut idle);
    assert_eq!((changes(&game.peers[0]), game.peers[1].world().seats().count()), (vec![10], 2));
}

/// Wounds each player as they arrive in a level.
struct Toll<F>(F);

impl<F: Fn(&View) -> u32 + Send + Sync + 'static> System for Toll<F> {
    fn name(&self) -> &'static str {
        "toll"
    }

    fn arrived(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        let amount = self.0(ctx);
        ctx.damage(Damage::new(None, actor, amount, Tag::new("toll")));
    }
}

fn with_toll(amount: impl Fn(&View) -> u32 + Send + Sync + 'static) -> Rules {
    scenario::game().system(Toll(amount)).build().unwrap()
}

fn empty(rules: &Rules, name: &str) -> Arc<Content> {
    rules.compile(&Level::new(name)).unwrap()
}

#[test]
fn a_level_compiled_by_other_rules_of_the_same_name_is_played_under_the_matchs_own() {
    let rules = with_toll(|_| 10);
    let without_toll = scenario::game().build().unwrap();
    let world = World::with_seats(empty(&rules, "first"), 0, 2);
    let mut game = Match::new(&world, Conditions::new(0.0, 20), short_timeout(), 150);
    game.run_to(20, &mut idle);
    game.peers[0].driver.change_level(empty(&without_toll, "second"), 20).unwrap();
    game.run_to(60, &mut idle);
    game.settings.level = Some(empty(&without_toll, "second"));
    game.join(&[2], 1);
    game.finish_and_check(&mut idle);
    assert_eq!(game.peers[0].world().content().name(), "second");
    assert!(game.peers.iter().all(|peer| peer.world().health(PlayerId(2)).unwrap().left == 90));
}

#[test]
fn a_level_that_the_matchs_rules_cannot_run_is_refused_with_the_cause() {
    #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
    struct Tides {
        height: u32,
    }
    impl Section for Tides {
        const NAME: &str = "tides";
    }
    let rules = scenario::game().build().unwrap();
    let world = World::with_seats(empty(&rules, "first"), 0, 1);
    let mut game = Match::new(&world, Conditions::new(0.0, 20), short_timeout(), 30);
    for (level, cause) in [
        (empty(&Rules::standard(), "second"), "from the game \"tickwire\""),
        (empty(&Rules::builder("test", 2).build().unwrap(), "second"), "from version 2 of the game"),
        (compile(&scenario::game().section::<Tides>().build().unwrap(), "tides.height = 3"), "tides"),
    ] {
        let told = game.peers[0].driver.change_level(level.clone(), 0).unwrap_err().to_string();
        assert!(told.contains("compiled with other rules") && told.contains(cause), "{told}");
        let joiner = Driver::join(&rules, game.network.endpoint(9), 0, &settings(|own| own.level = Some(level)));
        assert_eq!(joiner.unwrap_err().to_string(), told);
    }
    game.finish_and_check(&mut idle);
    assert_eq!(game.peers[0].world().content().name(), "first");
}

#[test]
fn the_report_of_a_desync_in_a_level_change_runs_the_change() {
    let rules = with_toll(|_| 10);
    let flawed = with_toll(|view| if view.content().name() == "second" { 11 } else { 10 });
    let world = World::with_seats(empty(&rules, "first"), 0, 2);
    let mut game = Match::hosted(&world, Conditions::new(0.0, 20), short_timeout(), 100);
    game.join_with(&flawed, &game.settings_for(&[1]), 0);
    game.run_to(20, &mut idle);
    game.peers[0].driver.change_level(empty(&rules, "second"), 20).unwrap();
    game.finish(&mut idle);
    let changed = changes(&game.peers[0])[0];
    let lead_ups = [0, 1].map(|at| {
        let report = game.peers[at].notices.iter().find_map(|notice| match notice {
            Notice::Report(report) if report.tick == changed + 1 => Some(report),
            _ => None,
        });
        let result = verify(&rules, &report.unwrap().lead_up[..]);
        (result.reached.unwrap().0, result.first_bad_tick())
    });
    assert_eq!(lead_ups, [(changed, None), (changed, Some(changed))]);
}
