use tickwire_sim::*;

use crate::scenario::*;

fn level(scripts: &str) -> String {
    format!(
        "item = [{{ id = 'gem' }}]
         room = [{{ id = 'a', spawn = [[0, 0]] }}, {{ id = 'b' }}]
         prop = [{{ id = 's', kind = 'switch', room = 'a', at = [1, 1] }}, {{ id = 'r', kind = 'relay' }}, {{ id = 'way', kind = 'portal', room = 'a', at = [2, 0], to_room = 'b' }},
            {{ id = 'drop', kind = 'pickup', template = true, room = 'a', at = [0, 1], item = 'gem' }}]
         script = [{scripts}]"
    )
}

fn scripted(scripts: &str) -> Scenario {
    Scenario::new(&level(scripts), 2)
}

#[test]
fn a_script_runs_after_a_time_or_every_so_often_up_to_its_number_of_times() {
    let mut game = scripted(
        "{ id = 'once', on = { after = '5t' }, then = [{ signal = 's' }] }, { id = 'drip', on = { every = '4t' }, times = 3, then = [{ fact = 'n', add = 2 }] }",
    );
    game.wait(4).expect("s is off; fact n 2").wait(1).expect("s is on").wait(30).expect("s is on; fact n 6");
    assert!(game.world.records().unwrap().iter().all(|record| record.table != "timer"));
}

#[test]
fn room_entry_and_a_change_of_state_act_on_whoever_set_them_off() {
    let mut game = scripted(
        "{ id = 'x', on = { enter = 'b' }, then = [{ give = 'gem', count = 3 }] }, { id = 'y', on = { change = 's' }, then = [{ give = 'gem' }] }",
    );
    game.does("p0 use s").walk(1, 1, 0, 25).expect("p0 has gem 1; p1 has gem 3");
}

#[test]
fn conditions_test_facts_items_and_states_and_must_all_hold() {
    let tests =
        "[{ fact = 'n', at_least = 2, at_most = 2 }, { item = 'gem', not = true }, { prop = 's', is = 'open' }]";
    let mut game = scripted(&format!(
        "{{ id = 'count', on = {{ trigger = 'go' }}, then = [{{ fact = 'n', add = 1 }}] }}, {{ id = 'test', on = {{ trigger = 'try' }}, if = {tests}, then = [{{ signal = 'r' }}, {{ give = 'gem' }}] }}"
    ));
    assert_eq!(game.does("trigger go; trigger go; trigger try").activated("r"), 0);
    assert_eq!(
        game.does("p0 use s")
            .does("trigger try")
            .expect("p0 has gem 1; p1 has gem 1")
            .does("trigger try")
            .activated("r"),
        1
    );
}

#[test]
fn a_script_spawns_and_removes_props_takes_items_and_starts_and_stops_timers() {
    let mut game = scripted(
        "{ id = 'a', on = { trigger = 'a' }, then = [{ spawn = 'drop' }, { spawn = 'drop', at = [1, 0] }, { start_timer = 't', time = '5t' }] },
         { id = 'b', on = { timer = 't' }, then = [{ remove = 'drop' }, { remove = 's' }, { take = 'gem' }] }, { id = 'c', on = { trigger = 'c' }, then = [{ stop_timer = 't' }] }",
    );
    game.is_refused("p0 use drop", Refusal::NoTarget)
        .does("trigger a")
        .does("p0 use drop")
        .does("trigger c")
        .wait(9)
        .expect("p0 has gem 1; s is off");
    game.does("trigger a").wait(5).expect("p0 has gem 0; s is removed").is_refused("p0 use drop", Refusal::NoTarget);
}

#[test]
fn a_script_that_triggers_itself_shares_the_signal_budget() {
    let mut game = scripted("{ id = 'again', on = { trigger = 'go' }, then = [{ trigger = 'go' }] }");
    assert_eq!(game.does("trigger go").wait(1).seen("script_ran"), limits::SIGNALS_PER_TICK);
    assert_eq!(game.seen("limit_reached"), 2);
}

#[test]
fn a_game_hooks_the_same_points_in_rust() {
    struct Counting;
    impl System for Counting {
        fn name(&self) -> &'static str {
            "counting"
        }

        fn answers(&self, _: &Hook) -> bool {
            true
        }

        fn hook(&self, ctx: &mut Ctx<'_>, hook: &Hook) {
            let name = format!("{hook:?}").split('(').next().unwrap().to_owned();
            ctx.set_fact(&name, ctx.fact(&name) + 1);
            if matches!(hook, Hook::Trigger(_)) {
                ctx.start_timer(Tag::new("t"), 1);
            }
        }
    }
    let mut game = Scenario::with_rules(&game().system(Counting).build().unwrap(), &level(""), 1);
    game.does("p0 use s; trigger x")
        .walk(0, 1, 0, 25)
        .expect("fact entered 2; fact changed 1; fact trigger 1; fact timer 1");
}

#[test]
fn a_script_that_makes_no_sense_is_refused_with_the_cause() {
    let cases = [
        ("then = [{ count = 2 }]", "needs one of the keys signal"),
        ("then = [{ give = 'gem', signal = 'r' }]", "not both"),
        ("then = [{ spawn = 's' }]", "only a template"),
        ("then = [{ start_timer = 't' }]", "needs `time`"),
        ("if = [{ fact = 'n', is = 'open' }], then = []", "`is` needs `prop`"),
        ("then = [] }, { id = 'X', on = { after = 1 }, then = []", "two scripts have the id `x`"),
    ];
    for (keys, words) in cases {
        let found = problems(&level(&format!("{{ id = 'x', on = {{ after = 1 }}, {keys} }}")));
        assert!(found.iter().any(|problem| problem.contains(words)), "{found:?}");
    }
}

#[test]
fn the_embedded_level_uses_every_kind_and_its_script_plays_it_to_the_end() {
    let mut game = Scenario::new(tickwire_levels::files::BUILTIN_LEVEL, 2);
    let (rules, content) = (Rules::standard(), game.world.content());
    let kinds = content.props().filter_map(|prop| rules.kind_of(content, prop));
    let kinds: std::collections::BTreeSet<_> = kinds.chain(["pile"]).collect();
    assert_eq!(kinds, Rules::standard().kinds().collect());
    game.play(include_str!("../../../../examples/levels/foundry.script")).expect("fact finished 1");
}

#[test]
fn with_no_actor_a_condition_holds_if_it_does_for_any_player() {
    let cases = [
        ("item = 'gem', not = true", 1),
        ("room = 'b'", 1),
        ("condition = 'wet'", 1),
        ("condition = 'dry'", 0),
        ("ability = 'fly'", 0),
    ];
    for (test, runs) in cases {
        let arrival = "{ id = 'x', on = { enter = 'b' }, then = [{ give = 'gem' }, { inflict = 'wet' }] }";
        let mut game = scripted(&format!(
            "{arrival}, {{ id = 'y', on = {{ trigger = 't' }}, if = [{{ {test} }}], then = [{{ signal = 'r' }}] }}"
        ));
        assert_eq!(game.walk(1, 1, 0, 25).does("trigger t").activated("r"), runs, "{test}");
    }
}

#[test]
fn scripts_and_signals_draw_on_one_budget() {
    let mut game = scripted("{ id = 'again', on = { trigger = 'go' }, then = [{ signal = 'r' }, { trigger = 'go' }] }");
    game.does("trigger go");
    // Each round costs four: the trigger, the two effects and the signal.
    assert_eq!([game.seen("script_ran"), game.seen("signalled")], [limits::SIGNALS_PER_TICK / 4; 2]);
}
