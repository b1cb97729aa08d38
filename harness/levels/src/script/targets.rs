//! What a script's words point at. Slots, spawned props and enemies have no ids, so they are found as a line is played.

use tickwire_sim::props::{Container, Vendor};
use tickwire_sim::{ActorId, ItemId, PropId, Thing, View};

use super::tokens::{ParseError, Tokens};

/// A slot that nothing has, so that the command is refused as it should be.
const NO_SLOT: u16 = u16::MAX - 1;

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// A prop of the level, or the nearest copy of a template.
    Prop(PropId),
    /// The nearest pile, or the pile of the player in a seat.
    Pile(Option<u8>),
    Player(u8),
    /// The nearest of the game's own actors.
    Enemy,
}

impl Target {
    /// A name that the level lacks goes in `unknown`, and stands for nothing.
    pub(super) fn parse(tokens: &mut Tokens<'_>, unknown: &mut Option<ParseError>) -> Result<Self, ParseError> {
        let name = tokens.word("a prop's id")?;
        Ok(match (tokens.as_prop(&name), name.strip_prefix("pile."), tokens.as_seat(&name)) {
            (Ok(prop), ..) => Self::Prop(prop),
            (_, Some(seat), _) => Self::Pile(Some(tokens.as_seat(seat)?)),
            (.., Ok(seat)) => Self::Player(seat),
            _ if name == "pile" => Self::Pile(None),
            _ if name == "enemy" => Self::Enemy,
            (Err(error), ..) => {
                *unknown = Some(error);
                Self::Prop(PropId::NONE)
            }
        })
    }

    fn find(self, view: &View, actor: ActorId) -> Option<Thing> {
        let here = view.actor(actor)?;
        let nearest = |props: &mut dyn Iterator<Item = PropId>| {
            props.filter_map(|prop| Some((view.distance_to(actor, prop)?, prop))).min().map(|near| near.1.into())
        };
        match self {
            Self::Prop(template) if view.content().is_template(template) => nearest(&mut view.copies_of(template)),
            Self::Prop(prop) => Some(prop.into()),
            Self::Pile(None) => nearest(&mut view.props().filter(|prop| prop.kind() == "pile").map(|pile| pile.id())),
            Self::Pile(Some(owner)) => view.pile_of(view.player_in(owner)?, here.room).map(Thing::from),
            Self::Player(seat) => view.player_in(seat).map(|player| Thing::Actor(player.into())),
            Self::Enemy => {
                let enemies =
                    view.actors().filter(|(id, other)| matches!(id, ActorId::Npc(_)) && other.room == here.room);
                enemies
                    .map(|(id, other)| ((other.position - here.position).length(), id))
                    .min()
                    .map(|near| near.1.into())
            }
        }
    }

    pub(super) fn thing(self, view: &View, actor: ActorId) -> Thing {
        self.find(view, actor).unwrap_or(PropId::NONE.into())
    }

    pub(super) fn prop(self, view: &View, actor: ActorId) -> PropId {
        self.thing(view, actor).prop().unwrap_or(PropId::NONE)
    }
}

/// A slot, by its number or by the item in it.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Number(u16),
    Holding(ItemId),
}

impl Slot {
    pub(super) fn parse(tokens: &mut Tokens<'_>) -> Result<Self, ParseError> {
        if tokens.peek().is_some_and(|word| word.parse::<u16>().is_ok() && tokens.content.find_item(&word).is_none()) {
            tokens.number("a number").map(Self::Number)
        } else {
            tokens.item().map(Self::Holding)
        }
    }

    fn among(self, mut slots: impl Iterator<Item = (u16, ItemId)>) -> u16 {
        match self {
            Self::Number(slot) => slot,
            Self::Holding(item) => slots.find(|slot| slot.1 == item).map_or(NO_SLOT, |slot| slot.0),
        }
    }

    pub(super) fn of_actor(self, view: &View, actor: ActorId) -> u16 {
        self.among(view.inventory(actor).into_iter().map(|(slot, stack)| (slot, stack.item)))
    }

    pub(super) fn of_prop(self, view: &View, prop: PropId) -> u16 {
        let found = view.prop(prop);
        // What has never been opened is stocked by the very command.
        let chest = found.and_then(|found| found.as_kind::<Container>()).filter(|chest| !chest.state.rolled);
        let shop = found.and_then(|found| found.as_kind::<Vendor>()).filter(|shop| !shop.state.stocked);
        let held = match chest.map(|chest| chest.def.loot()).or(shop.map(|shop| shop.def.loot())) {
            Some(loot) => loot.foresee(view, prop),
            None => view.contents(prop).map(|(slot, stack)| (slot, stack.clone())).collect(),
        };
        self.among(held.into_iter().filter_map(|(slot, stack)| Some((slot.try_into().ok()?, stack.item))))
    }
}
