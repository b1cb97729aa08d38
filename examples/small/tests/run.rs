//! Runs each example.

use std::process::Command;

/// The one line that both peers print.
fn agreed_line(program: &str) -> String {
    let output = Command::new(program).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    assert!(output.status.success() && lines.len() == 2 && lines[0] == lines[1], "{text}");
    lines[0].into()
}

#[test]
fn the_tutorials_code_is_its_program_and_ends_in_sync() {
    let page = include_str!("../../../docs/tutorial.md").replace('\r', "");
    let blocks: Vec<&str> = page.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(blocks.join("\n"), include_str!("../src/bin/tutorial.rs").replace('\r', ""));
    assert!(agreed_line(env!("CARGO_BIN_EXE_tutorial")).starts_with("the door is open"));
}

#[test]
fn a_plain_ggrs_loop_runs_each_command_once_and_ends_in_sync() {
    assert!(agreed_line(env!("CARGO_BIN_EXE_plain_ggrs")).contains(": 100 presses"));
}
