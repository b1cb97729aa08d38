//! Tells a story to a world. Every tick is also rewound, restored from bytes and audited, so every gameplay test is a
//! rollback test too.

use std::sync::Arc;

use tickwire_levels::files::{Source, compile_level};
use tickwire_levels::script::Script;
use tickwire_sim::*;
use tickwire_tools::synctest::SyncTest;

pub const VAULT: &str = include_str!("../../../../examples/levels/vault.toml");
pub const VAULT_SCRIPT: &str = include_str!("../../../../examples/levels/vault.script");

pub fn compile(rules: &Rules, level: &str) -> Arc<Content> {
    compile_level(rules, Source::new("level.toml", level)).unwrap_or_else(|problems| panic!("{problems}")).content
}

/// Each problem as `line: message`.
pub fn problems(level: &str) -> Vec<String> {
    let found = compile_level(&Rules::standard(), Source::new("l.toml", level))
        .map_or_else(|all| all, |loaded| loaded.warnings);
    found.iter().map(|problem| format!("{}: {}", problem.line.unwrap(), problem.message)).collect()
}

/// Compiles a level whose one script is `q.lua`, with the checker's warnings. Problems are as `file:line: message`.
pub fn with_lua(level: &str, lua: &str) -> (Option<Arc<Content>>, Vec<String>) {
    let source = Source::new("l.toml", &format!("scripts = ['q.lua']\n{level}")).with_file("q.lua", lua);
    let (content, found) = match tickwire_levels::files::check_level(&Rules::standard(), source) {
        Ok(loaded) => (Some(loaded.content), loaded.warnings),
        Err(found) => (None, found),
    };
    (content, found.iter().map(|it| format!("{}:{}: {}", it.file, it.line.unwrap(), it.message)).collect())
}

pub struct Scenario {
    pub world: World,
    pub events: Vec<Event>,
    pub held: [Input; limits::SEATS],
    sync: SyncTest,
}

impl Scenario {
    pub fn new(level: &str, players: u8) -> Self {
        Self::with_rules(&Rules::standard(), level, players)
    }

    pub fn with_rules(rules: &Rules, level: &str, players: u8) -> Self {
        Self::of(World::with_seats(compile(rules, level), 1, players))
    }

    pub fn of(world: World) -> Self {
        Self { events: world.events().to_vec(), world, held: Default::default(), sync: SyncTest::new(3) }
    }

    /// The same world, as a snapshot from the first release would give it.
    pub fn under_rules_1(self) -> Self {
        Self::of(World::restore(self.world.content().clone(), &snapshot_under(&self.world, 1)).unwrap())
    }

    pub fn step(&mut self, inputs: &[Input], controls: &[Control]) {
        self.sync.step(&mut self.world, inputs, controls).unwrap();
        self.events.extend_from_slice(self.world.events());
    }

    pub fn wait(&mut self, ticks: u64) -> &mut Self {
        (0..ticks).for_each(|_| self.step(&self.held.clone(), &[]));
        self
    }

    fn script(&self, text: &str) -> Script {
        let script = Script::parse(Source::new("test.script", text), self.world.rules(), self.world.content(), 32);
        script.unwrap_or_else(|problems| panic!("{problems}"))
    }

    fn on_tick(&self, tick: Tick, prefix: &str, lines: &str) -> Script {
        self.script(&lines.split(';').map(|line| format!("{tick} {prefix} {line}\n")).collect::<String>())
    }

    /// Runs one tick of commands, written as in a script and separated by `;`. Gives the first refusal.
    pub fn act(&mut self, lines: &str) -> Result<(), Refusal> {
        let (commands, controls) = self.on_tick(self.world.tick() + 1, "", lines).next(&self.world);
        let mut inputs = self.held;
        for (input, command) in inputs.iter_mut().zip(commands.iter().map(Input::command)) {
            *input = command.map_or(*input, |command| input.with(command.unwrap()));
        }
        self.step(&inputs, &controls);
        self.world.events().iter().try_for_each(|event| match event.what {
            Happening::Refused { refusal, .. } | Happening::CraftFailed { refusal, .. } => Err(refusal),
            _ => Ok(()),
        })
    }

    #[track_caller]
    pub fn does(&mut self, lines: &str) -> &mut Self {
        assert_eq!(self.act(lines), Ok(()), "{lines}");
        self
    }

    #[track_caller]
    pub fn is_refused(&mut self, lines: &str, refusal: Refusal) -> &mut Self {
        assert_eq!(self.act(lines), Err(refusal), "{lines}");
        self
    }

    #[track_caller]
    pub fn expect(&mut self, lines: &str) -> &mut Self {
        let failures = self.on_tick(self.world.tick(), "expect", lines).failures(&self.world);
        assert!(failures.is_empty(), "{}", failures[0]);
        self
    }

    /// Plays a whole script.
    #[track_caller]
    pub fn play(&mut self, text: &str) -> &mut Self {
        let mut script = self.script(text);
        while self.world.tick() < script.last_tick() {
            let (inputs, controls) = script.next(&self.world);
            self.step(&inputs, &controls);
            let failures = script.failures(&self.world);
            assert!(failures.is_empty(), "{}", failures[0]);
        }
        self
    }

    pub fn walk(&mut self, seat: usize, x: i32, y: i32, ticks: u64) -> &mut Self {
        self.held[seat] = self.held[seat].walking(Vec3::flat(x.into(), y.into()));
        self.wait(ticks);
        self.held[seat] = self.held[seat].walking(Vec3::ZERO);
        self
    }

    pub fn prop(&self, id: &str) -> PropRef<'_> {
        self.world.find_prop(id).unwrap()
    }

    pub fn actor(&self, seat: u8) -> ActorId {
        self.world.player_in(seat).unwrap().into()
    }

    pub fn position(&self, seat: u8) -> Vec3 {
        self.world.actor(self.actor(seat)).unwrap().position
    }

    /// The ids of the props that have activated, in order.
    pub fn activations(&self) -> Vec<&str> {
        let prop = |event: &Event| if let Happening::Activated { prop, .. } = event.what { Some(prop) } else { None };
        self.events.iter().filter_map(prop).filter_map(|prop| self.world.content().prop_id(prop)).collect()
    }

    pub fn activated(&self, id: &str) -> usize {
        self.activations().into_iter().filter(|&name| name == id).count()
    }

    /// How many events of a kind there have been.
    pub fn seen(&self, kind: &str) -> usize {
        self.events.iter().filter(|event| event.what.name() == kind).count()
    }
}

/// A world's snapshot, changed to name another version of the built-in rules.
pub fn snapshot_under(world: &World, rules: u32) -> Vec<u8> {
    let mut bytes = world.snapshot();
    bytes.truncate(bytes.len() - 32);
    bytes[12..16].copy_from_slice(&rules.to_le_bytes());
    [&bytes[..], blake3::hash(&bytes).as_bytes()].concat()
}

pub fn fx(decimal: &str) -> Fx {
    decimal.parse().unwrap()
}

/// A system that runs a function on every tick.
pub struct EachTick<F>(pub F);

impl<F: Fn(&mut Ctx<'_>) + Send + Sync + 'static> System for EachTick<F> {
    fn name(&self) -> &'static str {
        "each tick"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        self.0(ctx);
    }
}

pub fn game() -> RulesBuilder {
    Rules::builder("test", 1)
}

pub fn rules_with(each_tick: impl Fn(&mut Ctx<'_>) + Send + Sync + 'static) -> Rules {
    game().system(EachTick(each_tick)).build().unwrap()
}

pub const P0: ActorId = ActorId::Player(PlayerId(0));
