//! What is refused at load, and what changes no hash.

use super::*;

#[test]
fn each_mistake_is_named_at_its_line_and_all_at_once() {
    let cases = [
        ("while true do end", "there is no `while`"),
        ("if facts.n then end", "a number is no condition"),
        ("signal('dor')", "did you mean `door`?"),
        ("signal('door', 'opne')", "did you mean `open`?"),
        ("local gifts = { 'coin', 'gen' } p:give(gifts[1])", "did you mean `gem`?"),
        ("if state('door') == 'opened' then end", "did you mean `open`?"),
        ("p.give('gem')", "with a colon"),
        ("p:giev('gem')", "did you mean `give`?"),
        ("total = 1", "there are no globals"),
        ("MOST = 1", "cannot change"),
        ("table.insert(SOME, 1)", "a list from the top of a file"),
        ("local n = 1 n = 'a'", "a value keeps its type"),
        ("local t = { a = 1 }", "a table cannot have keys"),
        ("local t = {} table.insert(t, t)", "a value keeps its type"),
        ("print('a' .. 'b')", "use `emit`"),
        ("facts.n = math.random(3)", "use `random`"),
        ("facts.n = true", "write 1 or 0"),
        ("spawn('altar')", "is no template"),
        ("p:give(p.room)", "any room, which is no item"),
        ("if p == 'altar' then end", "compare its `.kind`"),
        ("wait()", "wait(seconds)"),
        ("on.start(function() end)", "goes at the top of a file"),
    ];
    let body: Vec<_> = cases.iter().map(|case| case.0).collect();
    let lua = format!("local MOST, SOME = 3, {{ 1 }} on.use('altar', function(p)\n{}\nend)", body.join("\n"));
    let (_, found) = with_lua(&LEVEL.replace("value", "valeu"), &lua);
    assert!(found[0].starts_with("l.toml:4: unknown key `valeu`"), "{found:#?}");
    for ((line, words), at) in cases.into_iter().zip(2..) {
        let is_it = |it: &String| it.starts_with(&format!("q.lua:{at}: ")) && it.contains(words);
        assert!(found.iter().any(is_it), "{line}: {found:#?}");
    }
}

#[test]
fn what_could_not_be_bounded_or_answered_is_refused() {
    let doubling: String = (0..40).map(|n| format!("function f{n}() f{0}() f{0}() end ", n + 1)).collect();
    for (lua, words) in [
        ("function f() g() end function g() f() end on.start(f)".into(), "cannot call itself"),
        ("can.use('altar', function(p) facts.n = 1 return true end)".into(), "only reads"),
        ("can.use('altar', function(p) if p.is_dead then return false end end)".into(), "must always return"),
        ("on.ues('altar', function() end)".into(), "did you mean `on.use`?"),
        ("facts.n = 1".into(), "put this in `on.start`"),
        ("on.start(function() signal(“door”) end)".into(), "a curly quote"),
        (format!("local a = {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "nested too deeply"),
        (format!("local a = {}1", "- ".repeat(100_000)), "nested too deeply"),
        (format!("local a = 1{}", " + 1".repeat(100_000)), "nested too deeply"),
        (";".repeat(200_001), "more than 200000 keywords and marks"),
        (format!("{doubling} function f40() end on.start(f0)"), "too long"),
    ] {
        let (content, found) = with_lua(LEVEL, &lua);
        assert!(content.is_none() && found.iter().any(|it| it.contains(words)), "{words}: {found:#?}");
    }
    content(&format!("on.start(function() local a = {}{}1{} end)", "(".repeat(22), "- ".repeat(60), ")".repeat(22)));
}

#[test]
fn the_checker_knows_what_scripts_set_and_signal() {
    let level = "prop = [{ id = 'gate', kind = 'door', at = [4, 0], activation = 'indirect' }]";
    let lua = "on.start(function() facts.lit = 1 seat(0).facts.wet = 1\nif facts.lid + seat(0).facts.wte > 0 then signal('gate') end end)";
    let (_, found) = with_lua(level, lua);
    assert!(found.len() == 2 && found.iter().all(|it| it.starts_with("q.lua:2: nothing sets the fact")), "{found:#?}");
    assert!(with_lua(level, "").1[0].contains("nothing signals"));
}

#[test]
fn comments_spacing_and_the_names_of_locals_change_no_hash() {
    let plain = content("on.use('altar', function(p) local n = 2 p:give('gem', n) end)").hash();
    let spaced = "\u{feff}-- Gems.\r\non.use(\"Altar\", function(who)\r\n  local count = 2.0\r\n  who:give([[GEM]], (count))\r\nend)";
    assert_eq!(content(spaced).hash(), plain);
    assert_ne!(content(&spaced.replace("2.0", "3")).hash(), plain);
}

#[test]
fn a_syntax_error_is_at_its_own_line() {
    for (line, words) in [
        ("facts.a += 1", "n = n + 1"),
        ("if facts.a != 1 then end", "`~=`"),
        ("if facts.a = 1 then end", ""),
        ("if facts.a == 1 emit('a') end", "then"),
        ("// a comment", "`--`"),
    ] {
        let (_, found) = with_lua(LEVEL, &format!("on.start(function()\nemit('a')\nlocal b = true;\n{line}\nend)"));
        assert!(found[0].starts_with("q.lua:4: ") && found[0].contains(words), "{line}: {found:?}");
    }
}

#[test]
fn a_backtick_is_an_error_outside_text_and_comments() {
    let problems = with_lua(LEVEL, "-- `fine`\non.start(function() emit('a', `b`) end)").1;
    assert_eq!(problems, ["q.lua:2: Lua writes text in \"quotes\""]);
    content("-- `fine`\non.start(function() emit('a', '`b`') end)");
}

#[test]
fn compiled_code_past_a_limit_is_refused_though_no_loader_made_it() {
    use tickwire_sim::internal::{Op, Program};

    let compiled = super::content("on.start(function() end)");
    let compiles = |handlers, steps| {
        let mut program = compiled.section::<Program>().clone();
        program.handlers[0].code = vec![Op::Nil; steps];
        program.handlers = vec![program.handlers[0].clone(); handlers];
        let mut level = Level::new("made by hand");
        level.set_section(&program);
        Rules::standard().compile(&level).is_ok()
    };
    let (handlers, steps) = (limits::HANDLERS, limits::HANDLER_CODE);
    assert!(compiles(handlers, 1) && compiles(1, steps));
    assert!(!compiles(handlers + 1, 1) && !compiles(1, steps + 1));
}
