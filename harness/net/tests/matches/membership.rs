//! Leaving, crashing, joining late and spectators.

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::scenario::compile;

const WORKSHOP: &str = "player = { items = { ore = 5 } }
    item = [{ id = 'ore' }, { id = 'bar' }]
    recipe = [{ id = 'smelt', inputs = ['ore'], outputs = ['bar'], time = '30t' }]";

fn workshop(seats: u8) -> World {
    World::with_seats(compile(&Rules::standard(), WORKSHOP), 1, seats)
}

fn smelt_at(tick: Tick) -> impl FnMut(u8, &World) -> Input {
    move |_, world| match world.content().find_recipe("smelt") {
        Some(recipe) if world.tick() == tick => Input::default().with(Command::Craft { recipe, count: 1 }),
        _ => Input::default(),
    }
}

fn bars(world: &World, player: u64) -> u32 {
    let bar = world.content().find_item("bar").unwrap();
    world
        .inventory(PlayerId(player))
        .into_iter()
        .filter(|(_, stack)| stack.item == bar)
        .map(|(_, stack)| stack.count)
        .sum()
}

#[test]
fn a_drop_at_each_tick_of_a_craft_is_applied_on_one_tick_by_peers_spectator_and_replay() {
    let mut outcomes = std::collections::BTreeSet::new();
    for drop_at in 18..62 {
        let hasty = settings(|settings| settings.timeout = std::time::Duration::from_millis(300));
        let mut game = Match::new(&workshop(3), Conditions::new(0.1, 40), hasty, 110);
        let think = &mut smelt_at(20);
        game.join(&[], 0);
        game.run_until(think, |game| game.peers[2].driver.world().is_some_and(|world| world.tick() >= drop_at));
        game.peers[2].is_polled = false;
        let events = game.finish_and_check(think).events;
        let of_leaver =
            |name: &str| events.iter().filter(|e| e.what.name() == name && e.by == Some(PlayerId(2).into())).count();
        assert_eq!(of_leaver("left"), 1);
        assert_eq!(of_leaver("craft_started"), of_leaver("crafted") + of_leaver("craft_cancelled"));
        outcomes.insert((of_leaver("craft_started"), of_leaver("crafted")));
        assert!(game.live().all(|peer| peer.departures() == [(2, Departure::Lost)]) && game.live().count() == 3);
    }
    assert_eq!(outcomes.len(), 3, "before the craft, during it and after it");
}

#[test]
fn a_peer_that_quits_holds_nobody_up_and_has_its_things_when_it_comes_back() {
    let mut game = Match::new(&workshop(3), Conditions::new(0.1, 40), Settings::watching(), 400);
    let think = &mut smelt_at(20);
    game.run_to(100, think);
    game.peers[0].driver.leave();
    assert!(game.run_until(think, |game| game.peers[1].driver.confirmed_tick() >= 130) < 70);
    assert_eq!((game.peers[1].departures(), game.peers[1].seated()), (vec![(0, Departure::Quit)], vec![1, 2]));
    let back = game.join(&[0], 2);
    game.finish_and_check(think);
    assert_eq!((game.peers[back].seated(), bars(game.peers[back].world(), 0)), (vec![0, 1, 2], 1));
}

#[test]
fn a_crashed_peer_that_restarts_before_its_timeout_takes_its_seat_over() {
    let mut game = Match::new(&workshop(2), Conditions::new(0.1, 40), Settings::watching(), 300);
    let think = &mut smelt_at(20);
    game.run_to(100, think);
    game.peers[1].is_polled = false;
    let back = game.join(&[1], 0);
    game.finish_and_check(think);
    assert_eq!((game.peers[back].seated(), bars(game.peers[back].world(), 1)), (vec![0, 1], 1));
    assert_eq!(game.peers[0].departures(), []);
}

#[test]
fn whichever_links_fail_peers_that_count_each_other_in_have_one_state() {
    for seed in 0..24 {
        let mut game = Match::new(&workshop(4), Conditions::new(0.1, 50), short_timeout(), 150);
        let mut dice = Dice::new(seed, "cuts", "", 0);
        game.run_to(30, &mut idle);
        game.join(&[4], dice.below(4) as usize);
        for _ in 0..1 + dice.below(5) {
            game.run(dice.below(40), &mut idle);
            game.network.set_cut(dice.below(5) as usize, dice.below(5) as usize, true);
        }
        game.finish(&mut idle);
        for peer in game.live() {
            let mut counted_in = peer.seated().into_iter().map(|other| &game.peers[other as usize]);
            assert!(counted_in.all(|other| other.world().hash() == peer.world().hash()), "seed {seed}");
        }
    }
}

#[test]
fn a_peer_that_goes_deaf_takes_nobody_with_it() {
    let mut game = Match::new(&workshop(4), Conditions::new(0.05, 40), short_timeout(), 200);
    game.run_to(50, &mut idle);
    for from in 0..3 {
        game.network.set_cut(from, 3, true);
    }
    game.finish(&mut idle);
    assert_eq!([0, 3].map(|at| game.peers[at].seated()), [vec![0, 1, 2], vec![3]]);
}

#[test]
fn spectators_arrive_at_any_time_stall_nobody_and_outlive_their_upstream() {
    let mut game = Match::new(&foundry(2, 3), Conditions::new(0.1, 30), short_timeout(), 600);
    let think = &mut bots(2);
    let early = game.join(&[], 0);
    game.run_to(100, think);
    let stalls = game.peers[1].driver.stats().stalls;
    let late = game.join(&[], 0);
    let gone = game.join(&[], 1);
    game.run_to(180, think);
    game.peers[gone].is_polled = false;
    game.run_to(300, think);
    assert_eq!((game.peers[1].driver.stats().stalls, game.peers[late].driver.stage()), (stalls, Stage::Watching));
    assert!((270..300).contains(&game.peers[late].world().tick()));
    assert!(matches!(game.peers[late].driver.trigger("dusk"), Err(DriverError::NotPlaying)));
    game.peers[0].is_polled = false;
    game.finish_and_check(think);
    assert_eq!(game.peers[early].replay.bytes(), game.peers[1].replay.bytes());
    assert_eq!(game.peers[late].count(|notice| matches!(notice, Notice::Arrived { .. })), 1);
}

#[test]
fn a_spectator_finds_its_own_desync_and_takes_the_state_again() {
    let mut game = Match::new(&foundry(3, 2), Conditions::new(0.1, 30), short_timeout(), 300);
    let think = &mut bots(3);
    game.run_to(10, think);
    let watcher = game.join(&[], 1);
    game.peers[watcher].driver.plant_fault(90, corrupt);
    game.finish(think);
    let peer = &game.peers[watcher];
    assert_eq!(peer.count(|notice| matches!(notice, Notice::Desync(Desync { tick: 90, is_local: true, .. }))), 1);
    assert_eq!(peer.world().hash(), game.peers[0].world().hash());
}

#[test]
fn several_players_share_a_peer_and_leave_together() {
    let mut game = Match::hosted(&foundry(4, 1), Conditions::new(0.15, 50), short_timeout(), 500);
    let think = &mut bots(4);
    let couch = game.join(&[10, 11, 12], 0);
    let other = game.join(&[20, 21], 0);
    game.join(&[], 0);
    game.run_to(300, think);
    assert_eq!(game.peers[0].seated().len(), 6);
    assert!(matches!(game.peers[couch].driver.input(PlayerId(20), Input::default()), Err(DriverError::NotLocal(_))));
    game.peers[other].is_polled = false;
    let plain = game.finish_and_check(think);
    assert!([10, 11, 12].iter().all(|&player| plain.commands.iter().any(|ran| ran.0.0 == player)));
    assert_eq!(game.peers[couch].departures(), [(20, Departure::Lost), (21, Departure::Lost)]);
}

#[test]
fn a_held_button_stays_held_while_another_peer_joins() {
    let mut game = Match::new(&workshop(2), Conditions::new(0.1, 60), short_timeout(), 200);
    let think = &mut |_, _: &World| Input::default().holding(Button::Interact, true);
    game.run_to(40, think);
    game.join(&[2], 1);
    let frames = game.finish_and_check(think).frames;
    assert!(frames.iter().any(|frame| frame.tick > 40 && !frame.controls.is_empty()));
    assert!(frames[20..].iter().all(|frame| frame.inputs[..2].iter().all(|input| input.holds(Button::Interact))));
}

#[test]
fn the_first_tick_waits_for_enough_players_or_for_the_word_to_begin() {
    let mut game = Match::hosted(&workshop(1), Conditions::new(0.1, 40), settings(|own| own.wait_for = 3), 60);
    game.join(&[7], 0);
    game.run(200, &mut idle);
    assert!(game.peers.iter().all(|peer| peer.driver.stage() == Stage::Gathering && peer.world().tick() == 0));
    game.join(&[8], 1);
    assert_eq!(game.finish_and_check(&mut idle).frames[0].controls.len(), 2);

    let mut game = Match::hosted(&workshop(3), Conditions::new(0.1, 40), short_timeout(), 60);
    game.join(&[2], 0);
    game.run(200, &mut idle);
    game.peers[0].driver.begin();
    game.finish_and_check(&mut idle);
    assert_eq!(game.peers[1].world().seats().collect::<Vec<_>>(), [(0, PlayerId(0)), (2, PlayerId(2))]);
}

#[test]
fn thirty_two_players_fill_a_match_and_one_more_is_refused() {
    let mut game = Match::hosted(&workshop(1), Conditions::new(0.05, 30), short_timeout(), 150);
    game.join(&(1..16).collect::<Vec<_>>(), 0);
    game.join(&(16..32).collect::<Vec<_>>(), 0);
    game.run_until(&mut idle, |game| game.peers[0].seated().len() == 32);
    let extra = game.join(&[99], 1);
    game.finish_and_check(&mut |seat, world| {
        Input::default().walking(Angle(u16::from(seat) * 99 + world.tick() as u16 * 7).direction())
    });
    assert!(matches!(game.peers[extra].error, Some(DriverError::Refused(JoinRefusal::Full))));
}
