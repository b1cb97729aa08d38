//! One peer: frames, commands, screens, replays and saved games.

use super::*;

const SHOP: &str = "
    goal = 'fact met 1'
    item = [{ id = 'coin' }, { id = 'axe', name = 'Woodsman axe', equip = 'hand', value = 2 }, { id = 'key' }]
    player.items.coin = 3
    recipe = [{ id = 'cut', time = '1s', inputs = [{ item = 'coin', count = 9 }], outputs = 'key' }]
    objective = [{ id = 'arm', text = 'Find an axe', until = [{ item = 'axe' }] }]
    entry = [{ id = 'hail', activity = 'talk' }]
    dialogue = [{ id = 'talk', nodes = [{ speaker = 'Guard', text = 'Who?', choices = [
        { text = 'Keyholder', if = [{ item = 'key' }] }, { text = 'A friend', then = [{ fact = 'met' }] }] }] }]
    prop = [
        { id = 'door', name = 'Oak door', kind = 'door', at = [1.2, 0], key = 'key' },
        { id = 'shop', kind = 'vendor', at = [0, 2], currency = 'coin', items = { axe = 1 } },
        { id = 'guard', kind = 'plain', at = [0, -2], verbs = [{ verb = 'talk', raise = ['hail'] }] },
    ]";

fn shop() -> Session {
    Session::alone(&level(SHOP), &Options::default()).unwrap()
}

#[test]
fn the_first_frame_has_everything_and_an_idle_one_only_the_prompt() {
    let mut session = shop();
    let first = run(&mut session, 20);
    let things: Vec<_> = first.appeared.iter().map(|it| [&*it.kind, &it.key, &it.name].join(" ")).collect();
    assert_eq!(things, ["player  ", "door door Oak door", "plain guard ", "vendor shop "]);
    assert_eq!((first.notices[0].kind, &*first.events[0].name), (NoticeKind::NewWorld, "joined"));
    let idle = session.advance(FRAME).unwrap().clone();
    assert_eq!(
        idle,
        Frame { tick: idle.tick, stage: Stage::Playing, players: idle.players.clone(), ..Frame::default() }
    );
    assert_eq!((idle.players[0].target, &*idle.players[0].reason), (first.appeared[1].id, "It is locked."));
}

#[test]
fn a_walk_is_drawn_evenly_at_any_frame_rate() {
    for rate in [30.0, 60.0, 75.0, 144.0] {
        let mut session = Session::alone(&level("name = 'yard'"), &Options::default()).unwrap();
        session.set_controls(0, &Controls { move_y: 1.0, ..Controls::default() }).unwrap();
        let poses: Vec<ThingPose> = (0..200).flat_map(|_| session.advance(1.0 / rate).unwrap().poses.clone()).collect();
        let speeds: Vec<f32> =
            poses[10..].windows(2).map(|it| (it[1].position.y - it[0].position.y) * rate as f32).collect();
        assert!(
            speeds.len() > 180 && speeds.iter().all(|speed| (speed / speeds[0] - 1.0).abs() < 0.01),
            "{rate}: {speeds:?}"
        );
        assert_eq!(poses[10].facing_degrees, 90.0);
    }
}

#[test]
fn a_player_trades_equips_and_talks() {
    let mut session = shop();
    let [shop, guard] = ["shop", "guard"].map(|key| session.find(key).unwrap());
    session.interact(0, "use", shop).unwrap();
    run(&mut session, 2);
    let Menu { prop, currency, entries, .. } = session.menu_of(0).unwrap().unwrap();
    assert_eq!(
        (prop, &*currency, entries[0].stock, entries[0].price, session.price_of(shop, "key")),
        (shop, "coin", 1, 2, Ok(1))
    );
    assert_eq!(session.contents(shop).unwrap()[0].name, "Woodsman axe");
    session.choose(0, 0).unwrap();
    session.perform(0, Command::Close).unwrap();
    let traded = run(&mut session, 3).events.into_iter().find(|event| event.name == "traded").unwrap();
    assert!(
        traded.fields.iter().any(|it| it.thing == shop) && traded.fields.iter().any(|it| it.text == "axe"),
        "{traded:?}"
    );

    let axe = session.inventory(0).unwrap().into_iter().find(|stack| stack.can_equip).unwrap();
    assert!(session.objectives().unwrap()[0].is_done);
    session.equip(0, axe.slot).unwrap();
    session.interact(0, &session.prompts(0, guard).unwrap()[0].verb, guard).unwrap();
    assert!(run(&mut session, 3).players[0].has_dialogue);
    assert_eq!(session.equipment(0).unwrap()[0].place, "hand");
    assert_eq!(
        Vec::from_iter(session.dialogue_of(0).unwrap().unwrap().replies.iter().map(|it| it.is_enabled)),
        [false, true]
    );
    session.choose(0, 1).unwrap();
    run(&mut session, 2);
    assert_eq!((session.fact("met"), session.has_reached_goal()), (Ok(1), Ok(true)));
    let recipe = session.recipes(0).unwrap().remove(0);
    assert_eq!(
        (recipe.seconds, recipe.inputs[0].count, recipe.is_enabled, recipe.reason.is_empty()),
        (1.0, 9, false, false)
    );
}

#[test]
fn a_bad_call_is_an_error_and_changes_nothing() {
    let [mut session, mut untouched] = [shop(), shop()];
    let own = run(&mut session, 1).players[0].actor;
    let door = session.find("door").unwrap();
    let tilted = Controls { has_facing: true, pitch_degrees: f32::INFINITY, ..Controls::default() };
    for result in [
        session.interact(0, "dance", door),
        session.interact(0, "use", own),
        session.interact(0, "use", 0),
        session.interact(1, "use", door),
        session.interact_with_slot(0, "loot", door, 70_000, 0),
        session.choose(0, 0),
        session.equip(0, 5),
        session.give(0, door, 0, 1),
        session.craft(0, "cake", 1),
        session.perform_text(0, "use dor"),
        session.perform_text(0, "move 1 0"),
        session.set_controls(0, &tilted),
        session.set_controls(0, &Controls { game: 1 << 48, ..Controls::default() }),
        session.advance(-1.0).map(drop),
        session.receive("", &[]),
    ] {
        assert_eq!(kind(result), ErrorKind::BadArgument);
    }
    assert_eq!(
        [kind(session.seek(0)), kind(session.finish_recording()), kind(session.udp_address())],
        [ErrorKind::NotNow; 3]
    );
    run(&mut session, 4);
    run(&mut untouched, 5);
    assert_eq!(session.hash(), untouched.hash());
}

#[test]
fn on_another_level_everything_has_a_new_id() {
    let mut session = shop();
    let old: Vec<ThingId> = run(&mut session, 2).appeared.iter().map(|it| it.id).collect();
    session.change_level(&level("prop = [{ id = 'door', kind = 'switch', at = [1, 0] }]"), 0).unwrap();
    let changed = run(&mut session, 5);
    assert_eq!((&changed.gone, changed.appeared.len()), (&old, 2));
    assert!(changed.appeared.iter().all(|it| !old.contains(&it.id)));
    assert!(changed.notices.iter().any(|it| it.kind == NoticeKind::NewWorld));
    assert_eq!(kind(session.interact(0, "use", old[1])), ErrorKind::StaleId);
}

#[test]
fn a_recording_verifies_plays_and_seeks_and_a_save_goes_on() {
    let (mut session, rules) = (shop(), Rules::standard());
    session.start_recording().unwrap();
    session.perform_text(0, "buy shop axe").unwrap();
    session.set_controls(0, &Controls { move_x: -1.0, ..Controls::default() }).unwrap();
    session.stop_at(100).unwrap();
    let played = run(&mut session, 110);
    let bytes = session.finish_recording().unwrap();
    assert_eq!((Ok(Session::verify(&rules, &bytes).hash), Session::last_tick_of(&bytes)), (session.hash(), Ok(100)));
    assert!(!Session::verify(&rules, b"junk").is_ok && kind(Session::replay(&rules, b"junk")) == ErrorKind::BadFile);

    let mut replay = Session::replay(&rules, &bytes).unwrap();
    let watched = run(&mut replay, 110);
    assert_eq!(
        (watched.stage, watched.poses.last().unwrap().position),
        (Stage::Finished, played.poses.last().unwrap().position)
    );
    assert!(watched.events.iter().any(|event| event.name == "traded"));
    assert_eq!(
        [kind(replay.seek(101)), kind(replay.perform(0, Command::Jump))],
        [ErrorKind::BadArgument, ErrorKind::NotNow]
    );
    assert_eq!(replay.hash(), session.hash());
    for (tick, x) in [(90, -6.0), (75, -5.0), (0, 0.0)] {
        replay.seek(tick).unwrap();
        assert_eq!(replay.advance(0.0).unwrap().poses[0].position.x, x);
    }

    let saved = session.save().unwrap();
    let load = |text: &str| Session::alone(&level(text).with_saved_game(&saved).unwrap(), &Options::default()).unwrap();
    assert_eq!(load(SHOP).inventory(0), session.inventory(0));
    let mut elsewhere = load(&SHOP.replace("'shop'", "'stall'"));
    assert!(
        run(&mut elsewhere, 1).notices.iter().any(|it| it.kind == NoticeKind::LeftBehind && it.text.contains("shop"))
    );
}

#[test]
fn a_players_target_is_never_something_that_has_gone() {
    let mut session =
        Session::alone(&level("item = [{ id = 'coin' }]\nplayer.items.coin = 1"), &Options::default()).unwrap();
    session.drop_items(0, 0, 0).unwrap();
    let pile = run(&mut session, 13).players[0].target;
    session.interact(0, "loot", pile).unwrap();
    let frame = session.advance(FRAME).unwrap();
    assert_eq!((&frame.gone[..], frame.players[0].target), (&[pile][..], 0));
}

#[test]
fn a_refusal_has_its_sentence_and_a_sign_its_words() {
    let props = "prop = [{ id = 'sign', kind = 'display', at = [1, 0], content = 'Keep out' },
        { id = 'urn', kind = 'plain', at = [0, 1], if = [{ fact = 'lit' }], reason = 'It is too dark.' }]";
    let mut session = Session::alone(&level(props), &Options::default()).unwrap();
    for words in ["use urn", "use sign"] {
        session.perform_text(0, words).unwrap();
    }
    let refused = run(&mut session, 3).events.into_iter().find(|event| event.name == "refused").unwrap();
    assert_eq!(refused.fields.last().map(|it| [&*it.name, &it.text]), Some(["reason", "It is too dark."]));
    assert_eq!(session.menu_of(0).unwrap().unwrap().text, "Keep out");
}

#[test]
fn a_trigger_is_raised_if_the_level_has_it_and_is_otherwise_an_error() {
    let script = "scripts = ['a.lua']\nscript = [{ id = 's', on = { trigger = 'bell' }, then = [{ fact = 'rung' }] }]";
    let files = [file("a.toml", script), file("a.lua", "on.trigger('horn', function() facts.blown = 1 end)")];
    let mut session = Session::alone(&Level::load(&Rules::standard(), &files).unwrap(), &Options::default()).unwrap();
    run(&mut session, 2);
    assert_eq!(kind(session.trigger("hron")), ErrorKind::BadArgument);
    session.trigger("Bell").unwrap();
    session.trigger("horn").unwrap();
    run(&mut session, 5);
    assert_eq!((session.fact("rung"), session.fact("blown")), (Ok(1), Ok(1)));
}

fn lever(name: &str) -> Level {
    level(&format!(
        "name = '{name}'\ncampaign.forget = true\nprop = [{{ id = '{name}', kind = 'switch', at = [1, 0] }}]"
    ))
}

#[test]
fn a_level_can_be_changed_on_the_frame_that_it_begins() {
    let mut session = Session::alone(&lever("a"), &Options::default()).unwrap();
    for name in ["b", "c", "d"] {
        session.change_level(&lever(name), 0).unwrap();
        assert!((0..30).any(|_| run(&mut session, 1).appeared.iter().any(|thing| thing.key == name)), "{name}");
    }
}

#[test]
fn a_level_that_begins_again_is_all_new_and_a_seek_into_another_level_names_that_ones_things() {
    let mut session = Session::alone(&lever("a"), &Options::default()).unwrap();
    session.start_recording().unwrap();
    let mut live = run(&mut session, 20);
    for name in ["a", "x"] {
        session.change_level(&lever(name), 0).unwrap();
        live = join(live, run(&mut session, 20));
    }
    session.perform_text(0, "use x").unwrap();
    let used = run(&mut session, 20).events.into_iter().find(|event| event.name == "succeeded").unwrap();
    let fields = Vec::from_iter(used.fields.iter().map(|it| format!("{}={}", it.name, it.text)));
    assert_eq!(fields, ["actor=", "command=verb", "command.verb=use", "command.target=x"]);

    let replay = session.finish_recording().unwrap();
    let open = || Session::replay(&Rules::standard(), &replay).unwrap();
    for frame in [live, run(&mut open(), 100)] {
        let worlds = frame.notices.iter().filter(|notice| notice.kind == NoticeKind::NewWorld).count();
        assert_eq!((worlds, frame.appeared.len(), frame.gone.len()), (3, 6, 4));
    }
    let mut viewer = open();
    run(&mut viewer, 1);
    viewer.seek(used.tick - 1).unwrap();
    let (x, frame) = (viewer.find("x").unwrap(), run(&mut viewer, 2));
    assert!(frame.gone.len() == 2 && frame.appeared.iter().any(|thing| thing.id == x));
    assert!(frame.events.iter().any(|event| event.name == "activated" && event.subject == x));
}

#[test]
fn a_save_from_another_level_says_so() {
    let saved_game = Session::alone(&lever("a"), &Options::default()).unwrap().save().unwrap();
    let mut session = Session::alone(&lever("b").with_saved_game(&saved_game).unwrap(), &Options::default()).unwrap();
    assert!(run(&mut session, 1).notices.iter().any(|it| it.kind == NoticeKind::SavedElsewhere && it.text == "a"));
}

#[test]
fn a_choice_is_of_the_entry_that_was_seen_though_the_list_changes_before_it_runs() {
    let text = "player.items.coin = 9\nitem = [{ id = 'coin' }, { id = 'flask' }, { id = 'herb' }]
        recipe = [{ id = 'r', inputs = [{ alternatives = ['herb', 'coin'], consumed = false }], outputs = [{ item = 'flask', chance = 0.25 }] }]
        prop = [{ id = 'shop', kind = 'vendor', at = [1, 0], currency = 'coin', items = { flask = 1, herb = 1 } }]";
    let mut session = Session::alone(&level(text), &playing(&[0, 1])).unwrap();
    [0, 1].into_iter().for_each(|player| session.perform_text(player, "use shop").unwrap());
    run(&mut session, 3);
    assert_eq!(session.menu_of(1).unwrap().unwrap().entries[0].item, "flask");
    session.choose(0, 0).unwrap();
    // A player has one command a tick, so the choice waits behind this.
    session.select(1, 0).unwrap();
    session.choose(1, 0).unwrap();
    run(&mut session, 5);
    let held = |player| Vec::from_iter(session.inventory(player).unwrap().into_iter().map(|it| (it.item, it.count)));
    assert_eq!((held(0).len(), held(1)), (2, vec![("coin".into(), 9)]));
    let Recipe { inputs, outputs, .. } = session.recipes(0).unwrap().remove(0);
    assert_eq!(
        (&inputs[0].alternatives[..], inputs[0].is_consumed, outputs[0].chance),
        (&["coin".into()][..], false, 0.25)
    );
}

#[test]
fn a_double_click_on_a_line_does_not_answer_the_next() {
    let text = "entry = [{ id = 'e', activity = 'd' }]
        script = [{ id = 's', on = { trigger = 's' }, then = [{ raise = 'e' }] }]
        dialogue = [{ id = 'd', nodes = [{ choices = [{ next = 'pay' }] }, { id = 'pay', text = 'Pay?', choices = [{}] }] }]";
    let clicks: [fn(&mut Session) -> Result<()>; 2] = [|it| it.choose(0, 0), |it| it.perform(0, Command::Confirm)];
    for click in clicks {
        let mut session = Session::alone(&level(text), &Options::default()).unwrap();
        session.set_input_delay(6).unwrap();
        session.trigger("s").unwrap();
        run(&mut session, 20);
        for _ in 0..2 {
            click(&mut session).unwrap();
            run(&mut session, 2);
        }
        run(&mut session, 20);
        assert_eq!(session.dialogue_of(0).unwrap().unwrap().text, "Pay?");
    }
}

#[test]
fn a_saved_game_that_was_not_read_is_an_error_and_one_cannot_be_changed_to() {
    assert_eq!(kind(lever("a").with_saved_game(&[])), ErrorKind::BadFile);
    let mut session = Session::alone(&lever("a"), &Options::default()).unwrap();
    let saved = lever("a").with_saved_game(&session.save().unwrap()).unwrap();
    assert_eq!(kind(session.change_level(&saved, 0)), ErrorKind::BadArgument);
}
