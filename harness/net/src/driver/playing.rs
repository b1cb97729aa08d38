//! A member runs the ticks that are due.

use super::{Driver, Role, UNAGREED_TICKS};
use crate::{DriverError, InputQueue, Notice, Transport, turns};

impl<T: Transport> Driver<T> {
    pub(super) fn run_due_frames(&mut self) -> Result<(), DriverError> {
        let now = self.connections.now;
        let period = self.tick_period();
        while let Role::Member { epoch, replica } = &self.role
            && self.pacer.wait(now, period).is_zero()
        {
            let advantage = epoch.frame_advantage();
            let roster = replica.roster();
            let is_idle = roster.is_gathering() || replica.timeline.position >= roster.last_tick;
            if self.run_frame()? {
                self.pacer.ran(now, period, advantage);
            } else {
                let lost = self.pacer.stalled(now, period);
                self.connections.stats.stalls += if is_idle { 0 } else { lost };
                break;
            }
        }
        Ok(())
    }

    /// Says whether a frame ran.
    pub(super) fn run_frame(&mut self) -> Result<bool, DriverError> {
        let Role::Member { epoch, replica } = &mut self.role else { return Ok(false) };
        let roster = &replica.history.current.roster;
        let timeline = &mut replica.timeline;
        let is_too_far =
            timeline.world.tick() - replica.agreed >= UNAGREED_TICKS && timeline.position < roster.last_tick;
        if epoch.vote.is_some() || roster.is_gathering() || is_too_far {
            return Ok(false);
        }
        let mut next_turn = || {
            let trigger = turns::trigger_input(self.triggers.pop_front());
            self.input_queues.iter_mut().map(InputQueue::next_input).chain([trigger]).collect()
        };
        let ran = epoch.advance(roster, timeline, self.settings.input_delay, &mut next_turn)?;
        replica.confirm_up_to(epoch.confirmed_tick(), &mut self.output, &mut |hash| epoch.hashes.confirm(hash));
        if ran && let Err(table) = replica.timeline.world.audit_slice(self.settings.audit_records) {
            self.settings.audit_records = 0;
            self.output.notices.push(Notice::AuditFailed(table));
        }
        Ok(ran)
    }
}
