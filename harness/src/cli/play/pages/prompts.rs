//! What the player is busy with, or else what they can do where they stand.

use tickwire_sim::activities::DialogueLine;
use tickwire_sim::props::{Dial, Display, DisplayStatus, Vendor};
use tickwire_sim::{ActorId, Angle, Button, Command, Fx, Menu, Mode, Move, PropRef, Refusal, Request, Thing, verbs};

use super::PlayerContext;
use crate::cli::play::names;
use crate::cli::play::panel::{Effect, Entry, Page, Panel};

/// How far away a target is offered for a weapon that has no range of its own.
const FURTHEST_SHOT: Fx = Fx::int(40);

fn dialogue(line: &DialogueLine<'_>) -> Panel {
    let mut panel = Panel::titled(line.node.speaker.as_deref().unwrap_or("Dialogue"));
    panel.text.push(line.node.text.clone());
    for ((reply, &is_enabled), index) in line.node.choices.iter().zip(&line.enabled).zip(0..) {
        let entry = Entry::command(&reply.text, line.reply(Some(index)));
        panel.rows.push(entry.unless((!is_enabled).then_some(Refusal::TooSoon)));
    }
    if panel.rows.is_empty() {
        panel.offer("e", Entry::command("Go on", line.reply(None)));
    }
    panel
}

fn heading(prop: &PropRef<'_>, name: &str) -> String {
    match prop.as_kind::<Dial>() {
        Some(dial) => format!("{name}: {}", dial.state.value),
        // Whatever is at rest counts as closed, which would say nothing of most kinds.
        None if prop.phase().name == "closed" => name.into(),
        None => format!("{name} ({})", prop.phase().name),
    }
}

impl PlayerContext<'_> {
    pub(super) fn prompts(&self) -> Panel {
        let Self { world, me, .. } = *self;
        if let Some(menu) = world.menu(me) {
            return self.menu(&menu);
        }
        if let Some(line) = world.dialogue(me) {
            return dialogue(&line);
        }
        if world.is_dead(me) {
            return Panel { text: vec![Refusal::Dead.message().into()], ..Panel::default() };
        }
        if let Some(hiding) = world.hiding(me) {
            let mut panel = Panel::titled(format!("Hiding in {}", names::thing(world, hiding.spot)));
            panel.offer("e", Entry::command("Come out", Command::verb(verbs::USE, hiding.spot)));
            panel.offer(
                "p",
                Entry::new(if hiding.is_exposed() { "Stop peeking" } else { "Peek" }, Effect::Toggle(Button::Peek)),
            );
            return panel;
        }
        if world.traversal(me).is_some_and(|traversal| traversal.is_hanging()) {
            let mut panel = Panel { escape: Some(Command::Cancel), ..Panel::titled("Hanging from a ledge") };
            panel.offer(" ", Entry::command("Climb", Command::Traverse));
            panel.offer("e", Entry::command("Drop", Command::Cancel));
            return panel;
        }
        if world.grip(me).is_some() {
            let mut panel = Panel::titled("Carrying");
            panel.offer("e", Entry::command("Let go", Command::LetGo));
            panel.offer("t", Entry::command("Throw", Command::Throw));
            panel.offer("r", Entry::command("Rotate", Command::Rotate { by: Angle::degrees(Fx::int(45)) }));
            return panel;
        }
        let mut panel = self.target().map(|target| self.options(&target)).unwrap_or_default();
        self.offer_moves(&mut panel);
        panel
    }

    fn options(&self, target: &PropRef<'_>) -> Panel {
        let mut panel = Panel::titled(heading(target, &names::thing(self.world, target.id())));
        if self.world.interaction(self.me).is_some() {
            return panel;
        }
        let options = self.world.options(self.me, target.id());
        // The same one that the interact button would run.
        let top = options.iter().position(|choice| choice.is_enabled()).unwrap_or(0);
        for (index, (choice, digit)) in options.iter().zip('1'..='9').enumerate() {
            let label = choice.offer.label;
            let run = Effect::Run(Command::verb(choice.offer.verb, target.id()));
            let entry = match choice.offer.mode {
                Mode::Hold(_) => Entry::new(format!("{label} (hold)"), run),
                Mode::DoubleTap if index == top && self.world.detection(self.me).target.is_some() => {
                    Entry::new(format!("{label} (press twice)"), Effect::PressInteract)
                }
                _ => Entry::new(label, run),
            };
            let keys = match (index == top, options.len()) {
                (true, 1) => "e".into(),
                (true, _) => format!("{digit}e"),
                (false, _) => digit.to_string(),
            };
            let reason = choice.refusal.map(|refusal| names::reason(self.world, target.id(), refusal));
            panel.offer(keys, Entry { reason, ..entry });
        }
        if self.puzzle_verb(target.id()).is_some() {
            panel.offer("n", Entry::new("Work on it", Effect::TogglePage(Page::Puzzle(target.id()))));
        }
        panel
    }

    fn offer_moves(&self, panel: &mut Panel) {
        let Self { world, me, .. } = *self;
        if let Some((target, refusal)) = self.attack_target() {
            let health = world.health(target).map(|health| format!(" ({}/{})", health.left, health.full));
            let label = format!("Attack {}{}", names::thing(world, target), health.unwrap_or_default());
            panel.offer("x", Entry::command(label, Command::Attack { target }).unless(refusal));
        }
        if let Some((_, worn)) = world.weapon(me)
            && let weapon = world.content().item(worn.stack.item)
            && weapon.ammo.is_some()
            && worn.loaded < weapon.magazine
        {
            panel.offer("r", Entry::command("Reload", Command::Reload));
        }
        if world.content().player().jump > Fx::ZERO && world.can_move(me).is_ok() {
            panel.offer("j", Entry::command("Jump", Command::Jump));
        }
        if let Ok(passage) = world.can_traverse(me) {
            let label = match passage.kind {
                Move::Step => "Step up",
                Move::Vault => "Vault",
                Move::Slide => "Slide under",
                Move::Squeeze => "Squeeze through",
                Move::Ledge => "Grab the ledge",
                _ => "Climb",
            };
            panel.offer(" ", Entry::command(label, Command::Traverse));
        }
    }

    /// The nearest enemy that can be struck, or failing that the nearest prop.
    fn attack_target(&self) -> Option<(Thing, Option<Refusal>)> {
        let Self { world, me, .. } = *self;
        let weapon = world.weapon(me).map(|(_, worn)| world.content().item(worn.stack.item));
        let range = weapon.and_then(|item| item.range.or(item.projectile.as_ref().map(|_| FURTHEST_SHOT)));
        let range = range.unwrap_or(world.content().player().reach);
        let (room, own) = world.actor_bounds(me)?;
        let enemies = self.others_within(range).into_iter().filter(|other| !matches!(other, ActorId::Player(_)));
        let mut props = world.props_in(room, &own.grown(range));
        props.sort_by_key(|&prop| world.distance_to(me, prop));
        let things = enemies.map(Thing::from).chain(props.into_iter().map(Thing::from));
        things
            .map(|thing| (thing, world.can_attack(me, thing).err()))
            .find(|(_, refusal)| matches!(refusal, None | Some(Refusal::NoAmmunition | Refusal::TooSoon)))
    }

    fn menu(&self, menu: &Menu<'_>) -> Panel {
        let world = self.world;
        let prop = self.world.prop(menu.target);
        let mut panel = Panel { escape: Some(Command::Close), ..Panel::titled(names::thing(world, menu.target)) };
        if let Some(display) = prop.and_then(|prop| prop.as_kind::<Display>()) {
            let feed = display.def.camera.as_ref().map(|at| format!("A view of {}.", names::thing(world, at.get())));
            let noise = (display.status() == DisplayStatus::Static).then(|| "Only static.".into());
            panel.text.extend(noise.or(feed).or(display.def.content.clone()));
        } else if menu.entries.is_empty() {
            panel.text.push(Refusal::Empty.message().into());
        }
        let vendor = prop.and_then(|prop| prop.as_kind::<Vendor>());
        for entry in &menu.entries {
            let mut request = Request::new(self.me, entry.verb, menu.target);
            request.detail = entry.detail;
            let holds_items = [verbs::BUY, verbs::LOOT].contains(&entry.verb);
            let stock = world.contents(menu.target).find(|&(slot, _)| holds_items && Some(slot) == request.slot());
            let label = match (stock, vendor.as_ref().and_then(|vendor| Some((vendor, vendor.def.currency.as_ref()?))))
            {
                (Some((_, stock)), Some((vendor, money))) => {
                    let price = names::items(world.content(), money.get(), vendor.price(world, stock.item));
                    format!("{} for {price} ({} left)", entry.label, stock.count)
                }
                (Some((_, stock)), None) => format!("{} {}", stock.count, entry.label),
                (None, _) => entry.label.into(),
            };
            // Each of a vendor's slots keeps its row, so that a key pressed twice never buys something else.
            if let Some((slot, _)) = stock.filter(|_| vendor.is_some()) {
                let sold_out = || Entry { label: "sold out".into(), effect: None, reason: None };
                panel.rows.resize_with(panel.rows.len().max(slot as usize), sold_out);
            }
            let command = Command::Verb { verb: entry.verb, target: menu.target, detail: entry.detail };
            let reason = entry.refusal.map(|refusal| self.world.content().explain(refusal).into());
            panel.rows.push(Entry { reason, ..Entry::command(label, command) });
        }
        if panel.rows.is_empty() {
            panel.offer("e", Entry::command("Close", Command::Close));
        }
        panel
    }
}
