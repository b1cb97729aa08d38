//! What a script's words mean when a game has its own of the same names, and the game's own held controls.

use serde::{Deserialize, Serialize};
use tickwire_harness::bots::Bot;
use tickwire_harness::files::Source;
use tickwire_harness::script::Script;
use tickwire_harness::soak::Soak;
use tickwire_levels::internal::ScriptWriter;
use tickwire_sim::*;

use crate::scenario::{compile, game};

const LEVEL: &str = "item = [{ id = 'gem', equip = 'hand' }]
recipe = [{ id = 'polish', inputs = [{ item = 'gem' }], outputs = [{ item = 'gem' }] }]
prop = [
    { id = 'rock', kind = 'switch', at = [1, 0] },
    { id = 'dummy', kind = 'plain', at = [0, 1], verbs = ['attack', 'press', 'controls'] },
]";

/// Each built-in word, with what may follow it.
const BUILT_IN: [&str; 30] = [
    "move 1 0",
    "face 90",
    "crouch",
    "stand",
    "press",
    "release",
    "peek",
    "unpeek",
    "controls 1 2 3 4 5 6",
    "craft polish",
    "cancel",
    "attack enemy",
    "equip gem",
    "unequip hand",
    "reload",
    "drop gem",
    "give p0 gem",
    "move_slot 0 1",
    "select 1",
    "choose",
    "close",
    "traverse",
    "grab",
    "rotate 90",
    "let_go",
    "throw",
    "join",
    "leave",
    "use rock",
    "open rock",
];

const fn first_word(line: &str) -> &str {
    let mut end = 0;
    while end < line.len() && line.as_bytes()[end] != b' ' {
        end += 1;
    }
    line.split_at(end).0
}

/// A game's own command, named for one of the built-in words.
#[derive(Serialize, Deserialize)]
struct Own<const WORD: usize> {
    is_loud: bool,
}

impl<const WORD: usize> GameCommand for Own<WORD> {
    const NAME: &str = first_word(BUILT_IN[WORD]);

    fn gate(&self, _: &View, _: ActorId) -> Result<(), Refusal> {
        Ok(())
    }

    fn act(&self, ctx: &mut Ctx<'_>, _: ActorId) {
        ctx.set_fact(Self::NAME, 1);
    }
}

/// A game with a command of every built-in word's name.
fn with_own_commands() -> RulesBuilder {
    macro_rules! adding {
        ($($word:literal)*) => { game()$(.command::<Own<$word>>())* };
    }
    adding!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29)
}

fn adding_own_verbs(rules: RulesBuilder) -> Rules {
    BUILT_IN.into_iter().fold(rules, |rules, line| rules.verb(first_word(line), KindDecides)).build().unwrap()
}

fn parse(rules: &Rules, text: &str) -> (World, Result<Script, String>) {
    let world = World::with_seats(compile(rules, LEVEL), 0, 1);
    let script = Script::parse(Source::new("s", text), rules, world.content(), 1);
    (world, script.map_err(|problems| problems[0].message.clone()))
}

/// The input and the control commands that one line gives.
#[track_caller]
fn meaning(rules: &Rules, words: &str) -> (Input, Vec<Control>) {
    let (world, script) = parse(rules, &format!("1 p0 {words}"));
    let (inputs, controls) = script.unwrap().next(&world);
    (inputs.first().copied().unwrap_or_default(), controls)
}

#[track_caller]
fn command(rules: &Rules, words: &str) -> Option<Command> {
    meaning(rules, words).0.command().map(Result::unwrap)
}

fn verb(name: &str, target: &str) -> Option<Command> {
    Some(Command::verb(Tag::new(name), compile(&Rules::standard(), LEVEL).find_prop(target).unwrap()))
}

#[test]
fn a_games_own_command_wins_over_every_built_in_word() {
    let rules = with_own_commands().build().unwrap();
    for word in BUILT_IN.map(first_word) {
        let given = command(&rules, &format!("{word} true"));
        assert!(matches!(given, Some(Command::Game { name, .. }) if name == Tag::new(word)), "{word}: {given:?}");
    }
}

#[test]
fn a_games_own_verb_wins_over_every_built_in_word_and_can_be_told_from_its_command() {
    let verbs_only = adding_own_verbs(game());
    let both = adding_own_verbs(with_own_commands());
    for word in BUILT_IN.map(first_word) {
        assert_eq!(command(&verbs_only, &format!("{word} rock")), verb(word, "rock"), "{word}");
        assert_eq!(command(&both, &format!("verb:{word} rock")), verb(word, "rock"), "{word}");
    }
}

#[test]
fn a_levels_own_verb_wins_on_the_prop_that_has_it() {
    let rules = Rules::standard();
    for word in ["attack", "press", "controls"] {
        assert_eq!(command(&rules, &format!("{word} dummy")), verb(word, "dummy"));
    }
    for words in ["attack rock", "builtin:attack dummy"] {
        assert!(matches!(command(&rules, words), Some(Command::Attack { .. })), "{words}");
    }
}

#[test]
fn a_built_in_line_keeps_its_meaning_with_its_prefix_or_when_it_cannot_be_the_games() {
    let stock = Rules::standard();
    for rules in [with_own_commands().build().unwrap(), adding_own_verbs(game()), stock.clone()] {
        for line in BUILT_IN {
            assert_eq!(meaning(&rules, &format!("builtin:{line}")), meaning(&stock, line), "{line}");
            assert_eq!(meaning(&rules, line), meaning(&stock, line), "{line}");
        }
    }
}

#[test]
fn a_line_that_is_not_the_games_command_of_that_name_is_warned_of_or_refused_for_its_fields() {
    let rules = with_own_commands().build().unwrap();
    assert!(parse(&rules, "1 p0 throw").1.unwrap().warnings()[0].message.contains("write `builtin:throw`"));
    assert!(parse(&rules, "1 p0 builtin:throw").1.unwrap().warnings().is_empty());
    for line in ["1 p0 throw ture", "1 p0 craft ture"] {
        assert!(parse(&rules, line).1.unwrap_err().starts_with("in `"), "{line}");
    }
}

#[test]
fn a_controls_line_holds_six_bytes_until_the_next() {
    let text = "1 p0 controls 1 2 3 4 5 255\n1 p0 use rock\n2 p0 move 1 0\n3 p0 controls 0 0 0 0 0 0";
    let (mut world, script) = parse(&Rules::standard(), text);
    let mut script = script.unwrap();
    for wanted in [[1, 2, 3, 4, 5, 255], [1, 2, 3, 4, 5, 255], [0; 6]] {
        let (inputs, _) = script.next(&world);
        assert_eq!(inputs[0].game_controls(), wanted);
        world.step(&inputs, &[]);
    }
    for (text, cause) in [
        ("1 p0 controls 1 2 3", "ends too early"),
        ("1 p0 controls 1 2 3 4 5 256", "from 0 to 255, but found `256`"),
        ("1 p0 controls 1 2 3 4 5 6 7", "one word too many"),
        ("1 p0 controls 1 2 3 4 5 6\n1 p0 controls 1 2 3 4 5 6", "two `controls` lines"),
        ("1 p0 builtin:trow", "did you mean `throw`?"),
    ] {
        let problem = parse(&Rules::standard(), text).1.unwrap_err();
        assert!(problem.contains(cause), "{text}: {problem}");
    }
}

#[test]
fn bots_vary_each_of_a_games_own_control_bytes_and_hold_none_under_the_stock_rules() {
    let held = |rules: Rules| {
        let mut world = World::with_seats(compile(&rules, LEVEL), 0, 1);
        let mut bot = Bot::new(0, 0);
        Vec::from_iter((0..3000).map(|_| {
            let input = bot.think(&world);
            world.step(&[input], &[]);
            input.game_controls()
        }))
    };
    assert!(held(Rules::standard()).iter().all(|bytes| *bytes == [0; 6]));
    let mut own = held(game().build().unwrap());
    own.dedup();
    assert!(own.len() < 100 && own[1..].contains(&[0; 6]), "{own:?}");
    for at in 0..6 {
        assert!(std::collections::BTreeSet::from_iter(own.iter().map(|bytes| bytes[at])).len() > 8, "{own:?}");
    }
}

#[test]
fn what_is_written_down_plays_back_as_the_same_inputs_whatever_words_the_game_has_taken() {
    let stock = Rules::standard();
    for rules in [stock.clone(), adding_own_verbs(game()), adding_own_verbs(with_own_commands())] {
        let start = World::with_seats(compile(&rules, LEVEL), 0, 1);
        let rock = start.content().find_prop("rock").unwrap();
        let mut wanted = Vec::new();
        for line in BUILT_IN.into_iter().filter(|line| !["attack enemy", "leave", "join"].contains(line)) {
            wanted.push(meaning(&stock, line).0);
        }
        let verbs = rules.verbs().map(|verb| Command::verb(Tag::new(verb), rock));
        let fields = Value::List(vec![Value::Bool(true)]);
        let own = rules.commands().map(|name| rules.read_command(start.content(), name, &fields).unwrap());
        let attacks =
            ["rock", "dummy"].map(|id| Command::Attack { target: start.content().find_prop(id).unwrap().into() });
        wanted.extend(verbs.chain(own).chain(attacks).map(|command| Input::default().with(command)));

        let mut world = start.clone();
        let mut writer = ScriptWriter::exact();
        let mut given = Vec::new();
        for input in &wanted {
            let written = writer.input(&world, 0, input);
            assert_eq!(
                (written.command(), written.movement(), written.game_controls(), written.holds(Button::Crouch)),
                (input.command(), input.movement(), input.game_controls(), input.holds(Button::Crouch))
            );
            world.step(&[written], &[]);
            given.push((vec![written], Vec::new()));
        }
        for control in [Control::Leave { seat: 0 }, Control::Join { seat: 0, player: PlayerId(9) }] {
            writer.control(&world, control);
            world.step(&[], &[control]);
            given.push((Vec::new(), vec![control]));
        }

        let (mut again, script) = parse(&rules, &writer.lines.join("\n"));
        let mut script = script.unwrap();
        assert!(script.warnings().is_empty(), "{}", script.warnings());
        for (inputs, controls) in given {
            assert_eq!(script.next(&again), (inputs.clone(), controls.clone()));
            again.step(&inputs, &controls);
        }
    }
}

#[test]
fn soak_shrinks_a_script_that_needs_a_built_in_word_and_the_games_own_of_that_name() {
    let rules = with_own_commands().build().unwrap();
    let check = |world: &World| {
        let has_walked = world.actors().any(|(_, actor)| actor.position.length() > Fx::int(3));
        if has_walked && world.fact("move") == 1 { Err("both".into()) } else { Ok(()) }
    };
    let soak = Soak::new(&rules, compile(&rules, LEVEL)).with_check(check).with_bots(1).with_ticks(2000);
    let lines = soak.run(0, 1).unwrap().finding.unwrap().lines;
    let mut words: Vec<&str> = lines.iter().map(|line| line.split(' ').nth(2).unwrap()).collect();
    words.sort_unstable();
    assert_eq!(words, ["builtin:move", "move"], "{lines:?}");
}
