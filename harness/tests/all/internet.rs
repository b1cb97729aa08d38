//! `relay`, `host --relay` and `join CODE` as processes, on loopback.

use std::process::Command;
use std::time::{Duration, Instant};

use tickwire_harness::net::{Driver, Settings};
use tickwire_iroh::{Internet, JoinCode, RelayTicket};
use tickwire_sim::{PlayerId, Rules};

use crate::cli::{Sandbox, words};
use crate::processes::{Process, TIMEOUT};

fn start(sandbox: &Sandbox, arguments: &str) -> Process {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickwire"));
    Process::of(command.current_dir(sandbox.path("")).args(words(arguments)).arg("--json"))
}

fn after(process: &Process, label: &str) -> String {
    process.says(label).strip_prefix(label).unwrap().into()
}

/// A relay and its text. `options` begins with the address to listen on.
pub fn relay(sandbox: &Sandbox, options: &str) -> (Process, String) {
    let relay = start(sandbox, &format!("relay --listen {options}"));
    let text = after(&relay, "Relay: ");
    (relay, text)
}

fn host(sandbox: &Sandbox, text: &str, options: &str) -> (Process, String) {
    let host = start(sandbox, &format!("host --bot --relay {text} {options}"));
    let code = after(&host, "Join code: ");
    (host, code)
}

fn address_in(text: &str) -> String {
    text.parse::<RelayTicket>().unwrap().address().to_string()
}

#[track_caller]
fn is_refused(sandbox: &Sandbox, command: &str, wanted: &str) {
    let refusal = sandbox.json(&words(command), 2);
    assert!(refusal["error"].as_str().unwrap().contains(wanted), "{refusal}");
}

#[test]
fn guests_join_by_a_pasted_code_and_all_end_on_one_hash() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0");
    let (host, code) = host(&sandbox, &text, "--wait-for 3 --ticks 120 --timeout 30 --record match.twr");
    let guests = [code.clone(), format!("\"{}\".\n", code.to_uppercase())]
        .map(|pasted| start(&sandbox, &format!("join {pasted} --bot --timeout 30")));
    let end = host.result();
    assert!(end["ok"] == true && end["tick"] == 120, "{end}");
    for guest in guests.map(Process::result) {
        assert!(guest["ok"] == true && guest["hash"] == end["hash"] && guest["address"] != end["address"], "{guest}");
    }
    assert_eq!(sandbox.json(&words("verify match.twr"), 0)["replays"][0]["hash"], end["hash"]);
}

#[test]
fn a_games_own_peer_learns_the_others_addresses_from_the_command_line() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0");
    let (host, code) = host(&sandbox, &text, "--wait-for 3 --timeout 30");
    let _guest = start(&sandbox, &format!("join {code} --bot --player 1 --timeout 30"));
    host.says("player 1 joined");

    let code: JoinCode = code.parse().unwrap();
    let transport = Internet::open(code.relay()).unwrap();
    let monitor = transport.monitor();
    let mut settings = Settings::playing([PlayerId(2)]);
    settings.key = code.key();
    settings.timeout = TIMEOUT;
    let mut driver = Driver::join(&Rules::standard(), transport, code.host(), &settings).unwrap();
    let began = Instant::now();
    while driver.peers().filter(|peer| monitor.route(&peer.address).is_some()).count() < 2 {
        assert!(began.elapsed() < TIMEOUT, "it has no link of its own to the guest");
        driver.advance().unwrap();
        std::thread::sleep(Duration::from_millis(4));
    }
    assert_eq!(driver.stats().dropped.malformed, 0);
}

#[test]
fn a_damaged_code_another_key_and_a_host_that_has_left_are_each_named() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0");
    let (host, code) = host(&sandbox, &text, "--wait-for 2");
    let refuses_code = |code: &str, wanted| is_refused(&sandbox, &format!("join {code} --bot"), wanted);
    let wrong = if code[40..].starts_with('a') { 'b' } else { 'a' };
    refuses_code(&format!("{}{wrong}{}", &code[..40], &code[41..]), "the join code is mistyped");
    refuses_code(&code[..80], "the join code is cut short");
    refuses_code(&code[9..], "its beginning is cut off");
    refuses_code(&text, "this is a relay's text, and a join code is needed");
    refuses_code(&format!("{code} --key sesame"), "leave out --key");
    is_refused(&sandbox, &format!("host --bot --relay {}", &text[..30]), "the relay's text is cut short");
    is_refused(&sandbox, "host --bot --relay 127.0.0.1", "this is not a relay's text");

    let read: JoinCode = code.parse().unwrap();
    let with_another_key = JoinCode::generate(read.relay().clone(), read.host());
    refuses_code(&format!("{with_another_key} --timeout 30"), "another key than the join code's");
    drop(host);
    refuses_code(&format!("{code} --timeout 1"), "is not at the relay");
}

#[test]
fn a_text_outlives_a_restart_but_not_a_new_token_or_identity() {
    let sandbox = Sandbox::new();
    let (first, text) = relay(&sandbox, "127.0.0.1:0");
    let address = address_in(&text);
    let (host, code) = host(&sandbox, &text, "--wait-for 2 --timeout 30");
    let refuses_both = |wanted| {
        is_refused(&sandbox, &format!("host --bot --relay {text}"), wanted);
        is_refused(&sandbox, &format!("join {code} --bot"), wanted);
    };
    drop(first);
    host.says("only direct links work for now");
    refuses_both("cannot be reached");

    let (again, same_text) = relay(&sandbox, &address);
    assert_eq!(same_text, text);
    host.says("the relay is back");
    let _guest = start(&sandbox, &format!("join {code} --bot --player 1 --timeout 30"));
    host.says("player 1 joined");
    drop(again);

    for (change, wanted) in [("--new-token", "refuses the token"), ("--identity other.key", "does not match the pin")] {
        let _relay = relay(&sandbox, &format!("{address} {change}"));
        refuses_both(wanted);
    }
}

#[test]
fn a_full_match_is_named() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0");
    let (_host, code) = host(&sandbox, &text, "--max-players 1");
    is_refused(&sandbox, &format!("join {code} --bot --timeout 30"), "cannot join the match: it is full");
}

#[test]
fn a_full_relay_is_named() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0 --max-connections 1");
    let (_host, code) = host(&sandbox, &text, "--wait-for 2");
    is_refused(&sandbox, &format!("join {code} --bot"), "is full");
}

#[test]
fn a_relay_that_cannot_start_says_why_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let (_relay, text) = relay(&sandbox, "127.0.0.1:0");
    sandbox.write("notes.txt", "mine");
    let before = sandbox.read("tickwire-relay.key");
    for (options, wanted) in [
        (&*format!("{} --new-token", address_in(&text)), "cannot listen on"),
        ("127.0.0.1:0 --identity notes.txt --new-token", "notes.txt: it is not a relay's identity"),
        ("127.0.0.1:0 --identity no/such.key", "cannot be written"),
        ("127.0.0.1:0 --public https://a", "--public cannot be"),
    ] {
        is_refused(&sandbox, &format!("relay --listen {options}"), wanted);
    }
    assert_eq!(sandbox.names(""), ["notes.txt", "tickwire-relay.key"]);
    assert_eq!((sandbox.read("notes.txt"), sandbox.read("tickwire-relay.key")), (b"mine".to_vec(), before));
}

#[cfg(unix)]
#[test]
fn a_relay_that_is_told_to_stop_reports_its_public_address() {
    let (relay, text) = relay(&Sandbox::new(), "127.0.0.1:0 --public relay.example:443");
    assert!(Command::new("sh").args(["-c", &format!("kill {}", relay.child.id())]).status().unwrap().success());
    let end = relay.result();
    assert!(end["ok"] == true && end["relay"] == text && end["public"] == address_in(&text), "{end}");
    assert_eq!(end["public"], "relay.example:443");
}
