//! Reads the source of `tickwire-api`, and writes one C interface and each language's binding over it.
//!
//! Levels and sessions cross as numbers that are looked up, so that a null or a disposed one is an error. Whatever else comes
//! out is plain structs, which each binding copies into its own collections.

/// Appends a line to a `String`.
macro_rules! put {
    ($text:expr, $($line:tt)*) => {{
        $text.push_str(&format!($($line)*));
        $text.push('\n');
    }};
}

mod c;
mod cpp;
mod csharp;
mod godot;
mod javascript;
mod model;
mod reading;
mod rust;

pub use model::Api;

/// What each generated file begins with.
const NOTICE: &str = "Written by tickwire-bindgen from the source of tickwire-api. Do not edit it.";
