//! The one way into a prop's handlers, so that one place reports every change of state.

use super::reference::is_on;
use super::{Call, Phase, PropState, Status};
use crate::content::Action;
use crate::data::{PropId, Thing};
use crate::health::{Damage, Wounds};
use crate::num::Fx;
use crate::scripting::Hook;
use crate::signals::{Message, ON_EMPTY, Signal};
use crate::tick::{Ctx, Happening};

impl Ctx<'_> {
    /// Runs a handler, unless the prop is gone, broken or depleted.
    pub(crate) fn tell(&mut self, id: PropId, call: Call<'_>) {
        let status = self.read::<Status>(id);
        let Some(located) = self.locate(self.content, id).filter(|_| !status.removed) else { return };
        let (placed, before) = (located.placed, status.ended);
        if let Call::Force(state) = call {
            self.update(id, |status: &mut Status| match state {
                PropState::Broken | PropState::Depleted => status.ended = Some(state),
                _ if status.ended.take() == Some(PropState::Depleted) => status.charges_spent = 0,
                _ => {}
            });
        } else if before.is_some() {
            return;
        }
        let [own_before, own_after] = self.rules.kinds[usize::from(placed.kind)].call(self, id, &located, call);
        let now = self.read::<Status>(id);
        if now.charges_left(placed) == Some(0) && status.charges_left(placed) > Some(0) {
            self.fire_port(id, placed, ON_EMPTY, false);
        }
        let after = now.ended;
        let (from, to) = (before.map_or(own_before, Phase::from), after.map_or(own_after, Phase::from));
        if from != to {
            self.emit(Happening::PropChanged { prop: id, from: from.state, to: to.state, phase: to.name });
        }
        if from != to && placed.size.z > Fx::ZERO {
            self.wake_bodies(located.room, &located.bounds());
        }
        if from.state != to.state {
            self.raise(Hook::Changed(self.authored(id)));
        }
        if is_on(own_before, before) != is_on(own_after, after) {
            self.notify_followers(id, placed);
        }
    }

    /// Puts a prop in a state, even out of broken or depleted, without activating it or firing its wires.
    pub fn force(&mut self, prop: PropId, state: PropState) {
        self.tell(prop, Call::Force(state));
    }

    /// Says how much of the budget it took beyond the message itself.
    pub(crate) fn deliver(&mut self, message: &Message) -> usize {
        match message {
            Message::Hook { hook, .. } => return self.answer(*hook),
            Message::Event(event) => self.answer_event(event),
            Message::InputChanged(signal) => self.tell(signal.to, Call::InputChanged(signal.from)),
            Message::Signal(signal) => self.deliver_signal(signal),
            Message::Unlocking(signal) => {
                self.deliver_signal(&Signal { action: Action::Unlock, ..*signal });
                self.deliver_signal(signal);
            }
        }
        0
    }

    fn deliver_signal(&mut self, signal: &Signal) {
        let Signal { to: prop, action, .. } = *signal;
        let Some((authored, enabled)) = self.prop(prop).map(|found| (found.placed().enabled, found.is_enabled()))
        else {
            return;
        };
        self.emit(Happening::Signalled { prop, action });
        match action {
            Action::Remove => _ = self.remove_prop(prop),
            Action::Enable | Action::Disable if enabled == (action == Action::Enable) => {}
            Action::Enable | Action::Disable => {
                self.update(prop, |status: &mut Status| status.enabled = Some(!enabled).filter(|&now| now != authored));
                self.emit(Happening::Enabled { prop, enabled: !enabled });
                self.tell(prop, Call::Signal(signal));
            }
            Action::Damage if self.health(prop).is_some() => {
                self.damage(Damage::new(
                    signal.from.map(Thing::Prop),
                    prop,
                    signal.amount.unwrap_or(u32::MAX),
                    Damage::SIGNAL,
                ));
            }
            Action::Reset => {
                self.remove::<Wounds>(prop.into());
                self.tell(prop, Call::Signal(signal));
            }
            _ if enabled => self.tell(prop, Call::Signal(signal)),
            _ => {}
        }
    }
}
