//! What the player carries and wears, and what can be done with the selected stack.

use tickwire_sim::{ActorId, Command, Refusal, Request, Stack, verbs};

use super::PlayerContext;
use crate::cli::play::names;
use crate::cli::play::panel::{Entry, Panel};

impl PlayerContext<'_> {
    pub(super) fn inventory(&self) -> Panel {
        let content = self.world.content();
        let stacks = self.world.inventory(self.me);
        let mut panel = Panel { number: Some("How many"), ..Panel::titled("Inventory") };
        for (slot, stack) in &stacks {
            let label = names::items(content, stack.item, stack.count);
            panel.rows.push(match content.item(stack.item).equip {
                Some(_) => Entry::command(format!("{label}: equip"), Command::Equip { slot: *slot }),
                None => match self.world.can_consume(self.me, *slot) {
                    Err(Refusal::NotSupported) => Entry { label, effect: None, reason: None },
                    answer => Entry::command(format!("{label}: consume"), Command::Consume { slot: *slot })
                        .unless(answer.err()),
                },
            });
        }
        for (place, worn) in self.world.equipment(self.me) {
            let label =
                format!("{} ({}): put away", names::item(content, worn.stack.item), names::word(content, place));
            panel.rows.push(Entry::command(label, Command::Unequip { place }));
        }
        if panel.rows.is_empty() {
            panel.text.push("You carry nothing.".into());
        }
        if let Some((slot, stack)) = stacks.get(panel.selection(self.cursor)) {
            self.offer_stack(&mut panel, *slot, stack);
        }
        panel
    }

    fn offer_stack(&self, panel: &mut Panel, slot: u16, stack: &Stack) {
        let Self { world, me, .. } = *self;
        // To the rules a count of zero is the whole stack.
        let some = self.number.unwrap_or(0);
        let count = u32::from(some);
        let what = names::items(world.content(), stack.item, if count == 0 { stack.count } else { count });
        panel.offer("x", Entry::command(format!("Drop {what}"), Command::Drop { slot, count }));
        let mut others = self.others_within(world.content().player().reach).into_iter();
        if let Some(to) = others.find(|other| matches!(other, ActorId::Player(_))) {
            let label = format!("Give {what} to {}", names::thing(world, to));
            panel.offer("g", Entry::command(label, Command::Give { to, slot, count }));
        }
        let Some(target) = self.target().map(|target| target.id()) else { return };
        for (key, verb, does, place) in [("v", verbs::SELL, "Sell", "to"), ("p", verbs::DEPOSIT, "Put", "in")] {
            let mut request = Request::new(me, verb, target);
            request.detail = Request::slot_detail(slot, some);
            let refusal = world.check(&request).err();
            if refusal != Some(Refusal::NotSupported) {
                let label = format!("{does} {what} {place} {}", names::thing(world, target));
                let command = Command::Verb { verb, target, detail: request.detail };
                panel.offer(key, Entry::command(label, command).unless(refusal));
            }
        }
    }
}
