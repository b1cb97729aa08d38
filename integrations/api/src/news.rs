//! What has happened, in the world and to the session, as flat records that any language can hold.

use tickwire_net as net;
use tickwire_sim::{ActorId, Content, Happening, PropId, Thing, Value};

use crate::ids::Ids;
use crate::{PlayerId, ThingId, Tick};

/// The fields of events that hold a prop's id, which could as well be an item's or a room's.
const PROP_FIELDS: [&str; 3] = ["pile", "prop", "target"];

/// How sure an event is. One that is predicted is later confirmed or cancelled, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventStatus {
    /// Its tick may yet be rolled back.
    Predicted,
    /// It is final. Award its achievement now.
    Confirmed,
    /// It was predicted, and did not happen after all.
    Cancelled,
}

/// Something that happened in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldEvent {
    /// The same when it is confirmed or cancelled as when it was predicted.
    pub id: u32,
    /// How sure it is.
    pub status: EventStatus,
    /// Whether this is the first that is heard of it. Play its sound then.
    pub is_new: bool,
    /// When it happened.
    pub tick: Tick,
    /// Its name in the manual's list of events, such as `prop_changed`.
    pub name: String,
    /// The actor who started it, however many wires ago, or 0.
    pub by: ThingId,
    /// What it is mostly about, or 0. That may be in no frame: a prop with no place, or one that came and went between two.
    pub subject: ThingId,
    /// Its details, as the command line's `run --events` prints them. A refusal also has its "reason", as a sentence.
    pub fields: Vec<Field>,
}

/// One detail of an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Such as "item" or "count". The parts of a list or a table have names such as "position.0".
    pub name: String,
    /// Its value in words. For an actor, or a prop that the level did not place, there are none.
    pub text: String,
    /// Its value if it is a number, 1 or 0 if it is true or false, and otherwise 0.
    pub number: f64,
    /// The actor or the prop that it names, or 0.
    pub thing: ThingId,
}

pub(crate) fn fields_of(level: &Content, ids: &mut Ids, what: &Happening) -> Vec<Field> {
    let mut fields = Vec::new();
    let described = level.describe(what).unwrap_or_default();
    for (name, value) in described.entries().iter().flat_map(|(_, details)| details.entries()) {
        match value.entries() {
            // The bytes that a command packs its numbers into mean nothing to an engine.
            [(command, arguments)] if name == "command" => {
                flatten(level, ids, name.clone(), &Value::Text(command.clone()), &mut fields);
                for (key, value) in arguments.entries().iter().filter(|it| !["detail", "payload"].contains(&&*it.0)) {
                    flatten(level, ids, format!("command.{key}"), value, &mut fields);
                }
            }
            _ => flatten(level, ids, name.clone(), value, &mut fields),
        }
    }
    if let Happening::Refused { refusal, .. } | Happening::CraftFailed { refusal, .. } = *what {
        fields.push(Field { name: "reason".into(), text: level.explain(refusal).into(), number: 0.0, thing: 0 });
    }
    fields
}

fn flatten(level: &Content, ids: &mut Ids, name: String, value: &Value, fields: &mut Vec<Field>) {
    let thing = match value {
        Value::Table(_) => level.read::<Thing>(value).or_else(|_| level.read::<ActorId>(value).map(Thing::from)).ok(),
        Value::Text(_) if PROP_FIELDS.iter().any(|it| name.rsplit('.').next() == Some(it)) => {
            level.read::<PropId>(value).map(Thing::from).ok()
        }
        _ => None,
    };
    let number = match *value {
        Value::Null => return,
        Value::Bool(flag) => flag.into(),
        Value::Int(whole) => whole as f64,
        Value::Number(number) => number.to_f64(),
        Value::List(_) | Value::Table(_) if thing.is_none() => {
            let numbered = value.items().iter().enumerate().map(|(at, item)| (at.to_string(), item));
            for (part, inner) in numbered.chain(value.entries().iter().map(|(key, inner)| (key.clone(), inner))) {
                flatten(level, ids, format!("{name}.{part}"), inner, fields);
            }
            return;
        }
        _ => 0.0,
    };
    let text = match value {
        Value::Text(text) if thing.is_none() || level.find_prop(text).is_some() => text.clone(),
        _ if thing.is_some() => String::new(),
        _ => value.to_string(),
    };
    fields.push(Field { name, text, number, thing: thing.map_or(0, |thing| ids.of(thing)) });
}

/// What a notice is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    /// The session has a world: its first, a peer's snapshot, or another level's. Build the rooms again.
    NewWorld,
    /// A saved game or the last level had something that this level has no place for. `text` says what.
    LeftBehind,
    /// `players` have come into the match.
    PlayersJoined,
    /// `players` have left it. `text` is `quit`, `lost`, `kicked` or `desynced`.
    PlayersLeft,
    /// `players` have gone silent, and stand idle.
    PlayersIdle,
    /// `players` are back.
    PlayersReturned,
    /// The match went on without this peer, which is on its way back to `players`.
    Merging,
    /// They no longer answer, and this peer plays on apart.
    MergeFailed,
    /// The match stands still.
    Paused,
    /// It goes on.
    Resumed,
    /// The peer of `players` has sent `bytes`.
    Message,
    /// The peers differ from `tick` on. The odd one takes the others' state by itself.
    Desync,
    /// `bytes` explain the last desync. Write them to a file, for the command line's `diff`.
    DesyncReport,
    /// A game's own rules have changed the table that `text` names outside a tick.
    AuditFailed,
    /// `bytes` are the replay so far. A replay cannot skip, so after a snapshot the recording goes on in a new one.
    ReplayCompleted,
    /// The saved game is from the level that `text` names. It was applied to this one by id.
    SavedElsewhere,
}

/// Something that happened to the session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// What it is of. That says which of the other fields are filled in.
    pub kind: NoticeKind,
    /// When, or 0.
    pub tick: Tick,
    /// Whom it is about.
    pub players: Vec<PlayerId>,
    /// A detail.
    pub text: String,
    /// A message or a file.
    pub bytes: Vec<u8>,
}

impl Notice {
    pub(crate) fn new(kind: NoticeKind, tick: Tick) -> Self {
        Self { kind, tick, players: Vec::new(), text: String::new(), bytes: Vec::new() }
    }

    /// `None` for an event, and for what the session has more to do about.
    pub(crate) fn of(notice: net::Notice) -> Option<Self> {
        use net::Notice as Net;
        let about = |kind, tick, players: Vec<tickwire_sim::PlayerId>| Self {
            players: players.iter().map(|player| player.0).collect(),
            ..Self::new(kind, tick)
        };
        Some(match notice {
            Net::PeerJoined { players, tick, .. } => about(NoticeKind::PlayersJoined, tick, players),
            Net::PeerLeft { players, tick, why, .. } => {
                Self { text: format!("{why:?}").to_lowercase(), ..about(NoticeKind::PlayersLeft, tick, players) }
            }
            Net::PeerIdle { players, tick, .. } => about(NoticeKind::PlayersIdle, tick, players),
            Net::PeerReturned { players, tick, .. } => about(NoticeKind::PlayersReturned, tick, players),
            Net::Merging { winners, .. } => about(NoticeKind::Merging, 0, winners),
            Net::MergeFailed => Self::new(NoticeKind::MergeFailed, 0),
            Net::Paused { tick, .. } => Self::new(NoticeKind::Paused, tick),
            Net::Resumed { tick, .. } => Self::new(NoticeKind::Resumed, tick),
            Net::Message { players, bytes, .. } => Self { bytes, ..about(NoticeKind::Message, 0, players) },
            Net::Desync(desync) => Self::new(NoticeKind::Desync, desync.tick),
            Net::Report(report) => {
                let mut bytes = Vec::new();
                report.write(&mut bytes).ok()?;
                Self { bytes, ..Self::new(NoticeKind::DesyncReport, report.tick) }
            }
            Net::AuditFailed(table) => Self { text: table.into(), ..Self::new(NoticeKind::AuditFailed, 0) },
            _ => return None,
        })
    }

    pub(crate) fn left_behind(tick: Tick, (record, why): &(tickwire_sim::Record, tickwire_sim::DataError)) -> Self {
        Self { text: format!("{} {}: {why}", record.table, record.key), ..Self::new(NoticeKind::LeftBehind, tick) }
    }
}
