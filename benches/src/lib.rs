//! The workloads that every figure comes from, shared by the timed benchmarks, the guards, the peers and wasm.
//!
//! A *rollback frame* is the worst frame that ggrs asks for by default: rewind 8 ticks, then 8 times step, save and hash.

mod busy;
#[cfg(feature = "harness")]
pub mod driven;
#[cfg(feature = "harness")]
pub mod files;
pub mod play;
pub mod scenes;
pub mod store;
pub mod timing;

/// The ticks that ggrs rolls back at most, by default.
pub const DEPTH: u64 = 8;

/// A whole number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A measurement, to about three figures.
pub fn rounded(figure: f64) -> String {
    match figure {
        100.0.. => grouped(figure.round() as u64),
        10.0.. => format!("{figure:.1}"),
        _ => format!("{figure:.2}"),
    }
}
