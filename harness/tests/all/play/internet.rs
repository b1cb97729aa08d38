//! People at terminals who meet at a relay, on loopback.

use super::matches::LEVEL;
use super::terminal::TestTerminal;
use crate::cli::Sandbox;
use crate::internet::relay;

#[test]
fn a_guest_joins_by_the_code_that_the_hosts_terminal_shows() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0");
    let mut host = TestTerminal::plays(&sandbox, LEVEL, &format!("--host --relay {text} --timeout 600"));
    host.sees("Join code:");
    let written = String::from_utf8_lossy(&host.bytes).into_owned();
    let code = written.split_once("Join code: ").unwrap().1.lines().next().unwrap();
    let mut guest = TestTerminal::runs(&sandbox, &format!("play --join {code} --player 7 --timeout 600"));
    host.sees("player 7 joined");
    guest.sees("┌ p1 ").sees("lever (off)").types("e").sees("lever is on.");
    host.sees("lever (on)");
    // The time-out is long, so only the goodbye explains this.
    guest.types("q").is_back_with(0);
    host.sees("player 7 left");
}
