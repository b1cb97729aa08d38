//! The C interface over `tickwire-api`. A library is this crate and one call of [`export!`].
//!
//! No call unwinds or trusts a handle. Each returns 0 or its kind of error, and leaves the message for `tw_last_error`.

#[macro_use]
mod abi;
mod calls;
mod handles;
#[cfg(target_arch = "wasm32")]
mod web;

use std::sync::LazyLock;

pub use tickwire_sim::Rules;

/// Makes a `cdylib` or a `staticlib` export the whole interface, for some rules. Call it once.
#[macro_export]
macro_rules! export {
    ($rules:expr) => {
        #[unsafe(no_mangle)]
        fn tickwire_game_rules() -> $crate::Rules {
            $rules
        }
    };
}

unsafe extern "Rust" {
    safe fn tickwire_game_rules() -> Rules;
}

fn rules() -> &'static Rules {
    static RULES: LazyLock<Rules> = LazyLock::new(tickwire_game_rules);
    &RULES
}

// Some calls have no argument that needs `unsafe`, and some no result.
#[allow(unused_unsafe, clippy::needless_question_mark, clippy::unit_arg)]
mod exports {
    use tickwire_api as api;

    use super::abi::{Abi, about, lift_list, lift_pointer, lift_text};
    use super::calls::report;
    use super::{handles, rules};

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
