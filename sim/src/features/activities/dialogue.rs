//! Dialogue: nodes of text, each with replies to choose from or a next node. It starts at its first node.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Activity, Blocks, Flow};
use crate::features::scripts::subjects_of;
use crate::features::scripts::{Condition, Effect};
use crate::kernel::content::Check;
use crate::kernel::data::PropId;
use crate::kernel::data::{ActorId, Id, Tag, did_you_mean};
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::space::ShortList;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// The `dialogue` activity.
#[derive(Clone, Copy, Debug)]
pub struct Dialogue;

/// A `[[dialogue]]` entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DialogueDef {
    /// Its id.
    pub id: Id,
    /// Its nodes.
    pub nodes: Vec<Node>,
    /// Whether its player can walk and use things meanwhile.
    #[serde(default)]
    pub free: bool,
}

/// One thing that is said.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Node {
    /// What is said.
    pub text: String,
    /// Its id, if anything leads to it by name.
    pub id: Option<Id>,
    /// Who says it.
    pub speaker: Option<String>,
    /// What happens on reaching it.
    #[serde(rename = "then")]
    pub effects: Vec<Effect>,
    /// The player's replies.
    pub choices: Vec<Reply>,
    /// With no replies, the node that follows; with none, the dialogue ends.
    pub next: Option<Id>,
}

/// One reply.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reply {
    /// What the player says.
    pub text: String,
    /// What must all hold for it to be enabled. Its player must also have what its effects take.
    #[serde(rename = "if")]
    pub conditions: Vec<Condition>,
    /// What choosing it does.
    #[serde(rename = "then")]
    pub effects: Vec<Effect>,
    /// The node that follows; with none, the dialogue ends.
    pub next: Option<Id>,
}

/// Where a player is in a dialogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DialogueState {
    /// The node's id, or with none the first.
    node: Option<Tag>,
    said: bool,
}

impl Table for DialogueState {
    const NAME: &str = "dialogue";
    type Key = ActorId;
}

/// What to show a player who is in a dialogue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DialogueLine<'a> {
    /// The node.
    pub node: &'a Node,
    /// Whether each of its replies can be chosen.
    pub enabled: Vec<bool>,
    dialogue: Tag,
}

impl DialogueLine<'_> {
    /// The command that answers this line and no other, so that a second click within the input delay does nothing.
    ///
    /// With no index it takes the first reply that is enabled, or goes on to the next line.
    pub fn reply(&self, index: Option<u16>) -> Command {
        Command::Reply { dialogue: self.dialogue, node: self.node.id.as_ref().map(Id::tag), index }
    }
}

impl DialogueDef {
    fn node(&self, id: Option<Tag>) -> Option<&Node> {
        self.nodes.iter().find(|node| id.is_none() || node.id.as_ref().map(Id::tag) == id)
    }
}

impl Reply {
    fn is_open_to(&self, view: &View, actor: ActorId) -> bool {
        subjects_of(view, Some(actor), &self.conditions, &self.effects).is_some()
    }
}

impl View {
    /// The line that a player's dialogue is at.
    pub fn dialogue(&self, actor: impl Into<ActorId>) -> Option<DialogueLine<'_>> {
        let actor = actor.into();
        let dialogue = self.activity(actor)?.activity;
        let node = self.content().activity::<Dialogue>(dialogue)?.node(self.get::<DialogueState>(actor)?.node)?;
        let enabled = node.choices.iter().map(|reply| reply.is_open_to(self, actor)).collect();
        Some(DialogueLine { node, enabled, dialogue })
    }
}

/// Notes what a bare `choose` would answer, before another player's command can change that.
#[inline]
pub(crate) fn note_first_replies(ctx: &mut Ctx<'_>) {
    if ctx.store.count::<DialogueState>() > 0 && !ctx.has_quirk(Quirk::MenusSelectByPlace) {
        note_each_first_reply(ctx);
    }
}

#[inline(never)]
fn note_each_first_reply(Ctx { view, scratch, .. }: &mut Ctx<'_>) {
    for (actor, state) in view.iter::<DialogueState>() {
        let def = view.activity(actor).and_then(|running| view.content.activity::<Dialogue>(running.activity));
        let replies = def.and_then(|def| def.node(state.node)).map_or(&[][..], |node| &node.choices);
        if let Some((_, first)) = replies.iter().zip(0..=u16::MAX).find(|(reply, _)| reply.is_open_to(view, actor)) {
            scratch.answers_seen.push((actor, state.node, first));
        }
    }
}

/// Marks, among what a chain has done, a step of a dialogue with a speaker.
const SPOKE: u32 = u32::MAX - 1;

fn apply_own(ctx: &mut Ctx<'_>, actor: ActorId, effects: &[Effect]) {
    if let Some(speaker) = ctx.activity(actor).and_then(|running| running.context) {
        ctx.scratch.done.insert((ctx.chain, speaker, SPOKE));
    }
    Effect::apply_all(effects, ctx);
}

/// Ends the dialogues with a speaker who is going. The one that sent the speaker away goes on, to tell of that.
pub(super) fn end_dialogues_with(ctx: &mut Ctx<'_>, speaker: PropId) {
    let teller = ctx.by.filter(|_| ctx.scratch.done.contains(&(ctx.chain, speaker, SPOKE)));
    let is_ended = |actor: ActorId| {
        ctx.activity(actor).is_some_and(|running| running.context == Some(speaker)) && Some(actor) != teller
    };
    let talking = ctx.iter::<DialogueState>().map(|(actor, _)| actor).filter(|&actor| is_ended(actor));
    for actor in talking.collect::<ShortList<_>>() {
        if !ctx.has_quirk(Quirk::RemovalEndsNothing) {
            ctx.end_activity(actor, true);
        }
    }
}

impl Activity for Dialogue {
    const NAME: &str = "dialogue";
    type Def = DialogueDef;
    type State = DialogueState;

    fn id(def: &DialogueDef) -> &Id {
        &def.id
    }

    fn check(def: &DialogueDef, check: &mut Check<'_>) {
        let leads = |next: &Option<Id>, check: &mut Check<'_>| {
            if let Some(id) = next.as_ref().filter(|id| def.node(Some(id.tag())).is_none()) {
                let hint = did_you_mean(id, def.nodes.iter().filter_map(|node| node.id.as_deref()));
                check.error("next", format_args!("this dialogue has no node `{id}`{hint}"));
            }
        };
        check.range("nodes", def.nodes.len(), 1, 4096);
        for (index, node) in def.nodes.iter().enumerate().take(4096) {
            let mut check = check.at("nodes", index);
            if let Some(id) =
                node.id.as_ref().filter(|_| def.nodes[..index].iter().any(|earlier| earlier.id == node.id))
            {
                check.error("id", format_args!("two nodes have the id `{id}`; rename one"));
            }
            leads(&node.next, &mut check);
            Effect::check_all(&node.effects, "then", &mut check);
            for (index, reply) in node.choices.iter().enumerate() {
                let mut check = check.at("choices", index);
                leads(&reply.next, &mut check);
                Condition::check_all(&reply.conditions, "if", &mut check);
                Effect::check_all(&reply.effects, "then", &mut check);
            }
        }
    }

    fn blocks(def: &DialogueDef) -> Blocks {
        if def.free { Blocks::NOTHING } else { Blocks::EVERYTHING }
    }

    fn initialise(&self, view: &View, _: ActorId, def: &DialogueDef) -> Result<DialogueState, Refusal> {
        let first = def.nodes.first().filter(|_| !view.has_quirk(Quirk::FirstNodeHasNoId));
        Ok(DialogueState { node: first.and_then(|node| node.id.as_ref()).map(Id::tag), said: false })
    }

    fn tick(&self, ctx: &mut Ctx<'_>, actor: ActorId, def: &DialogueDef, state: &mut DialogueState) -> Flow {
        let Some(node) = def.node(state.node) else { return Flow::Stop };
        if !core::mem::replace(&mut state.said, true) {
            apply_own(ctx, actor, &node.effects);
        }
        Flow::Continue
    }

    /// With no index it takes the first reply that was enabled before the tick, or if none is, goes on to the node's own `next`.
    fn choose(
        &self,
        ctx: &mut Ctx<'_>,
        actor: ActorId,
        def: &DialogueDef,
        state: &mut DialogueState,
        index: Option<u16>,
    ) -> Result<Flow, Refusal> {
        let node = def.node(state.node).ok_or(Refusal::NoTarget)?;
        let seen = ctx.scratch.answers_seen.iter().position(|seen| (seen.0, seen.1) == (actor, state.node));
        let reply = match index.or(seen.map(|at| ctx.scratch.answers_seen.remove(at).2)) {
            Some(index) => Some(node.choices.get(usize::from(index)).ok_or(Refusal::Empty)?),
            None => node.choices.iter().find(|reply| reply.is_open_to(ctx, actor)),
        };
        Refusal::Disabled.unless(reply.is_none_or(|reply| reply.is_open_to(ctx, actor)))?;
        apply_own(ctx, actor, reply.map_or(&[], |reply| &reply.effects));
        // The reply may have killed its player, which has ended the dialogue.
        let next = reply.map_or(&node.next, |reply| &reply.next).as_ref().filter(|_| ctx.activity(actor).is_some());
        let Some(next) = next else { return Ok(Flow::Stop) };
        *state = DialogueState { node: Some(next.tag()), said: false };
        Ok(self.tick(ctx, actor, def, state))
    }
}
