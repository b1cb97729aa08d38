//! What gets through to one peer: anything at all, datagrams sent straight to it, and long datagrams.
//!
//! A peer cannot see that for itself, so every packet reports what its sender has heard. Each direction is judged alone.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::envelope::MAX_DATAGRAM_BYTES;

/// Every IPv4 path must carry this much.
const SHORT_DATAGRAM_BYTES: usize = 500;
/// A report names the longest datagram of this long a time, or up to twice that.
const LONGEST_WINDOW: Duration = Duration::from_millis(500);
/// Long datagrams count as blocked when so many in a row are not reported, for a round trip and this margin.
const UNREPORTED_LONG: u32 = 4;
const REPORT_MARGIN: Duration = Duration::from_millis(100);
/// How long until they are tried again.
const SHORT_PERIOD: Duration = Duration::from_secs(20);
/// How often a direct path that does not work is tried, at first and at length.
const MIN_PING_INTERVAL: Duration = Duration::from_millis(50);
const MAX_PING_INTERVAL: Duration = Duration::from_secs(1);

/// What the sender of a packet has heard from its receiver.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Report {
    /// How long ago it last heard anything, and anything that was not forwarded.
    silent_ms: Option<u16>,
    direct_silent_ms: Option<u16>,
    longest_bytes: u16,
}

/// Long datagrams that have been sent and not reported.
struct Unreported {
    bytes: usize,
    since: Duration,
    count: u32,
}

#[derive(Default)]
pub(super) struct Path {
    opened: Duration,
    /// When we last heard the peer.
    heard: Option<Duration>,
    heard_directly: Option<Duration>,
    /// When it last heard us.
    reached: Option<Duration>,
    reached_directly: Option<Duration>,
    /// The longest datagram received in the last window and in this one, and when this one began.
    longest: [usize; 2],
    window_began: Duration,
    unreported: Option<Unreported>,
    short_until: Duration,
    next_ping: Duration,
}

impl Path {
    pub(super) fn new(now: Duration) -> Self {
        Self { opened: now, ..Self::default() }
    }

    /// When each last heard the other, if they ever have.
    pub(super) fn last_contact(&self) -> Option<Duration> {
        self.reached
    }

    pub(super) fn silent_for(&self, now: Duration) -> Duration {
        now - self.reached.map_or(self.opened, |reached| reached.max(self.opened))
    }

    pub(super) fn is_direct(&self, now: Duration, timeout: Duration) -> bool {
        self.reached_directly.is_some_and(|reached| now - reached <= timeout)
    }

    /// Whether to try the direct path now. Both peers' tries together open a way through home routers.
    pub(super) fn take_ping(&mut self, now: Duration) -> bool {
        let is_due = now >= self.next_ping;
        if is_due {
            let failing_for = now - self.reached_directly.unwrap_or(self.opened);
            self.next_ping = now + (failing_for / 8).clamp(MIN_PING_INTERVAL, MAX_PING_INTERVAL);
        }
        is_due
    }

    pub(super) fn max_datagram_bytes(&self, now: Duration) -> usize {
        if now < self.short_until { SHORT_DATAGRAM_BYTES } else { MAX_DATAGRAM_BYTES }
    }

    pub(super) fn sent(&mut self, bytes: usize, now: Duration, round_trip: Duration) {
        if bytes <= SHORT_DATAGRAM_BYTES {
            return;
        }
        let unreported = self.unreported.get_or_insert(Unreported { bytes, since: now, count: 0 });
        unreported.bytes = unreported.bytes.min(bytes);
        unreported.count += 1;
        if unreported.count >= UNREPORTED_LONG && now - unreported.since > round_trip * 3 / 2 + REPORT_MARGIN {
            self.unreported = None;
            self.short_until = now + SHORT_PERIOD;
        }
    }

    pub(super) fn received(&mut self, bytes: usize, is_direct: bool, now: Duration) {
        self.heard = Some(now);
        if is_direct {
            self.heard_directly = Some(now);
        }
        if now - self.window_began > LONGEST_WINDOW {
            self.longest = [self.longest[1], 0];
            self.window_began = now;
        }
        self.longest[1] = self.longest[1].max(bytes);
    }

    pub(super) fn report(&self, now: Duration) -> Report {
        let age = |then: Option<Duration>| u16::try_from((now - then?).as_millis()).ok();
        Report {
            silent_ms: age(self.heard),
            direct_silent_ms: age(self.heard_directly),
            longest_bytes: self.longest[0].max(self.longest[1]).min(MAX_DATAGRAM_BYTES) as u16,
        }
    }

    pub(super) fn take_report(&mut self, report: Report, now: Duration) {
        let then = |age_ms: Option<u16>| Some(now.saturating_sub(Duration::from_millis(age_ms?.into())));
        self.reached = self.reached.max(then(report.silent_ms));
        self.reached_directly = self.reached_directly.max(then(report.direct_silent_ms));
        self.unreported.take_if(|unreported| unreported.bytes <= report.longest_bytes.into());
    }
}
