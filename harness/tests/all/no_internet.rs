//! A build without the feature `internet`.

use crate::cli::{Sandbox, words};

#[test]
fn each_command_that_needs_the_feature_names_it() {
    let sandbox = Sandbox::new();
    let without_prefix = format!("join {} --bot", "a1".repeat(50));
    for command in
        ["relay --listen 127.0.0.1:0", "host --bot --relay twrelay_0", "join 'TWJOIN_0' --bot", &without_prefix]
    {
        let refusal = sandbox.json(&words(command), 2);
        assert!(refusal["error"].as_str().unwrap().ends_with("build with --features internet"), "{refusal}");
    }
    assert!(sandbox.names("").is_empty());
}

#[cfg(unix)]
#[test]
fn so_does_the_terminal_client() {
    for command in ["play --host --relay twrelay_0", "play --join twjoin_0"] {
        let shown = crate::play::TestTerminal::runs(&Sandbox::new(), command).is_back_with(2);
        assert!(shown.contains("needs the feature `internet`"), "{shown}");
    }
}
