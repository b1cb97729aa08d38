//! Tests through the binary, and of the tools as a library. They are one crate, so that they link once.

mod authoring;
mod cli;
mod explaining;
mod files;
#[cfg(feature = "internet")]
mod internet;
mod library;
mod limits;
mod manual;
#[cfg(not(feature = "internet"))]
mod no_internet;
#[cfg(unix)]
mod play;
mod processes;
mod published_data;
mod saves;
mod script_words;
mod solving;

// Shared with the tests of the driver and of the rules, which use the parts that these do not.
#[allow(dead_code)]
#[path = "../../net/tests/matches/fixture.rs"]
mod fixture;
#[path = "../../tools/tests/rules/properties/mutations.rs"]
mod mutations;
#[allow(dead_code)]
#[path = "../../tools/tests/rules/properties/random.rs"]
mod random;
#[allow(dead_code)]
#[path = "../../tools/tests/rules/scenario.rs"]
mod scenario;
