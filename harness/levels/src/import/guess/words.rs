//! What designers usually mean by a name.

/// Kinds, with the words that suggest them. A kind's own name suggests it too.
const KINDS: [(&str, &str); 13] = [
    ("spawn", "player hero start playerstart spawnpoint playerspawn avatar protagonist"),
    ("door", "gate shutter hatch portcullis trapdoor barrier bars grate forcefield drawbridge bulkhead airlock"),
    ("switch", "button lever toggle crank handle valve pushbutton actuator activator knob breaker btn"),
    ("plate", "trigger sensor checkpoint goal finish tripwire detector pressurepad pressureplate"),
    ("portal", "exit teleport teleporter warp stairs transition entrance"),
    (
        "pickup",
        "item key coin gem heart potion loot powerup collectible collectable diamond ammo medkit treasure keycard",
    ),
    ("container", "chest locker"),
    ("body", "crate box barrel boulder"),
    ("breakable", "destructible pot vase"),
    ("spawner", "enemy mob monster"),
    ("relay", "repeater splitter"),
    ("plain", "sign npc terminal interactive interactable"),
    ("solid", WALLS),
];

/// Words for a layer, a property or an object that blocks.
pub(super) const WALLS: &str =
    "wall solid collision collider collide collidable obstacle blocked blocking blocker impassable bound boundary";
/// More, for a value in a layer of collisions.
pub(super) const TERRAIN: &str = "dirt stone rock brick cliff tree ground block";

/// Words for a player, and for what a player fights.
pub(super) const PLAYERS: &str = "player hero playerstart playerspawn avatar protagonist party p";
pub(super) const ENEMIES: &str = "enemy enemie mob monster creature foe hostile boss npc";

/// Words for a field that holds a wire.
pub(super) const WIRES: &str = "target link output input door gate open activate activation channel trigger control \
    toggle power affect wire connect connection signal circuit operate unlock send receiver listen hear source";
/// Words for one that holds a number or points at a thing for some other purpose.
pub(super) const NOT_WIRES: &str = "path line track route patrol waypoint center centre pivot anchor follow parent camera \
    spot spawn arrive arrival entrance destination map room level delay time duration wait speed size width height radius \
    range angle rotation direction dir facing count amount health hp damage layer depth z sprite frame image sound volume \
    variant style scale weight";

/// A name's words in lower case: `PlayerStart`, `player_start` and `player start 2` are alike.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut was_lower = false;
    for letter in name.chars() {
        if was_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        was_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word || word.strip_suffix('s') == Some(known))
}

/// Whether any of a name's words, or their singulars, is in a list. A name such as `no collision` says the opposite.
pub(super) fn has_any_word(name: &str, list: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| is_in(word, list)) && !words.iter().any(|word| is_in(word, "no non not"))
}

/// The last word that suggests a kind decides, as in `SpawnTrigger` and `DoorKey`.
pub(super) fn kind_for(name: &str) -> Option<&'static str> {
    let all = words(name);
    let suggested = |word: &String| KINDS.iter().find(|(kind, list)| is_in(word, kind) || is_in(word, list));
    let kind = [all.concat()].iter().chain(all.iter().rev()).find_map(suggested)?.0;
    match kind {
        "spawn" | "spawner" | "body" | "solid"
            if has_any_word(name, "particle camera sound music light text dialog dialogue hit kill") =>
        {
            None
        }
        "spawn" if has_any_word(name, ENEMIES) => Some("spawner"),
        "spawn" => all
            .iter()
            .all(|word| is_in(word, PLAYERS) || is_in(word, "start starting spawn point position pos spawnpoint"))
            .then_some(kind),
        "switch" if has_any_word(name, "floor pressure") => Some("plate"),
        "solid" if has_any_word(name, "secret hidden fake") => Some("door"),
        "solid" if has_any_word(name, "breakable cracked destructible") => Some("breakable"),
        _ => Some(kind),
    }
}
