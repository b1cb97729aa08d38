//! Makes an outcome of what a search has found.

use std::collections::BTreeSet;

use tickwire_levels::internal::printable;
use tickwire_sim::{Activation, Command, Fx, World};

use super::causes;
use super::dependencies::Var;
use super::graph::{Fate, Graph};
use super::model::Model;
use super::moves::{Deed, Move};
use super::results::{Outcome, Progress, Softlock, Verdict};
use super::scripts::{Played, Way};
use super::search::Answer;
use super::softlocks::{Mistake, hunt};

/// Once a level is solved, shortening that and then looking for softlocks each get this share of the budget, or as much
/// as the work so far if that is more.
const SHARE: u64 = 16;
/// What each script's first comment begins with.
const MARK: &str = "Written by `solve`, which may replace it.";

impl Graph<'_> {
    /// The work at which a second opinion stops.
    pub(super) fn brief_allowance(&self) -> u64 {
        self.budget.work.min(self.work + self.budget.work / SHARE / 4)
    }

    /// The work at which the next stage stops.
    pub(super) fn allowance(&self) -> u64 {
        self.budget.work.min(self.work + (self.budget.work / SHARE).max(self.work))
    }
}

fn outcome(graph: &Graph<'_>, verdict: Verdict) -> Outcome {
    Outcome {
        verdict,
        script: None,
        rolls: Vec::new(),
        softlocks: Vec::new(),
        blocked_by: Vec::new(),
        unfinished: None,
        never_reached: Vec::new(),
        not_tried: not_tried(graph.model),
        progress: Progress { work: graph.work, states: graph.nodes.len() },
    }
}

fn not_tried(model: &Model) -> Vec<&'static str> {
    let entries = &model.relevance.level.entries;
    let has = |kind: &str| entries.iter().any(|entry| entry.kind() == kind);
    let content = model.start.content();
    let is_raised = |var: Var| !model.relevance.writers(var).is_empty();
    let is_for_host = |entry: &super::dependencies::Entry| {
        entry.keys.get("on").is_some_and(|on| on.get("trigger").is_some())
            && !entry.reads.iter().any(|it| is_raised(it.var))
    };
    let kinds = [
        (has("body"), "throwing bodies, climbing on them, or moving them anywhere but onto a plate"),
        (content.items().len() > 0, "storing items, leaving some behind, or dropping them but to meet a condition"),
        (model.has_ranged_weapon, "shooting at enemies that cannot be walked up to"),
        (has("enemy") || has("spawner"), "dodging, hiding or luring enemies"),
        (model.relevance.hazards.can_hurt, "dying of wounds to get back to the start"),
        (content.player().crouch_height < content.player().height, "walking crouched"),
        (content.player().jump > Fx::ZERO, "jumps that turn in the air, clear a trigger or bring a prop in reach"),
        (entries.iter().any(is_for_host), "triggers that only the host raises"),
        (model.start.seats().count() > 1, "players leaving, or walking at the same time"),
    ];
    kinds.into_iter().filter(|kind| kind.0).map(|kind| kind.1).collect()
}

fn never_reached(graph: &Graph<'_>) -> Vec<String> {
    let (start, sights) = (&graph.model.start, &graph.sights);
    let rooms =
        start.content().rooms().filter(|(room, _)| !sights.rooms.contains_key(room) && !sights.won_in.contains(room));
    let props = start.props().filter(|prop| {
        prop.activation() != Activation::Indirect
            && prop.room().is_some_and(|room| sights.rooms.contains_key(&room))
            && !sights.reached.contains(&prop.id())
    });
    rooms.map(|(_, room)| room.id.to_string()).chain(props.map(|prop| prop.name().into())).collect()
}

pub(super) fn unsolved(graph: &Graph<'_>, answer: Answer) -> Outcome {
    let blocked_by = if graph.nodes.is_empty() { Vec::new() } else { causes::explain(graph) };
    let rolls = graph.sights.rolls.iter().cloned().collect();
    let unfinished = match answer {
        Answer::Dead => {
            return Outcome {
                blocked_by,
                rolls,
                never_reached: never_reached(graph),
                ..outcome(graph, Verdict::Stuck)
            };
        }
        Answer::Doubtful(doubt) => doubt,
        _ if graph.is_full() => "the memory ran out".into(),
        _ => "the budget ran out".into(),
    };
    Outcome { blocked_by, rolls, unfinished: Some(unfinished), ..outcome(graph, Verdict::Unknown) }
}

fn heading(model: &Model, what: &str) -> String {
    let (players, seed) = (model.start.seats().count(), model.start.seed());
    printable(&format!("{MARK} {what}. Play it with --players {players} --seed {seed}."))
}

/// Whether the solver wrote a script, going by its first line.
#[doc(hidden)]
pub fn is_own_script(text: &str) -> bool {
    text.strip_prefix("# ").is_some_and(|comment| comment.starts_with(MARK))
}

fn solution(model: &Model, way: &Way) -> Option<String> {
    let parts: Vec<&str> = model.goal.iter().map(|clause| &*clause.text).collect();
    let mut ending: Vec<String> =
        model.goal.iter().filter(|it| !it.is_negated).map(|it| format!("expect {}", it.text)).collect();
    let played = Played::of(model, way).filter(|played| played.is_at_goal)?;
    ending.extend(ending.is_empty().then(|| idle_line(model, &played)));
    played.confirm(model, &heading(model, &format!("A way to `{}`", parts.join(" and "))), &ending)
}

/// A line that changes nothing, for a script that must run on to its last tick.
fn idle_line(model: &Model, played: &Played) -> String {
    let room = played.world.actors().next().map(|(_, state)| state.room).unwrap_or_default();
    format!("expect p0 in {}", tickwire_levels::internal::word(&model.start.content().room(room).id))
}

/// `is_sure` says that a state with no way in this graph has none at all, so that softlocks can be looked for.
pub(super) fn solved(graph: &mut Graph<'_>, end: usize, is_sure: bool) -> Outcome {
    let model = graph.model;
    let found = graph.way_to(end);
    let ends_at_goal = |graph: &mut Graph<'_>, way: &Way| graph.nodes[way.last().map_or(0, |it| it.1)].is_at_goal;
    let short = graph.shorten(found.clone(), 0, graph.allowance(), ends_at_goal);
    // A short way passes through states whose worlds were found by other ways, so it may not play out the same.
    let Some((way, script)) =
        [short, found.clone()].into_iter().find_map(|way| solution(model, &way).map(|it| (way, it)))
    else {
        return unsolved(
            graph,
            Answer::Doubtful("a way was found, but its script did not do the same in a fresh world".into()),
        );
    };
    let mut rolls = graph.nodes[way.last().map_or(0, |step| step.1)].rolls.clone();
    if way.iter().any(|step| matches!(step.0.deed, Deed::Fight { .. })) {
        let is_chancy =
            |entry: &&super::dependencies::Entry| entry.by_chance.iter().any(|&it| model.relevance.matters(it));
        let enemies = model.relevance.entries().map(|it| it.1).filter(|entry| entry.kind() == "enemy");
        rolls.extend(enemies.filter(is_chancy).map(|entry| entry.name.clone()));
    }
    if !is_sure {
        let unfinished = Some("the budget ran out".into());
        return Outcome { script: Some(script), rolls, unfinished, ..outcome(graph, Verdict::Solved) };
    }
    let states: Vec<usize> = [0].into_iter().chain(found.iter().chain(&way).map(|step| step.1)).collect();
    for &at in &states {
        graph.nodes[at].fate = Fate::Alive;
    }
    let hunt = hunt(graph, &states, graph.allowance());
    let limit = graph.allowance().min(graph.work + graph.budget.work / SHARE / 2);
    let mut softlocks: Vec<Softlock> =
        hunt.mistakes.iter().filter_map(|mistake| softlock(graph, mistake, limit)).collect();
    let unconfirmed =
        (softlocks.len() < hunt.mistakes.len()).then(|| "a way to lose did not do the same in a fresh world".into());
    let mut said = BTreeSet::new();
    softlocks.retain(|softlock| said.insert(softlock.summary.clone()));
    let won = graph.world(end);
    graph.sights.won_in.extend(won.seats().filter_map(|(_, player)| Some(won.actor(player)?.room)));
    Outcome {
        script: Some(script),
        rolls,
        softlocks,
        never_reached: if hunt.has_seen_all && !graph.nodes[0].is_at_goal { never_reached(graph) } else { Vec::new() },
        unfinished: hunt.gap.or(unconfirmed),
        ..outcome(graph, Verdict::Solved)
    }
}

fn softlock(graph: &mut Graph<'_>, &Mistake { at, play, waits }: &Mistake, limit: u64) -> Option<Softlock> {
    let model = graph.model;
    let ending: Vec<Move> = [play].into_iter().chain(vec![Move { seat: 0, deed: Deed::Wait }; waits]).collect();
    let found = graph.extend(graph.way_to(at), &ending, ending.len())?;
    let still_loses = |graph: &mut Graph<'_>, way: &Way| {
        let Some(before) = way.len().checked_sub(ending.len()).filter(|&at| way[at].0.deed.is_like(&play.deed)) else {
            return false;
        };
        let before = before.checked_sub(1).map_or(0, |at| way[at].1);
        matches!(graph.search(way[way.len() - 1].1, limit), Answer::Dead)
            && matches!(graph.search(before, limit), Answer::Alive(_))
    };
    let short = graph.shorten(found.clone(), ending.len(), limit, still_loses);
    [short, found].into_iter().find_map(|way| {
        let played = Played::of(model, &way).filter(|played| !played.is_at_goal)?;
        let line = if play.deed == Deed::Wait {
            "p0 move 0 0".into()
        } else {
            played.headlines[way.len() - ending.len()].clone()
        };
        let before = way.len().checked_sub(ending.len() + 1).map_or(0, |at| way[at].1);
        let summary = summary(model, &graph.world(before), play, &line)
            + if waits > 0 && play.deed != Deed::Wait { ", and is then too slow" } else { "" };
        let comment = heading(model, &format!("After this the goal cannot be reached: {summary}"));
        let script =
            played.confirm(model, &comment, &[idle_line(model, &played)]).filter(|_| graph.is_dead(&played.world))?;
        Some(Softlock { line, summary, script })
    })
}

/// `world` is the one that the move is made in.
fn summary(model: &Model, world: &World, Move { seat, deed }: Move, line: &str) -> String {
    let content = model.start.content();
    let spent = |prop| {
        let entry = model.relevance.level.props.get(&prop).map(|&at| &model.relevance.level.entries[at])?;
        entry.reads.iter().find_map(|read| match read.var {
            Var::Item(item) if read.spends => Some(format!("spends {} on {}", content.item(item).id, entry.name)),
            _ => None,
        })
    };
    let reply = |index: Option<u16>| {
        let node = world.dialogue(world.player_in(seat)?)?.node;
        Some(printable(&format!("answers \"{}\" with \"{}\"", node.text, node.choices.get(usize::from(index?))?.text)))
    };
    let what = match deed {
        Deed::Use { prop, .. } if world.prop(prop).is_some_and(|it| it.kind() == "door" && it.is_on()) => {
            format!("shuts {}", model.name(world.authored(prop)))
        }
        Deed::Break(prop) | Deed::Shoot { prop, .. } => format!("breaks {}", model.name(world.authored(prop))),
        Deed::Fight { room, .. } => format!("kills the enemies in {}", content.room(room).id),
        Deed::Handle("consume", item) => format!("consumes {}", content.item(item).id),
        Deed::Drop { item, .. } => format!("drops {}", content.item(item).id),
        Deed::Give { to, item, .. } => format!("gives {} to p{to}", content.item(item).id),
        Deed::Load { plate, .. } => format!("puts a body on {}", model.name(plate)),
        Deed::Command(Command::Choose { index }) => reply(index).unwrap_or_else(|| "goes on with a dialogue".into()),
        Deed::Use { prop, .. } => spent(prop).unwrap_or_else(|| format!("uses {}", model.name(prop))),
        Deed::Enter(passage) => spent(passage).unwrap_or_else(|| format!("goes through {}", model.name(passage))),
        Deed::Trade { vendor, item, count } => {
            let (verb, way) = if count < 0 { ("sells", "to") } else { ("buys", "from") };
            format!("{verb} {} {way} {}", content.item(item).id, model.name(vendor))
        }
        Deed::Craft { recipe, .. } => format!("crafts {}", content.recipe(recipe).id),
        Deed::Puzzle { prop, is_right } => {
            format!("{} {}", if is_right { "solves" } else { "fails" }, model.name(prop))
        }
        Deed::Go { by: Some(by), .. } => format!("walks by way of {}", model.name(by)),
        Deed::Go { room, at, .. } => {
            format!("goes to {at:.1} in {}, from where there is no way back", content.room(room).id)
        }
        Deed::Reach { near: at, .. } | Deed::GetHurt { at, .. } => format!("walks to {at:.1}"),
        Deed::Hop { at, .. } => format!("jumps at {at:.1}"),
        Deed::Ready(prop) => format!("walks up to {}", model.name(prop)),
        Deed::Wait | Deed::Await(_) | Deed::Linger => "waits too long".into(),
        _ => format!("gives the command `{}`", line.split_once(' ').map_or(line, |(_, words)| words)),
    };
    format!("p{seat} {what}")
}
