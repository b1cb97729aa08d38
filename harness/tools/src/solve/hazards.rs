//! What a level does to its players unasked: what hurts them, what enemies set off, and dialogues with no way out.

use tickwire_sim::internal::{Call, Program};
use tickwire_sim::props::{Plate, Presser, Spawner};
use tickwire_sim::{Bounds, Fx, PropId, Value, World};

use super::dependencies::{Change, Dependencies, Entry, Source, has_anywhere, is_given};
use super::handlers::calls;

/// How far from its patrol an enemy is taken to stray.
const STRAY: Fx = Fx::int(2);

/// A plate or a one-way door that a spawner's enemies may come to with nobody luring them.
#[derive(Clone, Copy)]
pub(super) struct Trampled {
    pub(super) spawner: PropId,
    pub(super) prop: PropId,
    /// The prop is for enemies and not players, at least from one side.
    pub(super) is_theirs: bool,
}

pub(super) struct Hazards {
    pub(super) can_hurt: bool,
    /// The plates that hurt whoever steps on them.
    pub(super) spikes: Vec<PropId>,
    pub(super) trampled: Vec<Trampled>,
}

impl Hazards {
    pub(super) fn of(level: &Dependencies, start: &World) -> Self {
        let damages = |entry: &Entry| entry.writes.iter().any(|write| matches!(write.change, Change::Hurts(_)));
        let hurts = |entry: &Entry| match (entry.source, entry.kind()) {
            (_, "enemy" | "projectile") => true,
            (_, "item" | "player") => false,
            (Source::Handler(at), _) => calls(&start.content().section::<Program>().handlers[at], &[Call::Hurt]),
            _ => damages(entry) || has_anywhere(&entry.keys, &["damage"]),
        };
        let props = || level.props.iter().map(|(&prop, &at)| (prop, &level.entries[at]));
        let spawners = props().filter(|(_, entry)| entry.kind() == "spawner");
        Self {
            can_hurt: level.entries.iter().any(hurts),
            spikes: props().filter(|(_, entry)| entry.kind() == "plate" && damages(entry)).map(|it| it.0).collect(),
            trampled: spawners.filter_map(|(spawner, _)| trampled_by(level, start, spawner)).flatten().collect(),
        }
    }
}

fn trampled_by(level: &Dependencies, start: &World, spawner: PropId) -> Option<Vec<Trampled>> {
    let content = start.content();
    let (room, at) = content.place_of(spawner)?;
    let patrol = &content.settings_of::<Spawner>(spawner)?.patrol;
    let sort = level.entries[level.props[&spawner]].keys.get("enemy");
    let hunts = level.entries.iter().any(|it| it.kind() == "enemy" && it.keys.get("id") == sort && it.has("hunts"));
    let beat = patrol.iter().fold(Bounds::between(at, at), |all, &it| all.joined(&Bounds::between(it, it)));
    let area = match (hunts, patrol.is_empty()) {
        (true, _) => beat.grown(Fx::int(1 << 20)),
        (_, true) => beat.grown(content.player().width.half()),
        _ => beat.grown(STRAY),
    };
    let trampled = |prop: PropId| {
        let is_theirs = match content.settings_of::<Plate>(prop) {
            Some(plate) if plate.pressed_by.is_empty() => false,
            Some(plate) if plate.pressed_by.contains(&Presser::Enemies) => {
                !plate.pressed_by.contains(&Presser::Players)
            }
            None if level.entries[*level.props.get(&prop)?].has("one_way") => true,
            _ => return None,
        };
        // Where a hunter can walk to a player, the player can walk back.
        (is_theirs || !hunts).then_some(Trampled { spawner, prop, is_theirs })
    };
    Some(start.props_in(room, &area).into_iter().filter_map(trampled).collect())
}

/// Whether a dialogue has a node from which a player may never get to its end.
pub(super) fn can_trap(dialogue: &Entry) -> bool {
    let nodes = dialogue.keys.get("nodes").map_or(&[][..], Value::items);
    let mut ends = vec![false; nodes.len()];
    let leads_out = |ends: &[bool], from: &Value| {
        !is_given(from, "next")
            || nodes.iter().zip(ends).any(|(node, &ends)| ends && node.get("id") == from.get("next"))
    };
    let is_sure = |reply: &Value| !is_given(reply, "if") && !has_anywhere(reply, &["take"]);
    let has_way_out = |ends: &[bool], node: &Value| {
        let replies = node.get("choices").map_or(&[][..], Value::items);
        replies.iter().any(|reply| is_sure(reply) && leads_out(ends, reply))
            || replies.iter().chain([node]).all(|way| leads_out(ends, way))
    };
    while let Some(at) = (0..nodes.len()).find(|&at| !ends[at] && has_way_out(&ends, &nodes[at])) {
        ends[at] = true;
    }
    ends.contains(&false)
}
