//! The corpus's checks, for `corpus.js` to call.

/// Compares what the stored files give here with what is pinned.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn check_corpus() -> Result<String, String> {
    tickwire_corpus::check().map_err(|cause| cause.to_string())
}

/// A new replay, made here.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn record(seed: u32) -> Result<Vec<u8>, String> {
    tickwire_corpus::record(seed.into()).map_err(|cause| cause.to_string())
}

/// Checks every tick of a replay, and says where it ends.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn verify(replay: &[u8]) -> Result<String, String> {
    tickwire_corpus::verify(replay).map_err(|cause| cause.to_string())
}
