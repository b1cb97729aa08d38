//! All that a script can call, and each hook. The checker and the definitions for editors both read this.
//!
//! In a signature, a type is one of Lua's or else a noun, which is text that names such a thing. A `prop`, a `template` or a
//! `usable` is a prop or its id. A `thing` is either of those or an actor, and a `place` is a thing or a room's id.

use tickwire_sim::internal::{Call, Occasion};

/// `name(parameter: type, optional?: type) -> type`. A field has no brackets. A method's or a field's name begins with the
/// type that has it.
#[derive(Clone, Copy)]
pub(super) struct Signature(pub(super) &'static str);

pub(super) struct Parameter {
    pub(super) name: &'static str,
    pub(super) kind: &'static str,
    pub(super) is_optional: bool,
}

impl Signature {
    pub(super) fn name(self) -> &'static str {
        self.0.split(['(', ' ']).next().unwrap_or_default()
    }

    pub(super) fn parameters(self) -> impl Iterator<Item = Parameter> {
        let inside = self.0.split(['(', ')']).nth(1).unwrap_or_default();
        inside.split(", ").filter_map(|parameter| {
            let (name, kind) = parameter.split_once(": ")?;
            Some(Parameter { name: name.trim_end_matches('?'), kind, is_optional: name.ends_with('?') })
        })
    }

    pub(super) fn result(self) -> Option<&'static str> {
        self.0.split_once(" -> ").map(|(_, result)| result)
    }
}

pub(super) struct Entry {
    pub(super) signature: Signature,
    pub(super) call: Call,
    pub(super) doc: &'static str,
}

macro_rules! library {
    ($($call:ident $signature:literal $doc:literal,)*) => {
        &[$(Entry { signature: Signature($signature), call: Call::$call, doc: $doc }),*]
    };
}

pub(super) const LIBRARY: &[Entry] = library![
    Signal "signal(prop: prop, action?: action, delay?: number, amount?: number)" "Signals any prop, wired or not.",
    State "state(prop: prop) -> state" "Its state, or `removed`.",
    Phase "phase(prop: prop) -> phase" "Its phase, such as `opening` or `cleared`.",
    Is "is(prop: prop, phase: phase) -> boolean" "Whether it, or a copy of a template, is in a state or a phase.",
    Prop "prop(id: prop) -> prop" "The prop with an id.",
    Trigger "trigger(name: trigger)" "Raises a named trigger.",
    StartTimer "start_timer(name: timer, seconds: number)" "Starts a named timer afresh.",
    StopTimer "stop_timer(name: timer)" "Stops a named timer.",
    Time "time() -> number" "The seconds that have been played.",
    Players "players() -> actors" "The players who are here, in order of seat.",
    InSeat "seat(number: number) -> actor" "The player in a seat, counting from 0, or nil.",
    Enemies "enemies(sort?: enemy) -> actors" "The living enemies, or those of one sort.",
    Copies "copies(template: template) -> props" "The copies of a template.",
    Distance "distance(a: thing, b: thing) -> number" "The metres between two things, or a million if no room has both.",
    Random "random(a: number, b?: number) -> number" "A whole number from 1 to `a`, or from `a` to `b`.",
    Emit "emit(name: word, a?: any, b?: any, c?: any, d?: any, e?: any, f?: any)" "An event for the game to show.",
    Spawn "spawn(template: template, place?: place, x?: number, y?: number, z?: number) -> prop"
        "A copy of a template: at its own place, at a point of a room, or at an offset from a thing.",
    SpawnEnemy "spawn_enemy(sort: enemy, place: place, x?: number, y?: number, z?: number) -> actor"
        "A new enemy, at a point of a room or at an offset from a thing.",
    Remove "remove(thing: thing)" "Removes a prop, every copy of a template, or an enemy.",

    Exists "thing.exists -> boolean" "Whether it is in the world.",
    Kind "thing.kind -> kind" "`player`, an enemy's sort, or the id of a prop or of its template.",
    Room "thing.room -> room" "Its room, or `nothing`.",
    X "thing.x -> number" "How far east it is.",
    Y "thing.y -> number" "How far north it is.",
    Z "thing.z -> number" "How high its underside is.",
    Health "thing.health -> number" "The health that it has left.",
    MaxHealth "thing.max_health -> number" "Its health when unhurt.",
    Hurt "thing:hurt(amount: number, by?: thing)" "Deals it damage, to the nearest whole number.",
    Heal "thing:heal(amount: number)" "Restores its health.",

    Seat "actor.seat -> number" "A player's seat, or -1.",
    IsDead "actor.is_dead -> boolean" "Whether it is dead.",
    Activity "actor.activity -> activity" "The id of its dialogue, cinematic or other activity, or `nothing`.",
    Count "actor:count(item: item) -> number" "How many it carries, equipped or not.",
    Give "actor:give(item: item, count?: number)" "Gives it items. What does not fit drops.",
    Take "actor:take(item: item, count?: number) -> boolean" "Takes so many or none, and says whether it could.",
    Wields "actor:wields(item: item) -> boolean" "Whether it has one equipped.",
    Teleport "actor:teleport(place: place, x?: number, y?: number, z?: number)"
        "Moves it to a room's spawn point, to a point of a room, or to an offset from a thing.",
    Raise "actor:start(entry: entry, about?: prop)" "Starts a dialogue or another activity by its entry, or with `stop` ends it.",
    Target "actor:target(prop?: prop)" "Forces its detector onto a prop, or with none lets it choose again.",
    Ability "actor:ability(name: ability) -> number" "Its tier in an ability.",
    Grant "actor:grant(name: ability, tier?: number)" "Gives it an ability, or a higher tier of one.",
    Suffers "actor:suffers(name: condition) -> boolean" "Whether it suffers a condition.",
    Inflict "actor:inflict(name: condition)" "Gives it a condition.",
    Cure "actor:cure(name: condition)" "Takes a condition away.",

    Floor "math.floor(x: number) -> number" "Rounds down.",
    Ceil "math.ceil(x: number) -> number" "Rounds up.",
    Abs "math.abs(x: number) -> number" "Without its sign.",
    Sqrt "math.sqrt(x: number) -> number" "Its square root.",
    Min "math.min(a: number, b: number) -> number" "The lesser.",
    Max "math.max(a: number, b: number) -> number" "The greater.",
];

/// The names that the compiler deals with by itself.
pub(super) const SPECIAL: [&str; 5] = ["facts", "ipairs", "table.insert", "table.remove", "wait"];

/// Lua's own names that are not here, with what to write instead.
pub(super) const MISSING: [(&str, &str); 12] = [
    ("print tostring string error assert", "use `emit`, whose events `tickwire run --events` prints"),
    ("pairs next", "use `ipairs`"),
    ("math.random math.randomseed", "use `random`, whose rolls every peer agrees on"),
    ("math.sin math.cos math.tan math.atan math.pi math.rad", "keep the offsets that you need in a list"),
    ("math.exp math.log math.pow math.fmod", "use `*`, `%` or `math.sqrt`"),
    ("table.sort table.move", "a list has `table.insert`, `table.remove` and `list[index] = item`"),
    ("table.concat table.unpack table.pack", "give each item by its index"),
    ("math.huge math.maxinteger", "write a number, up to 2147483647"),
    ("require dofile load loadfile", "list the file under `scripts`; a function that is not `local` serves every file"),
    ("coroutine", "use `wait`"),
    ("os io", "a script reaches only its level; `time()` gives the seconds played"),
    ("setmetatable getmetatable rawget rawset _G", "keep what must last in `facts`"),
];

pub(super) struct Hook {
    /// What comes before the function. An id can also be a list of them.
    pub(super) signature: Signature,
    /// What the function is given.
    pub(super) handler: Signature,
    pub(super) on: Occasion,
    pub(super) doc: &'static str,
}

macro_rules! hooks {
    ($($on:ident $signature:literal $handler:literal $doc:literal,)*) => {
        &[$(Hook { signature: Signature($signature), handler: Signature($handler), on: Occasion::$on, doc: $doc }),*]
    };
}

pub(super) const HOOKS: &[Hook] = hooks![
    Start "on.start()" "()" "Once, when the first players have joined.",
    Every "on.every(seconds: number)" "()" "Each time that so long has passed.",
    Timer "on.timer(name: timer)" "(by: actor, name: timer)" "A named timer is up.",
    Trigger "on.trigger(name: trigger)" "(by: actor, name: trigger)" "The host, a script or the game raises a trigger.",
    Enter "on.enter(room: room)" "(player: actor, room: room)" "A player joins in a room or comes into it.",
    Change "on.change(prop: prop)" "(by: actor, prop: prop)" "A prop, or a copy of a template, changes state.",
    Activate "on.activate(prop: prop)" "(by: actor, prop: prop)" "A prop, or a copy of a template, fires its outputs.",
    Use "on.use(prop: usable)" "(player: actor, prop: prop, verb: word)" "A player has used any of a prop's own verbs.",
    Verb "on.verb(prop: usable, verb: label)" "(player: actor, prop: prop, verb: word)"
        "A player has used one verb, which the prop offers from now on.",
    Trade "on.trade(vendor?: prop)" "(player: actor, item: item, count: number)"
        "A player has bought so many, or with a count below zero, sold them.",
    Craft "on.craft(recipe?: recipe)" "(player: actor, recipe: recipe)" "A craft has succeeded.",
    Consume "on.consume(item: item)" "(player: actor, item: item)" "A player has consumed one. This makes it consumable.",
    Death "on.death(sort?: mortal)" "(actor: actor, killer: actor)" "An actor has died, and is still there.",
    Join "on.join()" "(player: actor)" "A player has joined, or come back.",
    Leave "on.leave()" "(player: actor)" "A player has left.",
    Command "on.command(name: command)" "(player: actor, a: number, b: number, c: number)"
        "A player gives a command of the level's own, with up to three whole numbers.",
    CanUse "can.use(prop: usable)" "(player: actor, prop: prop, verb: word)"
        "Whether any of a prop's verbs can be used, and if not, why.",
    CanCraft "can.craft(recipe: recipe)" "(player: actor, recipe: recipe)" "Whether a recipe can be crafted, and if not, why.",
];
