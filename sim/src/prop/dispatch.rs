//! The one way into a prop's handlers, so that one place reports every change of state.

use super::reference::is_on;
use super::{Call, Phase, PropState, Status};
use crate::content::Action;
use crate::data::PropId;
use crate::signals::{Message, Signal};
use crate::tick::{Ctx, Happening};

impl Ctx<'_> {
    /// Runs a handler, unless the prop is gone, broken or depleted.
    pub(crate) fn tell(&mut self, id: PropId, call: Call<'_>) {
        let Some((placed, before)) = self.prop(id).map(|prop| (prop.placed, prop.status.ended)) else { return };
        if let Call::Force(state) = call {
            self.update(id, |status: &mut Status| match state {
                PropState::Broken | PropState::Depleted => status.ended = Some(state),
                _ if status.ended.take() == Some(PropState::Depleted) => status.charges_spent = 0,
                _ => {}
            });
        } else if before.is_some() {
            return;
        }
        let [own_before, own_after] = self.rules.kinds[usize::from(placed.kind)].call(self, id, &placed, call);
        let after = self.read::<Status>(id).ended;
        let (from, to) = (before.map_or(own_before, Phase::from), after.map_or(own_after, Phase::from));
        if from != to {
            self.emit(Happening::PropChanged { prop: id, from: from.state, to: to.state, phase: to.name });
        }
        if is_on(own_before, before) != is_on(own_after, after) {
            self.notify_followers(id, &placed);
        }
    }

    /// Puts a prop in a state, even out of broken or depleted, without activating it or firing its wires.
    pub fn force(&mut self, prop: PropId, state: PropState) {
        self.tell(prop, Call::Force(state));
    }

    pub(crate) fn deliver(&mut self, message: &Message) {
        match message {
            Message::InputChanged(signal) => self.tell(signal.to, Call::InputChanged),
            Message::Signal(signal) => self.deliver_signal(signal),
            Message::Unlocking(signal) => {
                if self.prop(signal.to).is_some_and(|target| target.state() == PropState::Locked) {
                    self.deliver_signal(&Signal { action: Action::Unlock, ..*signal });
                }
                self.deliver_signal(signal);
            }
        }
    }

    fn deliver_signal(&mut self, signal: &Signal) {
        let Signal { to: prop, action, .. } = *signal;
        let Some((authored, enabled)) = self.prop(prop).map(|found| (found.placed.enabled, found.is_enabled())) else {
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
            _ if enabled || action == Action::Reset => self.tell(prop, Call::Signal(signal)),
            _ => {}
        }
    }
}
