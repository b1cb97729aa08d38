//! People at terminals in one match, on loopback UDP.

use super::terminal::{CTRL_C, TestTerminal};
use crate::cli::{Sandbox, words};

pub const LEVEL: &str = "room = [{ id = 'hall', spawn = [[0, 0], [0, 1]] }]
    prop = [{ id = 'lever', kind = 'switch', at = [1, 0] }]";

/// The options that reach a host. The time-out is long, so that only a farewell explains a prompt leave.
fn way_to(host: &mut TestTerminal) -> String {
    let port = host.waits_for("address", |screen| {
        let (port, _) = screen.split_once("Listening on 127.0.0.1:")?.1.split_once(". ")?;
        port.parse::<u16>().ok()
    });
    format!("127.0.0.1:{port} --timeout 600")
}

#[test]
fn two_people_play_and_a_third_watches() {
    let sandbox = Sandbox::new();
    sandbox.write("level.toml", LEVEL);
    let mut host = TestTerminal::runs(&sandbox, "host level.toml --listen 127.0.0.1:0 --timeout 600 --wait-for 2");
    let way = way_to(host.sees("Waiting for players"));
    let mut guest = TestTerminal::runs(&sandbox, &format!("join {way} --player 7 --record guest.twr"));
    host.sees("player 7 joined").sees("peers 1").sees("lever (off)");
    guest.sees("┌ p1 ").sees("lever (off)").types("e").sees("lever is on.");
    host.sees("lever (on)").sees("p1").sees("ping").sees("rollbacks").sees("in sync to");

    let mut watcher = TestTerminal::runs(&sandbox, &format!("play --watch --join {way}"));
    watcher.sees("lever (on)").types("e").sees("You are only watching.").types("\t").sees("┌ p1 ");
    guest.types(CTRL_C).is_back_with(0);
    host.sees("player 7 left").sees("lever (on)");
    assert!(host.types("q").is_back_with(0).contains("player 7 left"));
    assert_eq!(sandbox.json(&words("verify guest.twr"), 0)["replays"][0]["truncated"], false);
}

#[test]
fn ctrl_c_makes_a_bot_leave_cleanly_and_finish_its_recording() {
    let sandbox = Sandbox::new();
    let mut host = TestTerminal::plays(&sandbox, LEVEL, "--host --bots 1 --listen 127.0.0.1:0 --timeout 600");
    let mut bot =
        TestTerminal::runs(&sandbox, &format!("join {} --bot --player 7 --record bot.twr", way_to(&mut host)));
    bot.sees("player 7 joined").types(CTRL_C).is_back_with(0);
    host.sees("player 7 left");
    assert_eq!(sandbox.json(&words("verify bot.twr"), 0)["replays"][0]["truncated"], false);
}

#[test]
fn people_chat_in_the_lobby_and_then_pause_lock_change_the_delay_and_kick() {
    let sandbox = Sandbox::new();
    sandbox.write("level.toml", LEVEL);
    let mut host =
        TestTerminal::runs(&sandbox, "host level.toml --listen 127.0.0.1:0 --timeout 600 --wait-for 3 --max-players 4");
    let way = way_to(host.sees("Waiting for players"));
    let mut guest = TestTerminal::runs(&sandbox, &format!("join {way} --player 7"));
    guest.sees("players: 2 of 4").types("\x1b[200~q\x1b[201~/quick, \x1b[200~do\rbegin\x1b[201~!");
    guest.sees("say: quick, do begin!_").types("\r");
    host.sees("player 7 says: quick, do begin!").types("b").sees("lever (off)");

    guest.sees("lever (off)").types("m").sees("[p] Pause").types(">").sees("delay 3").types("p");
    host.sees("┌ Paused").types("+++-").sees("2 of 6").types("l").sees("2 of 6, locked");
    let told = sandbox.run(&words(&format!("join {way} --bot")), 2).1;
    assert!(told.contains("it is locked"), "{told}");
    host.types("\x1b[B")
        .sees("[k] Kick player 7")
        .types("k")
        .sees("Kick player 7?")
        .types("y")
        .sees("player 7 was kicked");
    assert!(guest.is_back_with(1).contains("this peer was kicked from the match"));
    host.types("p").sees("resumed").types("m").sees("lever (off)");
}
