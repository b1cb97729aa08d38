//! A member runs the ticks that are due, and confirms those that can no longer be undone.

use super::{Core, Role, UNAGREED_TICKS};
use crate::pacer::InputDelay;
use crate::roster::Vote;
use crate::settings::MAX_WINDOW;
use crate::{DriverError, Notice, Stage};

impl Core {
    /// As [`Driver::set_input_delay`](crate::Driver::set_input_delay).
    pub fn set_input_delay(&mut self, ticks: Option<usize>) -> Result<(), DriverError> {
        if let Some(ticks) = ticks {
            DriverError::check_limit("the input delay in ticks", MAX_WINDOW, ticks)?;
            self.input_delay = InputDelay::fixed(ticks);
        } else {
            self.input_delay.start_following();
        }
        Ok(())
    }

    fn follow_round_trip(&mut self) {
        let Role::Member { replica, .. } = &self.role else { return };
        let links = replica.roster().members.iter().filter_map(|member| self.connections.links.get(&member.id));
        let round_trip = links.map(|link| link.round_trip).max().unwrap_or_default();
        let period = self.tick_period();
        // In lockstep a late input stalls the match, so there the delay covers jitter and a lost datagram too.
        let one_way = if self.settings.max_prediction == 0 { round_trip * 5 / 8 + period * 2 } else { round_trip / 2 };
        self.input_delay.follow(self.connections.now, one_way, period);
    }

    pub(super) fn run_due_frames(&mut self) -> Result<(), DriverError> {
        self.follow_round_trip();
        let now = self.connections.now;
        let period = self.tick_period();
        while let Role::Member { epoch, replica } = &self.role
            && self.pacer.wait(now, period).is_zero()
        {
            let advantage = epoch.frame_advantage();
            let roster = replica.roster();
            let is_idle = roster.is_gathering() || roster.is_paused || replica.timeline.position >= roster.last_tick;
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
        if epoch.vote.is_some() || roster.is_gathering() || roster.is_paused || is_too_far {
            return Ok(false);
        }
        let ran = epoch.advance(roster, timeline, self.input_delay.ticks, &mut |tick| self.inputs.next_turn(tick))?;
        replica.complete_up_to(epoch.complete_tick(), &mut |hash| epoch.hashes.push(hash));
        if ran && let Err(table) = replica.timeline.world.audit_slice(self.settings.audit_records) {
            self.settings.audit_records = 0;
            self.output.notices.push(Notice::AuditFailed(table));
        }
        Ok(ran)
    }

    pub(super) fn confirm_ticks(&mut self) {
        let Role::Member { epoch, replica } = &mut self.role else { return };
        let may_give_way = replica.roster().is_provisional() || epoch.vote.as_ref().is_some_and(Vote::loses_a_peer);
        // Lockstep never shows a prediction, so it confirms at once, and takes a snapshot if it has to give way.
        if self.settings.max_prediction == 0 {
            replica.confirm_up_to(replica.timeline.complete, &mut self.output);
        } else if !may_give_way {
            replica.confirm_up_to(epoch.hashes.common_tick(), &mut self.output);
        }
    }

    pub(super) fn measure_stall(&mut self, has_moved: bool) {
        let has_ended = self.role.replica().is_some_and(|it| it.timeline.world.tick() >= it.roster().last_tick);
        let stage = self.stage();
        let is_first_join = stage == Stage::Joining && !self.inputs.is_in_doubt() && self.is_voter;
        if has_ended || is_first_join || matches!(stage, Stage::Gathering | Stage::Paused) {
            self.stall_meter.rest();
        } else {
            self.stall_meter.measure(self.connections.now, self.tick_period(), has_moved);
        }
    }
}
