//! The chasing enemies as a WebAssembly module with no imports. `benches/wasm` builds it, and times it from outside.
#![allow(unsafe_code, reason = "exporting a function by name is an unsafe attribute")]

use std::cell::RefCell;

use tickwire_benches::play::Play;
use tickwire_benches::scenes::horde;

thread_local! {
    static PLAY: RefCell<Option<Play>> = const { RefCell::new(None) };
}

fn with_play<R>(work: impl FnOnce(&mut Play) -> R) -> R {
    PLAY.with_borrow_mut(|play| work(play.as_mut().expect("`begin` comes first")))
}

/// Records the match.
#[unsafe(no_mangle)]
pub extern "C" fn begin(enemies: u32) {
    PLAY.set(Some(horde(enemies)));
}

/// Makes sure that there is a tick to run and a frame to roll back.
#[unsafe(no_mangle)]
pub extern "C" fn cue() {
    with_play(Play::cue);
}

/// Runs one tick.
#[unsafe(no_mangle)]
pub extern "C" fn tick() {
    with_play(Play::tick);
}

/// Runs one rollback frame.
#[unsafe(no_mangle)]
pub extern "C" fn roll_back() {
    with_play(Play::roll_back);
}

/// Runs the match to its end, and gives the first four bytes of the last hash.
#[unsafe(no_mangle)]
pub extern "C" fn finish() -> u32 {
    u32::from_be_bytes(with_play(Play::finish).0.as_chunks::<4>().0[0])
}
