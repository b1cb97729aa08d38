//! Saving a match, and coming back to a level.

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::scenario::compile;

const HUB: &str = "name = 'hub'
    player.items = { gem = 5 }
    item = [{ id = 'gem' }, { id = 'coin' }, { id = 'idol' }]
    prop = [{ id = 'bank', kind = 'container', at = [1, 0] }, { id = 'chest', kind = 'container', at = [1, 0], items = { coin = 9 } },
            { id = 'idol', kind = 'pickup', at = [1, 0], item = 'idol' }]";
const DUNGEON: &str = "name = 'dungeon'
    item = [{ id = 'idol' }]
    prop = [{ id = 'chest', kind = 'container', at = [1, 0], items = { idol = 3 } }]";

/// Has a player's own peer give a verb, for one of whatever is in the first slot.
fn give(game: &mut Match, player: u64, verb: Tag, prop: &str) {
    let player = PlayerId(player);
    let peer = game.peers.iter_mut().find(|peer| peer.players == [player]).unwrap();
    let target = peer.world().content().find_prop(prop).unwrap();
    let command = Command::Verb { verb, target, detail: Request::slot_detail(0, 1) };
    peer.driver.input(player, Input::default().with(command)).unwrap();
    peer.given.push((player, command));
}

fn go_to(game: &mut Match, level: &str) {
    let content = compile(&game.rules, level);
    game.run(60, &mut idle);
    let tick = game.peers[0].driver.confirmed_tick();
    game.peers[0].driver.change_level(content.clone(), tick).unwrap();
    let has_arrived =
        |peer: &Peer| peer.driver.stage() == Stage::Playing && peer.world().content().hash() == content.hash();
    game.run_until(&mut idle, |game| game.peers.iter().all(has_arrived));
}

fn held(world: &World, prop: &str) -> u32 {
    world.contents(world.content().find_prop(prop).unwrap()).map(|(_, stack)| stack.count).sum()
}

fn counts(world: &World, item: &str) -> [u64; 4] {
    [0, 1, 2, 3].map(|player| world.count(PlayerId(player), world.content().find_item(item).unwrap()))
}

#[test]
fn a_hub_a_dungeon_and_the_hub_again_keep_every_chest_and_item_also_under_another_host() {
    let conditions = Conditions::new(0.1, 50);
    let mut game =
        Match::new(&World::with_seats(compile(&Rules::standard(), HUB), 1, 3), conditions, Settings::watching(), 1200);
    game.run_to(20, &mut idle);
    give(&mut game, 0, verbs::DEPOSIT, "bank");
    give(&mut game, 1, verbs::DEPOSIT, "bank");
    give(&mut game, 2, verbs::LOOT, "chest");
    go_to(&mut game, DUNGEON);
    game.join(&[3], 1);
    game.run_until(&mut idle, |game| {
        game.peers.iter().all(|peer| peer.driver.world().is_some_and(|it| it.seats().count() == 4))
    });
    give(&mut game, 3, verbs::LOOT, "chest");
    go_to(&mut game, HUB);
    game.finish_and_check(&mut idle);

    let is_kept = |world: &World| {
        assert_eq!((held(world, "bank"), held(world, "chest")), (2, 8));
        assert_eq!(["gem", "coin", "idol"].map(|item| counts(world, item)), [[4, 4, 5, 0], [0, 0, 1, 0], [0, 0, 0, 1]]);
    };
    game.peers.iter().for_each(|peer| is_kept(peer.world()));

    let save = SavedGame::from_bytes(&game.peers[3].world().save().unwrap().to_bytes()).unwrap();
    let world = World::load(compile(&Rules::standard(), HUB), &save, [3, 2, 1, 0].map(PlayerId)).unwrap().world;
    let mut game = Match::new(&world, conditions, Settings::watching(), 600);
    assert_eq!(game.peers[0].players, [PlayerId(3)]);
    game.run_to(20, &mut idle);
    go_to(&mut game, DUNGEON);
    assert!(game.peers.iter().all(|peer| held(peer.world(), "chest") == 2));
    go_to(&mut game, HUB);
    game.finish_and_check(&mut idle);
    game.peers.iter().for_each(|peer| is_kept(peer.world()));
}

#[test]
fn a_save_holds_a_confirmed_tick_and_never_a_prediction() {
    let content = compile(&Rules::standard(), HUB);
    let mut game =
        Match::new(&World::with_seats(content.clone(), 1, 2), Conditions::new(0.0, 100), Settings::watching(), 300);
    game.run_to(60, &mut idle);
    give(&mut game, 1, verbs::USE, "idol");
    game.run(2, &mut idle);
    give(&mut game, 0, verbs::USE, "idol");
    let mut was_mispredicted = false;
    for _ in 0..60 {
        game.frame(&mut idle);
        let host = &game.peers[0];
        let save = host.world().save().unwrap();
        was_mispredicted |= counts(host.world(), "idol")[0] == 1;
        assert_eq!(save.played_ticks, host.driver.confirmed_tick());
        assert_eq!(counts(&World::load(content.clone(), &save, []).unwrap().world, "idol")[0], 0);
    }
    assert!(was_mispredicted && counts(game.peers[0].world(), "idol")[1] == 1);
}
