//! A member runs the ticks that are due.

use super::{Driver, Role, UNAGREED_TICKS};
use crate::{DriverError, InputQueue, Notice, Transport, turns};

impl<T: Transport> Driver<T> {
    pub(super) fn play(&mut self) -> Result<(), DriverError> {
        let (now, period) = (self.post.now, self.period());
        while let (Role::Member(epoch), Some(replica)) = (&self.role, &self.replica)
            && self.pace.wait(now, period).is_zero()
        {
            let (lead, roster) = (epoch.lead(), replica.roster());
            let is_idle = roster.is_gathering() || replica.timeline.position >= roster.last_tick;
            if self.run_frame()? {
                self.pace.ran(now, period, lead);
            } else {
                let lost = self.pace.stalled(now, period);
                self.post.stats.stalls += if is_idle { 0 } else { lost };
                break;
            }
        }
        Ok(())
    }

    /// Says whether a frame ran.
    pub(super) fn run_frame(&mut self) -> Result<bool, DriverError> {
        let (Role::Member(epoch), Some(replica)) = (&mut self.role, &mut self.replica) else { return Ok(false) };
        let (roster, timeline) = (&replica.history.now.roster, &mut replica.timeline);
        let is_too_far =
            timeline.world.tick() - replica.agreed >= UNAGREED_TICKS && timeline.position < roster.last_tick;
        if epoch.vote.is_some() || roster.is_gathering() || is_too_far {
            return Ok(false);
        }
        let next_turn = || {
            self.queues
                .iter_mut()
                .map(InputQueue::next_input)
                .chain([turns::carrying(self.triggers.pop_front())])
                .collect()
        };
        let ran = epoch.advance((roster, timeline), self.settings.input_delay, next_turn)?;
        replica.publish(epoch.confirmed_tick(), &mut self.outlet, |hash| epoch.agreement.confirm(hash));
        if ran && let Err(table) = replica.timeline.world.audit_slice(self.settings.audit_records) {
            self.settings.audit_records = 0;
            self.outlet.notices.push(Notice::AuditFailed(table));
        }
        Ok(ran)
    }
}
