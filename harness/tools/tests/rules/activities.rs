use serde::{Deserialize, Serialize};
use tickwire_sim::activities::{ActivityHandler, Answer, AudienceStep, Running};
use tickwire_sim::*;

use crate::scenario::*;

/// An activity that counts what is done to it, in facts.
struct Probe;

#[derive(Serialize, Deserialize)]
struct ProbeDef {
    id: Id,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Probing;

impl Table for Probing {
    const NAME: &str = "probing";
    type Key = ActorId;
}

fn bump(ctx: &mut Ctx<'_>, fact: &str) {
    ctx.set_fact(fact, ctx.fact(fact) + 1);
}

impl Activity for Probe {
    const NAME: &str = "probe";
    type Def = ProbeDef;
    type State = Probing;

    fn id(def: &ProbeDef) -> &Id {
        &def.id
    }

    fn initialise(&self, _: &View, _: ActorId, def: &ProbeDef) -> Result<Probing, Refusal> {
        Refusal::Denied.unless(&*def.id != "faulty").map(|()| Probing)
    }

    fn tick(&self, ctx: &mut Ctx<'_>, _: ActorId, _: &ProbeDef, _: &mut Probing) -> Flow {
        bump(ctx, "ticks");
        Flow::Continue
    }

    fn tear_down(&self, ctx: &mut Ctx<'_>, _: ActorId, _: &ProbeDef, _: Probing, forced: bool) {
        bump(ctx, if forced { "forced" } else { "graceful" });
    }
}

/// Answers the word `shout`, and lifts the running activity above all others on `lift`.
struct Heckler;

impl ActivityHandler for Heckler {
    fn handle(&self, ctx: &mut Ctx<'_>, event: &ActivityEvent, current: Option<&Running>) -> Answer {
        let (mut answer, holds) = (Answer::default(), |word| event.triggers().any(|trigger| trigger == Tag::new(word)));
        if holds("shout") {
            (answer.end, answer.start) = (true, Some(Tag::new("low")));
            answer.append = Some(ActivityEvent::new(event.actor, [Tag::new("lift")], None));
        }
        if let Some(mut running) = current.copied().filter(|_| holds("lift")) {
            running.priority = 99;
            ctx.set(event.actor, running);
        }
        answer
    }
}

fn stage() -> Scenario {
    let verb = |words: &str| {
        format!("{{ verb = '{}', raise = {:?} }},", words.replace(' ', "_"), words.split(' ').collect::<Vec<_>>())
    };
    let verbs = ["low", "also", "high", "faulty", "stop", "shout", "gated low", "low high also"].map(verb).concat();
    let level = format!(
        "player.health = 1
         prop = [{{ id = 'p', kind = 'plain', at = [1, 0], verbs = [{verbs}] }}]
         recipe = [{{ id = 'nap', time = '5t' }}]
         probe = [{{ id = 'a' }}, {{ id = 'b' }}, {{ id = 'c' }}, {{ id = 'faulty' }}]
         entry = [{{ id = 'low', activity = 'a', follow_ups = ['after'] }}, {{ id = 'also', activity = 'b', facts = {{ met = 1 }} }},
            {{ id = 'high', activity = 'c', priority = 5 }}, {{ id = 'faulty', activity = 'faulty', priority = 9, facts = {{ met = 7 }} }},
            {{ id = 'gated', activity = 'c', priority = 7, if = [{{ fact = 'met' }}] }}, {{ id = 'after', activity = 'b', facts = {{ followed = 1 }} }}]"
    );
    Scenario::with_rules(&game().activity(Probe).activity_handler(Heckler).build().unwrap(), &level, 2)
}

#[test]
fn an_activity_ticks_and_is_replaced_only_by_an_equal_or_higher_priority_which_fires_no_follow_ups() {
    let mut game = stage();
    game.does("p0 low p")
        .wait(2)
        .expect("p0 doing a; p1 doing nothing; fact ticks 3")
        .does("p0 also p")
        .expect("p0 doing b; fact met 1");
    game.does("p0 high p").does("p0 low p").expect("p0 doing c; fact forced 2; fact graceful 0; fact followed 0");
}

#[test]
fn if_initialising_fails_the_running_activity_stays() {
    stage().does("p0 low p").does("p0 faulty p").expect("p0 doing a; fact forced 0; fact met 0");
}

#[test]
fn among_an_events_start_triggers_the_highest_whose_criteria_hold_wins() {
    assert_eq!(stage().does("p0 low_high_also p").expect("p0 doing c").seen("activity_started"), 1);
    stage().does("p0 gated_low p").expect("p0 doing a").does("p0 also p").does("p0 gated_low p").expect("p0 doing c");
}

#[test]
fn a_stop_ends_it_gracefully_and_fires_its_follow_ups_with_its_context() {
    let mut game = stage();
    game.does("p0 low p").does("p0 stop p").expect("p0 doing b; fact graceful 1; fact followed 1");
    assert_eq!(game.world.activity(P0).unwrap().context, Some(game.prop("p").id()));
}

#[test]
fn death_and_leaving_force_the_end_once_and_fire_no_follow_ups() {
    let mut game = stage();
    game.does("p0 low p; p1 low p").does("p1 attack p0").expect("fact forced 1").does("p1 leave; p0 leave");
    game.wait(2).expect("fact forced 2; fact graceful 0; fact followed 0");
}

#[test]
fn a_handler_can_end_start_and_append_at_once_and_alter_what_is_running() {
    let mut game = stage();
    game.does("p0 high p")
        .does("p0 shout p")
        .expect("p0 doing a; fact graceful 1")
        .does("p0 high p")
        .expect("p0 doing a");
}

#[test]
fn a_timed_craft_is_not_an_activity() {
    assert_eq!(stage().does("p0 craft nap").does("p0 low p").wait(4).expect("p0 doing a").seen("crafted"), 1);
}

const INN: &str = "item = [{ id = 'ale' }]
    prop = [{ id = 'host', kind = 'plain', at = [1, 0], verbs = [{ verb = 'talk', raise = 'chat' }] }, { id = 's', kind = 'switch', at = [0, 1] }]
    entry = [{ id = 'chat', activity = 'chat', follow_ups = 'film' }, { id = 'film', activity = 'film' }]
    cinematic = [{ id = 'film', time = '10t', cues = [{ cue = 'end', at = '10t' }, { cue = 'open' }, { cue = 'lights', at = '4t', then = [{ signal = 's' }] }] }]
    [[dialogue]]
    id = 'chat'
    nodes = [{ text = 'Well?', choices = [{ text = 'Another.', if = [{ item = 'ale' }] }, { text = 'Ale.', next = 'pour' }] },
        { id = 'pour', text = 'Here.', then = [{ give = 'ale' }] }]";

#[test]
fn a_dialogue_has_choices_and_blocks_walking_and_using() {
    let mut game = Scenario::new(INN, 1);
    game.does("p0 talk host").walk(0, 1, 0, 5).expect("p0 at 0 0").is_refused("p0 use s", Refusal::Busy);
    assert_eq!(
        game.world.dialogue(P0).map(|line| (&*line.node.text, line.enabled)),
        Some(("Well?", vec![false, true]))
    );
    game.is_refused("p0 choose 0", Refusal::Disabled)
        .is_refused("p0 choose 2", Refusal::Empty)
        .does("p0 choose 1")
        .wait(3);
    game.expect("p0 has ale 1").does("p0 choose").expect("p0 doing film");
    Scenario::new(&INN.replace("nodes =", "free = true\nnodes ="), 1)
        .does("p0 talk host")
        .does("p0 use s")
        .walk(0, 1, 0, 15)
        .expect("p0 at 1 0");
}

#[test]
fn a_cinematic_fires_each_cue_once_at_its_time_and_ends() {
    let mut game = Scenario::new(INN, 1);
    game.does("p0 talk host").does("p0 choose").does("p0 choose").wait(3).expect("s is off").wait(2).expect("s is on");
    assert_eq!(game.world.cinematic_progress(P0), Some(fx("0.5")));
    game.wait(4).expect("p0 doing film").wait(1).expect("p0 doing nothing");
    assert_eq!(
        game.events.iter().filter(|event| event.what.name() == "cue").map(|event| event.tick).collect::<Vec<_>>(),
        [3, 7, 13]
    );
}

#[test]
fn an_audience_has_enter_tick_and_leave_and_runs_beside_an_activity() {
    struct Watching;
    impl System for Watching {
        fn name(&self) -> &'static str {
            "watching"
        }

        fn audience(&self, ctx: &mut Ctx<'_>, _: Tag, _: ActorId, step: AudienceStep) {
            bump(ctx, &format!("{step:?}"));
        }
    }
    let audience = "audience = [{ id = 'merry', if = [{ item = 'ale' }], on_enter = [{ fact = 'in', add = 1 }], on_tick = [{ damage = 1 }], on_leave = [{ fact = 'in', add = -1 }] }]";
    let mut game = Scenario::with_rules(&game().system(Watching).build().unwrap(), &format!("{audience}\n{INN}"), 2);
    game.does("p0 talk host").does("p0 choose").wait(3).expect("p0 doing chat; fact in 1; p0 health 97; p1 health 100");
    assert!(game.world.audience("merry").eq([P0]));
    game.does("p0 leave").expect("fact in 0; fact enter 1; fact tick 3; fact leave 1");
}

#[test]
fn a_slip_in_an_entry_or_a_dialogue_names_the_nearest() {
    for (right, wrong, words) in [
        ("raise = 'chat'", "raise = 'cat'", "did you mean `chat`?"),
        ("next = 'pour'", "next = 'poor'", "did you mean `pour`?"),
        ("activity = 'film'", "activity = 'x'", "the id `x`"),
    ] {
        assert!(problems(&INN.replace(right, wrong))[0].contains(words));
    }
}

#[test]
fn nothing_more_of_an_activity_runs_once_it_has_killed_its_player() {
    let fatal = INN.replace("text = 'Ale.',", "text = 'Ale.', then = [{ damage = 999 }],");
    Scenario::new(&fatal, 1).does("p0 talk host").does("p0 choose").expect("p0 health 0; p0 has ale 0");
    let fatal = INN.replace("{ cue = 'open' }", "{ cue = 'open', at = '4t', then = [{ damage = 999 }] }");
    Scenario::new(&fatal, 1)
        .does("p0 talk host")
        .does("p0 choose")
        .does("p0 choose")
        .wait(9)
        .expect("p0 health 0; s is off");
}

#[test]
fn a_tie_goes_to_the_first_trigger_and_an_entry_can_have_effects_that_end_an_audience() {
    let level = "prop = [{ id = 'p', kind = 'plain', at = [1, 0], verbs = [{ verb = 'use', raise = ['z', 'a'] }] }]
        entry = [{ id = 'a', then = [{ fact = 'won', set = 1 }] }, { id = 'z', then = [{ fact = 'won', set = 2 }] }]
        audience = [{ id = 'waiting', if = [{ fact = 'won', not = true }], on_leave = [{ fact = 'left' }] }]";
    Scenario::new(level, 1).wait(1).does("p0 use p").expect("fact won 2; fact left 0").wait(1).expect("fact left 1");
}

#[test]
fn an_entry_that_follows_itself_shares_the_signal_budget_and_carries_on_next_tick() {
    let level = "prop = [{ id = 'p', kind = 'plain', at = [1, 0], verbs = [{ verb = 'use', raise = 'again' }] }]
        entry = [{ id = 'again', then = [{ fact = 'n', add = 1 }], follow_ups = 'again' }]";
    let mut game = Scenario::new(level, 1);
    game.does("p0 use p").expect("fact n 4096").wait(1).expect("fact n 8192");
    assert_eq!(game.seen("limit_reached"), 2);
}

#[test]
fn a_handler_that_always_appends_cannot_hang_a_tick() {
    struct Echo;
    impl ActivityHandler for Echo {
        fn handle(&self, ctx: &mut Ctx<'_>, event: &ActivityEvent, _: Option<&Running>) -> Answer {
            bump(ctx, "heard");
            let mut answer = Answer::default();
            answer.append = Some(*event);
            answer
        }
    }
    let level = "prop = [{ id = 'p', kind = 'plain', at = [1, 0], verbs = [{ verb = 'use', raise = 'hello' }] }]";
    let mut game = Scenario::with_rules(&game().activity_handler(Echo).build().unwrap(), level, 1);
    game.does("p0 use p").expect("fact heard 4096").wait(1).expect("fact heard 8192");
}

#[test]
fn an_activity_of_one_type_replaces_one_of_another() {
    let script = "script = [{ id = 'x', on = { trigger = 'x' }, then = [{ raise = 'film' }] }]";
    let mut game = Scenario::new(&format!("{script}\n{INN}"), 1);
    game.does("p0 talk host")
        .does("trigger x")
        .expect("p0 doing film")
        .is_refused("p0 choose 1", Refusal::NotSupported);
    assert!(game.world.dialogue(P0).is_none());
    game.wait(10).expect("p0 doing nothing");
}

#[test]
fn an_activity_can_block_movement_or_interaction_alone() {
    struct Stance;
    impl Activity for Stance {
        const NAME: &str = "stance";
        type Def = ProbeDef;
        type State = Probing;
        fn id(def: &ProbeDef) -> &Id {
            &def.id
        }
        fn blocks(def: &ProbeDef) -> Blocks {
            if &*def.id == "rooted" { Blocks::MOVEMENT } else { Blocks::INTERACTION }
        }
        fn initialise(&self, _: &View, _: ActorId, _: &ProbeDef) -> Result<Probing, Refusal> {
            Ok(Probing)
        }
        fn tick(&self, _: &mut Ctx<'_>, _: ActorId, _: &ProbeDef, _: &mut Probing) -> Flow {
            Flow::Continue
        }
    }
    for (id, using, place) in [("rooted", Ok(()), "p0 at 0 0"), ("bound", Err(Refusal::Busy), "p0 at 1 0")] {
        let level = format!(
            "stance = [{{ id = '{id}' }}]\nentry = [{{ id = 'e', activity = '{id}' }}]
            prop = [{{ id = 'p', kind = 'plain', at = [1, 0], verbs = [{{ verb = 'use', raise = 'e' }}, 'talk'] }}]"
        );
        let mut game = Scenario::with_rules(&game().activity(Stance).build().unwrap(), &level, 1);
        assert_eq!(game.does("p0 use p").walk(0, 1, 0, 15).expect(place).act("p0 talk p"), using);
    }
}

#[test]
fn a_reply_answers_only_its_own_line_and_an_authority_judges_it_as_a_choice() {
    struct Silence;
    impl Authority for Silence {
        fn judge(&self, _: &View, _: ActorId, command: &Command) -> Verdict {
            if *command == (Command::Choose { index: Some(1) }) { Verdict::Denied } else { Verdict::Unavailable }
        }
    }
    let level = "entry = [{ id = 'one', activity = 'a' }, { id = 'two', activity = 'b' }]
        script = [{ id = 'x', on = { trigger = 'x' }, then = [{ raise = 'one' }] }, { id = 'y', on = { trigger = 'y' }, then = [{ raise = 'two' }] }]
        dialogue = [{ id = 'a', nodes = [{ choices = [{ next = 'pay' }, {}] }, { id = 'pay', choices = [{ then = [{ fact = 'paid' }] }] }] },
            { id = 'b', nodes = [{ choices = [{ then = [{ fact = 'paid' }] }] }] }]";
    let mut game = Scenario::with_rules(&game().authority(Silence).build().unwrap(), level, 1);
    let line = game.does("trigger x").world.dialogue(P0).unwrap();
    let [first, second] = [0, 1].map(|index| line.reply(Some(index)));
    let give = |game: &mut Scenario, command| {
        game.step(&[Input::default().with(command)], &[]);
        game.world.events().iter().find_map(|event| match event.what {
            Happening::Refused { refusal, .. } => Some(refusal),
            _ => None,
        })
    };
    let refusals = [second, first, first].map(|command| give(&mut game, command));
    assert_eq!(refusals, [Some(Refusal::Denied), None, Some(Refusal::NoTarget)]);
    assert_eq!(give(game.does("trigger y"), first), Some(Refusal::NoTarget));
    game.expect("fact paid 0");
}
