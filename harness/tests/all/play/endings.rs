//! However the client ends, the terminal is as it was and the recording is whole.

use super::terminal::{CTRL_C, TestTerminal};
use crate::cli::{Sandbox, words};

#[test]
fn ctrl_c_and_every_signal_end_it_as_q_does() {
    for ending in [CTRL_C, "INT", "TERM", "HUP", "QUIT"] {
        let sandbox = Sandbox::new();
        let mut person = TestTerminal::plays(&sandbox, "name = 'empty'", "--record me.twr");
        person.walks_to([1, 0]);
        let left = if ending == CTRL_C { person.types(ending) } else { person.signals(ending) }.is_back_with(0);
        let replay = &sandbox.json(&words("verify me.twr"), 0)["replays"][0];
        assert!(replay["truncated"] == false && left.contains(replay["hash"].as_str().unwrap()), "{ending:?}: {left}");
    }
}

#[test]
fn an_error_is_left_on_the_ordinary_screen() {
    let sandbox = Sandbox::new();
    let silent = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut person = TestTerminal::runs(&sandbox, &format!("join {} --timeout 1", silent.local_addr().unwrap()));
    assert!(person.is_back_with(2).contains("is it running at that address?"));
    assert!(String::from_utf8_lossy(&person.bytes).contains("\x1b[?1049h"));
}

#[test]
fn what_cannot_work_is_refused_before_anything_is_played() {
    let sandbox = Sandbox::with_vault();
    for (command, cause) in [
        ("play", "needs a terminal"),
        ("host", "add --bot or --watch"),
        ("join 127.0.0.1", "add --bot or --watch"),
        ("play --watch", "nobody to watch"),
        ("play --bots 32", "32 seats at most"),
        ("play --key sesame", "--host"),
        ("play vault.toml --record vault.toml", "would destroy it"),
    ] {
        assert!(sandbox.json(&words(command), 2)["error"].as_str().unwrap().contains(cause), "{command}");
    }
    assert!(TestTerminal::runs(&sandbox, "play --save nowhere/my.save").is_back_with(2).contains("cannot write it"));
}
