//! Real ggrs peers on a simulated network, each checked against a plain run of its confirmed inputs.

mod bad_networks;
mod campaigns;
mod fixture;
mod ground;
mod handshake;
mod healing;
mod keyframes;
mod levels;
mod lobby;
mod membership;
mod outages;
mod paths;
mod presses;
mod rollback;
mod seeds;
mod udp;

// Shared with the tests of the rules, which use the parts that these do not.
#[allow(dead_code)]
#[path = "../../../tools/tests/rules/properties/random.rs"]
mod random;
#[allow(dead_code)]
#[path = "../../../tools/tests/rules/scenario.rs"]
mod scenario;
