//! Names that a shell, the command line or a terminal could take for something else.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use super::LEVER;
use crate::cli::Sandbox;

const ODD: [&str; 3] = ["-dash", "it's a \"$name\" *", "a\x1b[2J\\\nerror: forged"];

/// Runs a command, and then in a shell each one that it suggests which `accepts` takes. Gives their exit statuses.
fn follow_suggestions(sandbox: &Sandbox, arguments: &[&OsStr], accepts: &[&str]) -> Vec<i32> {
    let program = env!("CARGO_BIN_EXE_tickwire");
    let mut command = Command::new(program);
    let output = command.current_dir(sandbox.path("")).env_remove("CARGO_MANIFEST_DIR").args(arguments).output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    let suggested = text.lines().filter_map(|line| line.strip_prefix("  tickwire "));
    let run = |rest: &str| {
        let mut shell = Command::new("bash");
        shell.current_dir(sandbox.path("")).args(["-c", &format!("\"$0\" {rest}"), program]);
        shell.output().unwrap().status.code().unwrap()
    };
    suggested.filter(|rest| accepts.iter().any(|word| rest.starts_with(word))).map(run).collect()
}

#[test]
fn suggested_commands_work_whatever_a_file_is_called() {
    let not_utf8 = cfg!(target_os = "linux").then(|| OsStr::from_bytes(b"caf\xe9"));
    for name in ODD.map(OsStr::new).into_iter().chain(not_utf8) {
        let sandbox = Sandbox::new();
        let follow = |line: &str, last: &OsStr, accepts: &[&str]| {
            let arguments: Vec<&OsStr> = line.split(' ').map(OsStr::new).chain([last]).collect();
            follow_suggestions(&sandbox, &arguments, accepts)
        };
        let mut out = OsStr::new("--out=").to_owned();
        out.push(name);
        assert_eq!(follow("new --", name, &["check", "run"]), [0, 0], "{name:?}");
        assert_eq!(follow("demo --peers 2 --ticks 20 --plant-desync 5", &out, &["diff", "view"]), [1, 0], "{name:?}");
        sandbox.write("l.toml", LEVER);
        sandbox.write("l.script", "never lever is on");
        assert_eq!(follow("soak l.toml --ticks 200 --seeds 1 --bots 1", &out, &["run"]), [1], "{name:?}");
    }
}

#[test]
fn a_files_name_stays_on_its_line_and_cannot_steer_the_terminal() {
    let name = "a\x1b[2J\r\u{9b}\u{202e}\nforged";
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{name}.toml"), "prop = [{ kind = 'dor' }]");
    sandbox.write("outer.toml", "include = \"gone\\nforged\"");
    for (line, status) in [
        ("run builtin --ticks 2 --record NAME.twr --save NAME.save", 0),
        ("verify NAME.twr NAME.save NAME.gone", 2),
        ("inspect NAME.twr", 0),
        ("view NAME.twr", 0),
        ("diff NAME.twr NAME.save", 2),
        ("check NAME.toml", 2),
        ("check outer.toml", 2),
        ("run builtin --ticks 1 --record NAME.toml", 2),
        ("new NAME.new", 0),
        ("run NAME.new.toml --ticks 1 --load NAME.save", 0),
        ("check builtin NAME", 2),
    ] {
        let arguments: Vec<String> = line.split(' ').map(|word| word.replace("NAME", name)).collect();
        let (out, err) = sandbox.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), status);
        let said = out + &err;
        assert!(!said.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']) && !said.contains("\nforged"), "{line}: {said}");
        assert!(said.contains("forged") || line.contains("--save"), "{line}: {said}");
    }
}
