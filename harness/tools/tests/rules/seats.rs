use tickwire_sim::*;

use crate::scenario::*;

#[test]
fn a_player_who_rejoins_in_another_seat_has_their_place_and_items() {
    let mut game = Scenario::new(VAULT, 2);
    game.does("p0 use pickup.die").walk(0, 1, 0, 15).does("p0 leave").does("p0 join 77").does("p5 join 0");
    game.expect("p5 has reloading_die 1; p5 has scrap 4; p5 at 1 0; p0 has reloading_die 0; p0 has scrap 4");
}

#[test]
fn a_taken_seat_a_present_player_and_an_empty_seat_are_refused() {
    let mut game = Scenario::new(VAULT, 1);
    game.does("p0 join 9").does("p1 join 0").does("p3 leave");
    game.step(&[], &[Control::Join { seat: 32, player: PlayerId(5) }]);
    assert_eq!((game.seen("control_refused"), game.world.seats().count()), (4, 1));
}

#[test]
fn a_leaver_steps_off_plates_and_stops_crafting_on_that_tick() {
    let mut game =
        Scenario::new("prop = [{ id = 'plate', kind = 'plate', at = [0, 0] }]\nrecipe = [{ id = 'nap', time = 9 }]", 1);
    game.expect("plate is on").does("p0 craft nap").does("p0 leave").expect("plate is off");
    assert_eq!(game.seen("craft_cancelled"), 1);
    assert!(game.world.records().unwrap().iter().all(|record| record.table != "timer"));
}

#[test]
fn default_all_zero_and_absent_inputs_are_the_same_and_change_nothing() {
    let content = compile(&Rules::standard(), VAULT);
    let ends = [&[][..], &[Input::default(); 2], &[Input([0; 32]); 40]].map(|inputs| {
        let mut world = World::with_seats(content.clone(), 1, 2);
        let before = world.records();
        assert!(world.step(inputs, &[]).is_empty() && world.records() == before);
        world.hash()
    });
    assert_eq!(ends, [ends[0]; 3]);
}

#[test]
fn two_worlds_interleaved_equal_each_one_alone() {
    let content = compile(&Rules::standard(), tickwire_levels::files::BUILTIN_LEVEL);
    let fresh = |seed| (World::with_seats(content.clone(), seed, 1), tickwire_tools::bots::Bot::new(seed, 0));
    let tick = |(world, bot): &mut (World, tickwire_tools::bots::Bot)| {
        (world.step(&[bot.think(world)], &[]).to_vec(), world.hash())
    };
    let (mut a, mut b) = (fresh(1), fresh(2));
    let together: (Vec<_>, Vec<_>) = (0..600).map(|_| (tick(&mut a), tick(&mut b))).unzip();
    let alone = |mut game| (0..600).map(|_| tick(&mut game)).collect::<Vec<_>>();
    assert!(together == (alone(fresh(1)), alone(fresh(2))));
}

#[test]
fn rewinding_past_the_journal_is_an_error_that_changes_nothing() {
    let mut world = World::with_seats(compile(&Rules::standard(), VAULT), 1, 1);
    world.set_history(4);
    (0..10).for_each(|_| _ = world.step(&[], &[]));
    let hash = world.hash();
    assert_eq!(world.rewind_to(5).unwrap_err().oldest, 6);
    assert!(world.rewind_to(11).is_err() && world.hash() == hash && world.rewind_to(6).is_ok());
}

#[test]
fn a_snapshot_is_refused_by_name_when_it_does_not_belong() {
    let content = compile(&Rules::standard(), VAULT);
    let bytes = World::with_seats(content.clone(), 1, 1).snapshot();
    let error = |content, bytes: &[u8]| World::restore(content, bytes).unwrap_err();
    assert_eq!(error(content.clone(), b"hello"), SnapshotError::NotASnapshot);
    assert_eq!(error(content, &bytes[..bytes.len() - 1]), SnapshotError::Damaged);
    assert!(matches!(error(compile(&Rules::standard(), "name = 'x'"), &bytes), SnapshotError::OtherLevel { .. }));
    assert!(matches!(error(compile(&game().build().unwrap(), VAULT), &bytes), SnapshotError::Version(_)));
}

#[test]
fn rejoining_is_no_way_through_a_shut_door_and_does_not_set_off_a_teleporter() {
    let mut game = super::doors::door("open = true");
    game.walk(0, 1, 0, 17).does("p0 leave").does("p1 use lock").wait(40).does("p0 join").expect("p0 at 0 0");
    let pads = "prop = [{ id = 'a', kind = 'teleporter', at = [1.03, 0], to = 'b' }, { id = 'b', kind = 'teleporter', at = [9, 0], to = 'a' }]";
    Scenario::new(pads, 1).walk(0, 1, 0, 4).wait(2).does("p0 leave").does("p0 join").wait(2).expect("p0 at 9 0");
}

/// Each step of these leaves records in several tables that must come back together.
#[test]
fn rewinding_across_each_step_of_hiding_holding_and_crafting_gives_a_plain_runs_bytes() {
    let level = "recipe = [{ id = 'r', time = '3t' }]
        prop = [{ id = 'h', kind = 'hiding_spot', at = [1, 0], enter_time = '3t' }, { id = 's', kind = 'switch', at = [1, 0], input = { hold = '3t' } }, { id = 'b', kind = 'body', at = [0, 1] }]";
    let mut world = World::with_seats(compile(&Rules::standard(), level), 1, 4);
    let [hide, hold, grab] =
        ["h", "s", "b"].map(|id| Command::verb(verbs::USE, world.content().find_prop(id).unwrap()));
    let inputs = [hide, hold, grab, Command::craft(world.content().find_recipe("r").unwrap())]
        .map(|command| Input::default().with(command));
    let mut plain = vec![world.snapshot()];
    for tick in 0..6 {
        world.step(if tick == 0 { &inputs } else { &[] }, &[]);
        plain.push(world.snapshot());
    }
    assert!(world.hiding(P0).is_some() && world.find_prop("s").unwrap().is_on() && world.grip(PlayerId(2)).is_some());
    for (tick, bytes) in plain.iter().enumerate().rev() {
        assert!(world.rewind_to(tick as Tick).is_ok() && world.snapshot() == *bytes, "tick {tick}");
    }
}

#[test]
fn a_leavers_hold_is_cancelled_on_that_tick_and_does_not_finish_when_they_rejoin() {
    let mut game = Scenario::new("prop = [{ id = 's', kind = 'switch', at = [1, 0], input = { hold = '9t' } }]", 1);
    assert_eq!(game.does("p0 use s").does("p0 leave").seen("hold_cancelled"), 1);
    game.does("p0 join").wait(20).expect("s is off");
}
