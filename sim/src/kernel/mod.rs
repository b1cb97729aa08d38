//! The kernel: all that every level needs, whatever it holds. It names no feature and no kind of prop.

// From the lowest to the highest. None uses one that comes after it.
pub(crate) mod num;

pub(crate) mod dice;

pub(crate) mod data;

pub(crate) mod versions;

pub(crate) mod store;

pub(crate) mod content;

pub(crate) mod messages;

pub(crate) mod tick;

pub(crate) mod signals;

pub(crate) mod kinds;

pub(crate) mod space;

pub(crate) mod lifecycle;

pub(crate) mod commands;

pub(crate) fn register(rules: &mut tick::Registry) {
    tick::register(rules);
    signals::register(rules);
    kinds::register(rules);
    space::register(rules);
    lifecycle::register(rules);
    commands::register(rules);
}
