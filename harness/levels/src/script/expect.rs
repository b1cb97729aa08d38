//! What a script can expect. Each is checked after its tick.

use tickwire_sim::internal::{did_you_mean, rules_of};
use tickwire_sim::{
    ActorId, Cause, Fx, Happening, ItemId, Objective, Objectives, PropId, PropState, Refusal, RoomId, Tag, Vec3, World,
};

use super::tokens::{ParseError, Tokens};

/// One thing that can be expected.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Expectation {
    /// A prop's state or phase.
    Prop(PropId, String),
    Player(u8, PlayerExpectation),
    /// One of the world's facts, and its value.
    Fact(String, i32),
    GoalReached,
    /// An objective's id, and its progress, or with none that it is done.
    Objective(String, Option<u32>),
}

/// What can be expected of a player.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum PlayerExpectation {
    Has(ItemId, u64),
    Refused(Option<String>),
    Succeeded,
    In(RoomId),
    Health(u32),
    Fact(String, i32),
    Skill(String, u32),
    Targets(Option<PropId>),
    Wields(ItemId),
    /// The id of an activity, or `nothing`.
    Doing(String),
    /// A point on the ground, and how far from it will do.
    At(Vec3, Fx),
    /// The height of the feet, and how far from it will do.
    Height(Fx, Fx),
}

/// Who was refused on the world's last tick, and why. A craft that fails after its command has begun counts too.
pub fn refusals(world: &World) -> impl Iterator<Item = (ActorId, Refusal)> {
    let was_refused = |who: ActorId| {
        world.events().iter().any(|e| matches!(e.what, Happening::Refused { actor, .. } if actor == who))
    };
    world.events().iter().filter_map(move |event| match event.what {
        Happening::Refused { actor, refusal, .. } => Some((actor, refusal)),
        Happening::CraftFailed { actor, refusal, .. } if event.cause != Cause::Command || !was_refused(actor) => {
            Some((actor, refusal))
        }
        _ => None,
    })
}

impl Expectation {
    /// With `strict`, the rules are the built-in ones, so any other phase or reason is a slip.
    pub(super) fn parse(tokens: &mut Tokens<'_>, strict: bool) -> Result<Self, ParseError> {
        let subject = tokens.word("a prop's id or a seat")?;
        if subject == "fact" && tokens.peek().is_none_or(|next| next != "is") {
            return Ok(Self::Fact(tokens.word("a fact's name")?, tokens.number("a whole number")?));
        }
        if subject == "goal" && tokens.peek().is_some_and(|next| next == "reached") {
            tokens.next();
            return Ok(Self::GoalReached);
        } else if subject == "objective" && tokens.peek().is_none_or(|next| next != "is") {
            let id = tokens.word("an objective's id")?;
            if tokens.content.place_in::<Objectives>(Tag::new(&id)).is_none() {
                return Err(tokens.error(format_args!("there is no objective `{id}`")));
            }
            let is_done = tokens.peek().is_some_and(|next| next == "done") && tokens.next().is_some();
            return Ok(Self::Objective(id, (!is_done).then(|| tokens.number("`done`, or its progress")).transpose()?));
        }
        let known = |tokens: &mut Tokens<'_>, what: &str, names: Vec<&'static str>| {
            let word = tokens.word(what)?;
            if strict && !names.contains(&&*word) {
                return Err(tokens.error(format_args!("`{word}` is not {what}{}", did_you_mean(&word, names))));
            }
            Ok(word)
        };
        if tokens.peek().is_some_and(|next| next == "is")
            || tokens.content.find_prop(&subject).is_some() && tokens.as_seat(&subject).is_err()
        {
            let prop = tokens.as_prop(&subject)?;
            tokens.one_of("`is`", &["is"])?;
            let mut states = Vec::from(PropState::ALL.map(PropState::name));
            for phase in rules_of(tokens.content).phases(None).chain(["removed"]) {
                if !states.contains(&phase) {
                    states.push(phase);
                }
            }
            return Ok(Self::Prop(prop, known(tokens, "a state", states)?));
        }
        let seat = tokens.as_seat(&subject)?;
        let expected = match tokens.one_of(
            "something to expect",
            &[
                "has",
                "refused",
                "succeeded",
                "in",
                "at",
                "height",
                "health",
                "targets",
                "wields",
                "doing",
                "fact",
                "skill",
            ],
        )? {
            "has" => PlayerExpectation::Has(tokens.item()?, tokens.number("a count")?),
            "refused" if tokens.peek().is_none() => PlayerExpectation::Refused(None),
            "refused" => PlayerExpectation::Refused(Some(known(
                tokens,
                "a reason",
                Refusal::BUILT_IN.iter().map(|r| r.name()).collect(),
            )?)),
            "succeeded" => PlayerExpectation::Succeeded,
            "health" => PlayerExpectation::Health(tokens.number("a whole number")?),
            "fact" => PlayerExpectation::Fact(tokens.word("a fact's name")?, tokens.number("a whole number")?),
            "skill" => PlayerExpectation::Skill(tokens.word("a skill")?, tokens.number("a whole number")?),
            "height" => {
                let z = tokens.number("a height")?;
                PlayerExpectation::Height(z, tokens.optional("a distance")?.unwrap_or(Fx::milli(10)))
            }
            "doing" => PlayerExpectation::Doing(tokens.word("an activity's id, or `nothing`")?),
            "wields" => PlayerExpectation::Wields(tokens.item()?),
            "targets" => match tokens.word("a prop's id, or `nothing`")? {
                name if name == "nothing" => PlayerExpectation::Targets(None),
                name => PlayerExpectation::Targets(Some(tokens.as_prop(&name)?)),
            },
            "in" => PlayerExpectation::In(tokens.room()?),
            _ => {
                let point = Vec3::flat(tokens.number("a number for x")?, tokens.number("a number for y")?);
                PlayerExpectation::At(point, tokens.optional("a distance")?.unwrap_or(Fx::milli(10)))
            }
        };
        Ok(Self::Player(seat, expected))
    }

    /// Whether it holds, and what is so. An error says that its seat is empty.
    pub(super) fn check(&self, world: &World) -> Result<(bool, String), String> {
        Ok(match self {
            Self::Prop(id, wanted) => {
                let props = world.copies_of(*id).chain([*id]).filter_map(|prop| world.prop(prop));
                let best = props.min_by_key(|prop| !prop.is(wanted));
                let phase = best.map_or(PropState::Depleted.called("removed"), |prop| prop.phase());
                let holds = best.map_or(wanted == phase.name || wanted == phase.state.name(), |prop| prop.is(wanted));
                let finer = if phase.name == phase.state.name() { String::new() } else { format!(" ({})", phase.name) };
                let name = world.content().prop_id(*id).unwrap_or_default();
                (holds, format!("{name} is {}{finer}", phase.state))
            }
            Self::Fact(name, value) => (world.fact(name) == *value, format!("{name} is {}", world.fact(name))),
            Self::GoalReached => {
                let is_reached = world.has_reached_goal();
                (is_reached, format!("the goal has {}been reached", if is_reached { "" } else { "not " }))
            }
            Self::Objective(id, wanted) => match world.objectives().find(|objective| objective.id == id) {
                Some(Objective { progress, total, is_done, .. }) => {
                    (wanted.map_or(is_done, |wanted| wanted == progress), format!("{id} is at {progress} of {total}"))
                }
                None => (false, format!("{id} has not been given")),
            },
            Self::Player(seat, expected) => {
                let player = world.player_in(*seat).ok_or_else(|| format!("nobody is in seat {seat}"))?;
                let (holds, found) = expected.check(world, player.into());
                (holds, format!("p{seat} {found}"))
            }
        })
    }
}

impl PlayerExpectation {
    fn check(&self, world: &World, actor: ActorId) -> (bool, String) {
        let content = world.content();
        let reasons: Vec<&str> =
            refusals(world).filter(|refused| refused.0 == actor).map(|refused| refused.1.name()).collect();
        let succeeded =
            world.events().iter().any(|e| matches!(e.what, Happening::Succeeded { actor: who, .. } if who == actor));
        let ending = match (reasons.first(), succeeded) {
            (Some(reason), _) => format!("was refused: {reason}"),
            (None, true) => "succeeded".into(),
            (None, false) => "gave no command".into(),
        };
        match (self, world.actor(actor)) {
            (Self::Has(item, count), _) => {
                let has = world.count(actor, *item);
                (has == *count, format!("has {} {has}", content.item(*item).id))
            }
            (Self::Refused(wanted), _) => {
                (reasons.iter().any(|found| wanted.as_ref().is_none_or(|w| w == found)), ending)
            }
            (Self::Health(wanted), _) => {
                let left = world.health(actor).map_or(0, |health| health.left);
                (left == *wanted, format!("has {left} health"))
            }
            (Self::Fact(name, wanted), _) => {
                let value = world.own_fact(actor, name);
                (value == *wanted, format!("has {name} at {value}"))
            }
            (Self::Skill(name, wanted), _) => {
                let level = world.skill(actor, name).unwrap_or(0);
                (level == *wanted, format!("has {name} at {level}"))
            }
            (Self::Targets(wanted), _) => {
                let target = world.detection(actor).target;
                (
                    target == *wanted
                        || wanted.is_some() && target.and_then(|prop| world.prop(prop)?.template()) == *wanted,
                    format!(
                        "targets {}",
                        target.and_then(|prop| world.prop(prop)).map_or("nothing".into(), |prop| prop.name())
                    ),
                )
            }
            (Self::Doing(wanted), _) => {
                let doing =
                    world.activity(actor).and_then(|running| content.word(running.activity)).unwrap_or("nothing");
                (doing == wanted, format!("is doing {doing}"))
            }
            (Self::Wields(item), _) => {
                let worn: Vec<&str> =
                    world.equipment(actor).iter().map(|(_, worn)| &*content.item(worn.stack.item).id).collect();
                (worn.contains(&&*content.item(*item).id), format!("has equipped [{}]", worn.join(", ")))
            }
            (Self::Succeeded, _) => (succeeded, ending),
            (Self::In(room), Some(state)) => (state.room == *room, format!("is in {}", content.room(state.room).id)),
            (Self::At(point, within), Some(state)) => (
                (Vec3 { z: Fx::ZERO, ..state.position } - *point).is_within(*within),
                format!("is at {:.3}", state.position),
            ),
            (Self::Height(z, within), Some(state)) => {
                ((state.position.z - *z).abs() <= *within, format!("is at {:.3}", state.position))
            }
            (_, None) => (false, "is not in the world".into()),
        }
    }
}
