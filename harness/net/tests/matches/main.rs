//! Real ggrs peers on a simulated network, each checked against a plain run of its confirmed inputs.

mod bad_networks;
mod campaigns;
mod fixture;
mod handshake;
mod levels;
mod membership;
mod rollback;

// Shared with the tests of the rules, which use the parts that these do not.
#[allow(dead_code)]
#[path = "../../../tools/tests/rules/properties/random.rs"]
mod random;
#[allow(dead_code)]
#[path = "../../../tools/tests/rules/scenario.rs"]
mod scenario;
