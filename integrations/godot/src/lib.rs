//! `tickwire-api` as Godot classes, and what the add-on's editor needs besides. A library is this crate and one call of [`export!`].
//!
//! The nodes are GDScript, in `addons/tickwire`. Points cross in Godot's axes: x is east, y is up and z is south.

mod authoring;
mod calls;
#[macro_use]
mod convert;
mod solving;

use std::sync::LazyLock;

use godot::prelude::*;
pub use tickwire_sim::Rules;

/// Makes a `cdylib` a Godot extension, for some rules. Call it once.
#[macro_export]
macro_rules! export {
    ($rules:expr) => {
        #[unsafe(no_mangle)]
        fn tickwire_godot_rules() -> $crate::Rules {
            $rules
        }
    };
}

unsafe extern "Rust" {
    safe fn tickwire_godot_rules() -> Rules;
}

fn rules() -> &'static Rules {
    static RULES: LazyLock<Rules> = LazyLock::new(tickwire_godot_rules);
    &RULES
}

struct Extension;

#[gdextension(entry_symbol = tickwire_init)]
unsafe impl ExtensionLibrary for Extension {}

#[allow(clippy::needless_question_mark)]
mod classes {
    use godot::global;
    use godot::prelude::*;
    use tickwire_api as api;

    use super::calls::{Held, report, report_status};
    use super::convert::{Lift, Lower, argument, bad};
    use super::rules;

    include!(concat!(env!("OUT_DIR"), "/classes.rs"));

    #[godot_api]
    impl TickwireWorldEvent {
        /// The field that has a name, or null.
        #[func]
        fn field(&self, name: GString) -> Option<Gd<TickwireField>> {
            self.fields.iter_shared().find(|field| field.bind().name == name)
        }
    }
}
