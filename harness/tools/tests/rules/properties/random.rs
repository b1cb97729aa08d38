//! Random levels and random play, each a pure function of a seed.

use std::sync::Arc;

use tickwire_levels::files::{Source, compile_level};
use tickwire_sim::*;
use tickwire_tools::bots::Bot;

const PROPS: u32 = 48;
pub const ITEMS: u32 = 4;
const RECIPES: u32 = 4;
const ACTIONS: [&str; 14] = [
    "actuate", "actuate", "actuate", "actuate", "open", "open", "close", "lock", "unlock", "enable", "disable",
    "reset", "damage", "remove",
];

pub struct Random(Dice);

impl Random {
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(Dice::new(seed, "test", purpose, 0))
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.below(bound)
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len() as u32) as usize]
    }

    fn point(&mut self) -> String {
        let [x, y] = [(); 2].map(|()| f64::from(self.below(25)) / 4.0 - 3.0);
        format!("[{x}, {y}]")
    }

    fn list(&mut self, most: u32, mut entry: impl FnMut(&mut Self) -> String) -> String {
        format!("[{}]", (0..self.below(most + 1)).map(|_| entry(self) + ",").collect::<String>())
    }

    fn wires(&mut self, most: u32) -> String {
        self.list(most, |r| {
            let times = if r.one_in(5) { "times = 2," } else { "" };
            format!(
                "{{ to = 'p{}', {times} action = '{}', delay = '{}t' }}",
                r.below(PROPS),
                r.pick(&ACTIONS),
                r.pick(&[0, 0, 0, 1, 4])
            )
        })
    }

    /// Fills in a pattern: `?` is true or false, `#` a small count, `T` a time, `I` an item, `P` a point and `W` wires.
    fn fill(&mut self, pattern: &str) -> String {
        let part = |letter| match letter {
            '?' => self.one_in(2).to_string(),
            '#' => (1 + self.below(3)).to_string(),
            'T' => format!("'{}t'", self.below(7)),
            'I' => format!("'i{}'", self.below(ITEMS)),
            'P' => self.point(),
            'W' => self.wires(1),
            other => other.to_string(),
        };
        pattern.chars().map(part).collect()
    }

    fn prop(&mut self, number: u32) -> String {
        let (kind, keys) = KINDS.get(number as usize).copied().unwrap_or_else(|| self.pick(KINDS));
        let charges = if self.one_in(4) { self.fill("charges = #, on_empty = W,") } else { String::new() };
        let activation = if self.one_in(8) {
            format!("activation = '{}',", self.pick(&["action", "trigger", "indirect"]))
        } else {
            String::new()
        };
        let (room, enabled, outputs) = (self.pick(&["a", "a", "b"]), !self.one_in(12), self.wires(2));
        let input = self.pick(&["", "", "", "", "input = { hold = T },", "input = 'auto',", "input = 'double_tap',"]);
        let keys = self.fill(&format!("at = P, {input} {keys}"));
        format!(
            "{{ id = 'p{number}', kind = '{kind}', room = '{room}', enabled = {enabled}, outputs = {outputs}, {charges} {activation} {keys} }},\n"
        )
    }

    fn script(&mut self, number: u32) -> String {
        let prop = format!("'p{}'", self.below(PROPS));
        let on =
            self.pick(&["every = '1#t'", "after = T", "enter = 'b'", "change = @", "trigger = 'go'", "timer = 't'"]);
        let test = self.pick(&[
            "",
            "",
            "{ fact = 'f', not = ? }",
            "{ item = I }",
            "{ prop = @, not = ? }",
            "{ prop = @, is = 'locked' }",
        ]);
        let effects = [
            "signal = @, delay = T",
            "fact = 'f', add = #",
            "give = I, count = #",
            "take = I",
            "spawn = 'seed', at = P",
            "remove = 'seed'",
            "spawn = 'rock', at = P",
            "remove = 'rock'",
            "signal = 'p19' }, { signal = 'p19', action = 'reset'",
            "start_timer = 't', time = '#t'",
            "damage = #0",
            "inflict = 'poison'",
            "target = @",
            "clear_target = true",
            "raise = 'e#'",
        ];
        let [a, b] = [(); 2].map(|()| self.pick(&effects));
        self.fill(&format!(
            "{{ id = 's{number}', times = #0, on = {{ {on} }}, if = [{test}], then = [{{ {a} }}, {{ {b} }}] }},\n"
        ))
        .replace('@', &prop)
    }

    fn recipe(&mut self, number: u32) -> String {
        let inputs = self.list(2, |r| {
            let row = r.pick(&[
                "{ item = I, count = # }",
                "{ item = I, consumed = ? }",
                "{ alternatives = [I, I], count = # }",
            ]);
            r.fill(row)
        });
        let outputs = self.fill("[{ item = I, count = # }, { item = I, count = #, chance = 0.5 }]");
        let station = self.pick(&["", "", "station = 'forge',"]);
        format!(
            "{{ id = 'r{number}', time = '{}t', {station} inputs = {inputs}, outputs = {outputs} }},\n",
            self.pick(&[0, 0, 5])
        )
    }
}

/// Each kind with a pattern for its keys. Every level has each at least once.
pub const KINDS: &[(&str, &str)] = &[
    ("door", "size = [0.2, 1], open_time = T, close_time = T, auto_close = T, on_open = W, on_close = W"),
    ("door", "key = I, spend_key = ?, open_time = T"),
    ("switch", "on = ?, momentary = ?, spring_time = T, unlock_targets = ?, on_close = W"),
    ("plate", "size = [2, 2], each = ?, on_leave = W"),
    ("pickup", "item = I, count = #"),
    ("pickup", "item = I, data = { wear = # }"),
    ("plain", "verbs = ['use', { verb = 'talk', outputs = W }]"),
    ("station", "station = 'forge'"),
    ("gate", "count = #"),
    ("gate", "live = true, mode = 'any', on_open = W, on_close = W"),
    ("relay", ""),
    ("counter", "count = #, repeat = ?"),
    ("timer", "time = T, repeat = ?, running = ?"),
    ("portal", "to_room = 'a', to_point = P"),
    ("door", "barricade = #, breach = #0, one_way = [1, #], open_time = T"),
    ("pickup", "heal = #0, ability = 'dash', tier = #, cures = 'poison', key = I"),
    ("breakable", "size = [0.5, 0.5], health = #0, items = { i1 = # }, table = [I, { item = I, max = 3 }]"),
    ("container", "menu = ?, locked = ?, items = { i2 = # }, table = [I, {}], rolls = #"),
    ("container", "key = I, spend_key = ?, items = { i3 = # }"),
    ("vendor", "currency = 'i0', items = { i1 = #, i3 = 1 }, buy_back = 1"),
    ("spawner", "count = #, cap = #, rate = T, health = #, spread = 1, running = ?"),
    ("dial", "max = 3, travel = T, thresholds = [{ at = #, outputs = W, on_fall = W }]"),
    (
        "puzzle",
        "combination = [#], countdown = T, retry = ?, retry_after = T, grants = { i0 = # }, hints = 'h', on_fail = W",
    ),
    ("puzzle", "pipes = ['|-'], facts = { f = # }"),
    ("puzzle", "faces = ['a', 'b'], symbols = ['b']"),
    ("hiding_spot", "slots = #, enter_time = T, exit_time = T, entry = P, exit = P"),
    ("display", "type = 'wristwatch'"),
    ("plain", "menu = true, verbs = ['talk', 'inspect']"),
    ("body", "weight = #5"),
    ("body", "size = [1, 1, 1], range = #"),
    ("plain", "verbs = [{ verb = 'use', raise = ['e#', 'e#'] }, { verb = 'talk', raise = 'stop' }]"),
    ("teleporter", "to_point = P"),
    ("platform", "size = [1, #], path = [P, [#, #, #]], speed = #0, repeat = ?, on_open = W"),
    ("body", "pushable = true"),
    ("plate", "size = [2, 2], pressed_by = ['players', 'bodies'], weight = #0"),
    ("projectile", "direction = [1, #, -1], gravity = 1"),
    ("spawner", "enemy = 'e#', count = #, rate = T, difficulty = #, patrol = [P, P], running = ?"),
];

pub fn level_text(seed: u64) -> String {
    let mut r = Random::new(seed, "level");
    let mut room = |id| {
        let solids = r.list(2, |r| r.fill("{ from = P, to = P, top = #.#, floor = 0.#9 }"));
        let solids = solids.replacen('[', &r.fill("[{ from = [#, -#], to = [4, 1], top = #, slope = 'east' },"), 1);
        let walls = r.list(1, |r| r.fill("{ from = P, to = [4, 4], top = #.#}"));
        let ceiling = r.pick(&["", "ceiling = 4,"]);
        format!("{{ id = '{id}', {ceiling} solids = {solids}, walls = {walls}, spawn = {} }},", r.fill("[P, P]"))
    };
    let rooms = room("a") + &room("b");
    let weapons = [
        "",
        "",
        "equip = 'hand', damage = 40, cooldown = '3t'",
        "equip = 'hand', damage = 9, ammo = 'i1', magazine = 2, projectile = 'dart'",
    ];
    let items: String = (0..ITEMS)
        .map(|n| format!("{{ id = 'i{n}', stack = {}, {} }},", r.pick(&[3, 4, 9]), weapons[n as usize]))
        .collect();
    let scripts: String = (0..6).map(|n| r.script(n)).collect();
    let activities = r.fill(
        "entry = [{ id = 'e1', activity = 'd', priority = #, follow_ups = 'e3' }, { id = 'e2', activity = 'c', priority = #, if = [{ item = I }] }, { id = 'e3', facts = { f = # } }]
         dialogue = [{ id = 'd', free = ?, nodes = [{ text = 'a', choices = [{ text = 'b', next = 'n' }, 'c'] }, { id = 'n', text = 'd', then = [{ damage = #0 }] }] }]
         cinematic = [{ id = 'c', free = ?, time = '9t', cues = [{ cue = 'x', at = T, then = [{ give = I }] }] }]
         enemy = [{ id = 'e1', hunts = ?, climbs = ?, speed = #, damage = #, cooldown = T, items = { i2 = 1 } }, { id = 'e2', projectile = 'dart', damage = #, cooldown = '#0t', patience = T, table = [I] }]
         audience = [{ id = 'u', if = [{ item = I }], on_enter = [{ fact = 'f' }], on_leave = [{ give = I }] }]",
    );
    let props: String = (0..PROPS)
        .map(|n| r.prop(n))
        .chain(["{ id = 'seed', kind = 'pickup', template = true, item = 'i2' },\n".into()])
        .chain(["{ id = 'dart', kind = 'projectile', template = true, lifetime = '20t' },\n".into()])
        .chain(["{ id = 'rock', kind = 'breakable', template = true, health = 1 },".into()])
        .collect();
    let recipes: String = (0..RECIPES).map(|n| r.recipe(n)).collect();
    let player = r.fill("{ slots = 4, speed = 1#, jump = 0.#, respawn = '#t', traverse_time = '#t', lift_time = '#t', scan = '3t', interaction_timeout = '#0t', items = { i0 = #, i1 = # } }");
    format!(
        "player = {player}\n{activities}\nroom = [{rooms}]\nitem = [{items}]\nscript = [\n{scripts}]\nprop = [\n{props}]\nrecipe = [\n{recipes}]"
    )
}

pub fn level(seed: u64) -> Arc<Content> {
    let quest = "scripts = ['random.lua']\ngoal = 'fact waits 2 and p0 in a'
        objective = [{ id = 'o1', until = [{ item = 'i2', at_least = 4 }], then = [{ give = 'i0' }] }, { id = 'o2', after = 'o1', until = [{ fact = 'f' }] }]\n";
    let text = String::from(quest) + &level_text(seed).replacen("{ id = 'i0',", "{ id = 'i0', heal = 20,", 1);
    let source = Source::new("level.toml", &text).with_file("random.lua", include_str!("random.lua"));
    compile_level(&Rules::standard(), source).unwrap_or_else(|problems| panic!("{problems}")).content
}

pub type Turn = (Vec<Input>, Vec<Control>);

/// A bot in seat 0, and three players who do anything at all.
pub struct Players {
    random: Random,
    bot: Bot,
    held: [Input; 4],
}

impl Players {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed, "play"), bot: Bot::new(seed, 0), held: Default::default() }
    }

    fn command(&mut self, world: &World, seat: u8) -> Option<Command> {
        let r = &mut self.random;
        let (room, bounds) = world.actor_bounds(world.player_in(seat)?)?;
        let near = [world.props_in(room, &bounds.grown(Fx::int(2))), vec![PropId::NONE]].concat();
        let recipes: Vec<_> = world.content().recipes().map(|(id, _)| id).chain([RecipeId::NONE]).collect();
        let actor = r.pick(&world.actors().map(|(actor, _)| actor).collect::<Vec<_>>());
        let (target, slot, count) = (r.pick(&near), r.below(4) as u16, r.below(3));
        let verbs = [
            verbs::LOOT,
            verbs::OPEN,
            verbs::TALK,
            verbs::EQUIP,
            verbs::RELOAD,
            verbs::DEPOSIT,
            verbs::BUY,
            verbs::SELL,
            verbs::LOWER,
            verbs::ENTER,
            verbs::TURN,
            verbs::HINT,
        ];
        let me = world.player_in(seat)?.into();
        let supported: Vec<Tag> = verbs
            .into_iter()
            .filter(|&verb| KindDecides.offer(world, &Request::new(me, verb, target)).is_some())
            .chain([verbs::USE])
            .collect();
        Some(match r.below(50) {
            47..50 => r.pick(&[Command::Jump, Command::Jump, Command::Shoot, Command::Consume { slot }]),
            40..43 => Command::Traverse,
            43..47 => r.pick(&[
                Command::Throw,
                Command::Throw,
                Command::Grab,
                Command::LetGo,
                Command::Rotate { by: Angle(9) },
                Command::Choose { index: None },
            ]),
            0..5 => Command::Craft { recipe: r.pick(&recipes), count: r.below(4) as u16 },
            5 => Command::Cancel,
            6 => Command::Attack { target: actor.into() },
            7 | 8 => Command::Attack { target: target.into() },
            9 | 10 => Command::Equip { slot },
            11 => r.pick(&[Command::Reload, Command::Reload, Command::Unequip { place: Tag::new("hand") }]),
            12 => Command::Drop { slot, count },
            13 => Command::Give { to: actor, slot, count },
            14 => Command::MoveSlot { from: slot, to: count as u16 },
            15 | 16 => {
                let choice = world.dialogue(me).map_or(Command::Choose { index: None }, |line| line.reply(None));
                r.pick(&[Command::Select { steps: -1 }, choice, Command::Close])
            }
            17..22 => Command::verb(verbs::USE, world.hiding(me).map_or(target, |hiding| hiding.spot)),
            _ => Command::Verb { verb: r.pick(&supported), target, detail: Request::slot_detail(slot, count as u16) },
        })
    }

    pub fn turn(&mut self, world: &World) -> Turn {
        let mut inputs = vec![self.bot.think(world)];
        for seat in 1..4 {
            let r = &mut self.random;
            if r.one_in(6) {
                let home = world.player_in(seat).map_or(Vec3::ZERO, |player| -world.actor(player).unwrap().position);
                let way =
                    home * Fx::milli(300) + Vec3::flat(Fx::int(r.below(3) as i32 - 1), Fx::int(r.below(3) as i32 - 1));
                self.held[usize::from(seat)] = Input::default()
                    .walking(way)
                    .holding(Button::Crouch, r.one_in(5))
                    .holding(Button::Interact, r.one_in(3))
                    .holding(Button::Peek, r.one_in(2));
            }
            let held = self.held[usize::from(seat)];
            inputs.push(match r.below(20) {
                0 => Input(std::array::from_fn(|_| r.below(256) as u8)),
                1 => Input(std::array::from_fn(|at| if at < 22 { r.below(12) as u8 } else { 0 })),
                2..10 => self.command(world, seat).map_or(held, |command| held.with(command)),
                _ => held,
            });
        }
        let r = &mut self.random;
        let controls = match (r.below(40), r.below(4) as u8) {
            (0, seat) => vec![Control::Leave { seat }],
            (1..8, seat) => vec![Control::Join { seat, player: PlayerId(r.below(5).into()) }],
            (8, _) => vec![Control::Trigger { name: Tag::new("go") }],
            _ => vec![],
        };
        (inputs, controls)
    }
}
