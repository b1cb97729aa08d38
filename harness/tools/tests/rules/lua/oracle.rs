//! Random programs on whole numbers, against Lua 5.4 itself. Each runs with a rewind and a restore on every tick.

use std::process::{Command as Process, Stdio};

use super::*;

struct Writer {
    dice: Dice,
    /// The names of the numbers in scope. There is always a list, `t`.
    numbers: Vec<String>,
    functions: u32,
    names: u32,
}

impl Writer {
    fn pick<'a>(&mut self, among: &[&'a str]) -> &'a str {
        among[self.dice.below(among.len() as u32) as usize]
    }

    fn variable(&mut self) -> String {
        self.numbers[self.dice.below(self.numbers.len() as u32) as usize].clone()
    }

    /// It stays within a few million.
    fn number(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else {
            return if self.dice.below(3) == 0 {
                (self.dice.below(41) as i32 - 20).to_string()
            } else {
                self.variable()
            };
        };
        let (a, b) = (self.number(inner), self.number(inner));
        match self.dice.below(11) {
            0 | 1 => format!("{a} {} {b}", self.pick(&["+", "-"])),
            2 => format!("({a}) % 97 * (({b}) % -89)"),
            3 => format!("({a}) {} (({b}) % 7 * 2 - 7)", self.pick(&["//", "%"])),
            4 => format!("- {a}"),
            5 => format!("math.{}({a}, math.abs({b}))", self.pick(&["min", "max"])),
            6 => format!("({} and {a} or {b})", self.condition(inner)),
            7 => format!("t[({a}) % 2 + 1] + #t"),
            8 if self.functions > 0 => format!("f{}({a}, {b}, t)", self.dice.below(self.functions)),
            _ => a,
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match (depth.checked_sub(1), self.dice.below(4)) {
            (Some(inner), 0) => format!("not ({})", self.condition(inner)),
            (Some(inner), 1) => {
                format!("({} {} {})", self.condition(inner), self.pick(&["and", "or"]), self.condition(inner))
            }
            _ => format!(
                "{} {} {}",
                self.number(depth / 2),
                self.pick(&["<", "<=", ">", ">=", "==", "~="]),
                self.number(0)
            ),
        }
    }

    fn block(&mut self, depth: u32, more: &[&str], last: &str) -> String {
        let scope = self.numbers.len();
        self.numbers.extend(more.iter().map(|name| name.to_string()));
        let statements: Vec<String> = (0..1 + self.dice.below(3)).map(|_| self.statement(depth, last)).collect();
        self.numbers.truncate(scope);
        statements.join("\n")
    }

    /// `last` is a statement that may end a block here.
    fn statement(&mut self, depth: u32, last: &str) -> String {
        self.names += 1;
        let (name, inner, value) = (format!("v{}", self.names % 5), depth.saturating_sub(1), self.number(2));
        match self.dice.below(if depth == 0 { 7 } else { 11 }) {
            0 => {
                self.numbers.push(name.clone());
                format!("local {name} = ({value}) % 1000")
            }
            1 => format!("{} = ({value}) % 1000", self.variable()),
            2 => "a, facts.n = facts.n, a % 1000".into(),
            3 => format!("t[{}] = ({value}) % 1000", self.pick(&["1", "2", "#t"])),
            4 => format!("if #t < 4 then table.insert(t, ({value}) % 1000) else b = table.remove(t, 2) end"),
            5 => format!("if {} then {last} end", self.condition(1)),
            6 => format!("emit('n', {value}) if random(4) == 1 then wait(0) end"),
            7 | 8 => {
                let [a, b, c] = [(); 3].map(|()| self.block(inner, &[], last));
                format!("if {} then\n{a}\nelseif {} then\n{b}\nelse\n{c}\nend", self.condition(2), self.condition(1))
            }
            9 => format!(
                "for {name} = {} do\n{}\nend",
                self.pick(&["1, 2", "3, 1, -2", "2, 1", "b % 2, 1"]),
                self.block(inner, &[&name], "break")
            ),
            _ => format!("for i, x in ipairs({{ a, b }}) do\n{}\nend", self.block(inner, &["i", "x"], "break")),
        }
    }
}

fn program(seed: u64) -> String {
    let numbers = ["a", "b", "facts.n"].map(String::from).into();
    let mut writer = Writer { dice: Dice::new(seed, "lua", "program", 0), numbers, functions: 0, names: 0 };
    let mut text = String::new();
    for number in 0..2 {
        let body = writer.block(1, &[], "return b % 1000");
        text += &format!("local function f{number}(a, b, t)\n{body}\nreturn (a - b) % 1000\nend\n");
        writer.functions += 1;
    }
    let body = writer.block(2, &[], "emit('n', a)");
    text + &format!(
        "on.trigger('go', function() local a, b, t = 3, -8, {{ 5, 6 }}\n{body}\nemit('n', a, b, facts.n, #t, t[1]) facts.over = 1 end)"
    )
}

/// The numbers that a program emits.
fn run(lua: &str) -> Vec<String> {
    let mut game = play(lua, 1);
    game.step(&[], &[Control::Trigger { name: Tag::new("go") }]);
    let mut events = game.world.events().to_vec();
    while game.world.fact("over") == 0 {
        assert_eq!(failures(&events), [""; 0], "{lua}");
        events.extend_from_slice(game.wait(1).world.events());
    }
    let emitted = events
        .iter()
        .filter_map(|it| if let Happening::Emitted { values, .. } = &it.what { Some(values) } else { None });
    emitted.flatten().map(Value::to_string).collect()
}

#[test]
fn waits_change_nothing_that_a_random_program_computes() {
    for lua in (0..20).map(program) {
        assert_eq!(run(&lua), run(&lua.replace("wait(0)", "")), "{lua}");
    }
}

#[test]
#[ignore = "needs lua5.4"]
fn random_programs_give_what_lua_gives() {
    const HOST: &str =
        "facts = { n = 0 } on = { trigger = function(_, f) f() end } function wait() end function random() return 1 end
        function emit(_, ...) for _, n in ipairs({ ... }) do print(n) end end";
    for lua in (0..400).map(program) {
        let output = Process::new("lua5.4").args(["-e", HOST, "-e", &lua]).stdin(Stdio::null()).output().unwrap();
        assert!(output.status.success(), "{}\n{lua}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(run(&lua), Vec::from_iter(String::from_utf8(output.stdout).unwrap().lines()), "{lua}");
    }
}
