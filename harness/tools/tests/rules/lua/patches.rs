//! What a handler holds, and what it has made, when a patch takes that away.

use super::*;

fn begin(level: &str, lua: &str) -> Scenario {
    Scenario::of(World::with_seats(with_lua(level, lua).0.unwrap(), 0, 1))
}

/// The game after a patch, and why each record was left behind.
fn patch(game: &Scenario, level: &str, lua: &str) -> (Scenario, Vec<String>) {
    let save = SavedGame::from_bytes(&game.world.save().unwrap().to_bytes()).unwrap();
    let arrival = World::load(with_lua(level, lua).0.unwrap(), &save, [PlayerId(0)]).unwrap();
    (Scenario::of(arrival.world), arrival.left_behind.iter().map(|it| it.1.to_string()).collect())
}

#[test]
fn a_handler_that_was_put_off_and_left_behind_keeps_the_dead_enemy_that_it_is_for() {
    let level = "room = [{ id = 'hall' }, { id = 'pit' }]\nplayer.start = 'hall'\nenemy = [{ id = 'rat', speed = 0 }]";
    let lua = "on.start(function() for i = 1, 30 do spawn_enemy('rat', 'pit', 2 * i, 0).facts.worth = 1 end end)
        on.trigger('go', function() for _, rat in ipairs(enemies()) do rat:hurt(999) end end)
        on.death('rat', function(rat) for i = 1, 1000 do facts.work = i end facts.sum = facts.sum + rat.facts.worth * math.floor(rat.x + 0.5) end)
        on.death('rat', function(rat) facts.worth = facts.worth + rat.facts.worth end)";
    let without_room = (level.replace(", { id = 'pit' }", ""), lua.replace("'pit'", "'hall'"));
    for (edited, edited_lua) in [(level.into(), lua.replace("facts.work = i", "facts.toil = i")), without_room] {
        let mut game = begin(level, lua);
        game.wait(1).does("trigger go");
        for _ in 0..2 {
            let (patched, left_behind) = patch(&game, &edited, &edited_lua);
            game = patched;
            assert!(!left_behind.is_empty());
            assert_eq!(failures(&game.wait(5).events), [""; 0]);
        }
        let (mut game, left_behind) = patch(&game, level, lua);
        game.wait(20).expect("fact sum 930; fact worth 30");
        assert_eq!((failures(&game.events).len(), left_behind.len()), (0, 0));
    }
}

#[test]
fn a_handler_that_waits_with_an_item_or_a_room_is_left_behind_until_that_is_back() {
    let level = "room = [{ id = 'hall' }, { id = 'cave' }]\nplayer = { start = 'hall', items = { gem = 1 } }\nitem = [{ id = 'gem' }]";
    let lua = "on.use('bell', function(p) local home = p.room p:teleport('cave') wait(1) p:teleport(home) facts.done = 1 end)";
    let level = format!("{level}\nprop = [{{ id = 'bell', kind = 'switch', room = 'hall', at = [1, 0] }}]");
    let trade = "on.trade(function(p, item) local owed = { item } wait(1) p:give(owed[1]) facts.done = 1 end)";
    let shop = level
        .replace("'switch'", "'vendor', currency = 'coin', items = { gem = 1 }, prices = { gem = 0 }")
        .replace("[{ id = 'gem' }]", "[{ id = 'gem' }, { id = 'coin' }]");
    for (level, lua, command, lost) in [(&level, lua, "p0 use bell", "hall"), (&shop, trade, "p0 buy bell gem", "gem")]
    {
        let mut game = begin(level, lua);
        game.does(command);
        let other = level.replace(lost, "other");
        patch(&game, &format!("{other}\nrenamed = {{ {lost} = 'other' }}"), lua).0.wait(70).expect("fact done 1");
        let (mut game, left_behind) = patch(&game, &other, lua);
        assert!(left_behind.iter().any(|why| why.contains(&format!("waiting with `{lost}`"))), "{left_behind:?}");
        assert_eq!(failures(&game.wait(70).expect("fact done 0").events), [""; 0]);
        patch(&game, level, lua).0.wait(1).expect("fact done 1");
    }
}

#[test]
fn an_enemy_that_lua_made_goes_with_its_entry_and_follows_a_rename() {
    let (level, lua) = ("enemy = [{ id = 'rat' }]", "on.start(function() spawn_enemy('rat', 'world', 9, 0) end)");
    let mut game = begin(level, lua);
    game.wait(1);
    let actors = |more: &str| {
        let level = format!("{}\n{more}", level.replace("rat", "bat"));
        patch(&game, &level, &lua.replace("rat", "bat")).0.wait(1).world.actors().count()
    };
    assert_eq!([actors(""), actors("renamed = { rat = 'bat' }")], [1, 2]);
}
