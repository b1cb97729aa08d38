//! Ctrl-C, a request to terminate and a hang-up, held back so that a command can finish its recording first.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM, TERM_SIGNALS};
use signal_hook::flag;

use super::Failure;

pub(super) struct Interruption {
    /// The last signal that came, or 0.
    signal: Arc<AtomicUsize>,
    is_released: Arc<AtomicBool>,
}

impl Interruption {
    /// Leaves out QUIT, which is then the way to end a rule that never returns.
    pub(super) fn catch() -> Result<Self, Failure> {
        Self::of(&[SIGINT, SIGTERM])
    }

    /// For a peer, which has others to tell and may have a terminal to give back.
    pub(super) fn catch_all() -> Result<Self, Failure> {
        Self::of(TERM_SIGNALS)
    }

    fn of(signals: &[c_int]) -> Result<Self, Failure> {
        let caught = Self { signal: Arc::default(), is_released: Arc::default() };
        let signals = signals.iter().copied();
        #[cfg(unix)]
        let signals = signals.chain((!ignores_hang_up()).then_some(signal_hook::consts::SIGHUP));
        for signal in signals {
            flag::register_conditional_default(signal, caught.is_released.clone())
                .and_then(|_| flag::register_usize(signal, caught.signal.clone(), signal as usize))
                .map_err(|cause| Failure::new(format_args!("cannot catch signal {signal}: {cause}")))?;
        }
        Ok(caught)
    }

    /// The signal that has come, if one has.
    pub(super) fn signal(&self) -> Option<c_int> {
        Some(self.signal.load(Ordering::SeqCst) as c_int).filter(|&signal| signal != 0)
    }

    /// Lets signals end the process at once again, and gives any that came before.
    pub(super) fn release(self) -> Option<c_int> {
        self.is_released.store(true, Ordering::SeqCst);
        self.signal()
    }
}

/// Whether this was started under `nohup`, which must go on working.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    use std::io::{self, IsTerminal};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    match ignored {
        Some(mask) => mask >> (signal_hook::consts::SIGHUP - 1) & 1 == 1,
        // Other systems do not say, but `nohup` leaves no output on a terminal.
        None => !io::stdout().is_terminal() && !io::stderr().is_terminal(),
    }
}
