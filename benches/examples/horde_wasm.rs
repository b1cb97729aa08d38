//! The chasing enemies as a WebAssembly module. `benches/wasm` builds it, and times it from outside.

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
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn begin(enemies: u32) {
    PLAY.set(Some(horde(enemies)));
}

/// Makes sure that there is a tick to run and a frame to roll back.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn cue() {
    with_play(Play::cue);
}

/// Runs one tick.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn tick() {
    with_play(Play::tick);
}

/// Runs one rollback frame.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn roll_back() {
    with_play(Play::roll_back);
}

/// Runs the match to its end, and gives the start of the last hash.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn finish() -> String {
    format!("{:.8}", with_play(Play::finish))
}
