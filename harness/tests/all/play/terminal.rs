//! Someone who runs the binary in a terminal, presses keys and reads the screen.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::cli::Sandbox;

/// Far longer than any step takes. It only keeps a broken build from hanging.
const TIMEOUT: Duration = Duration::from_secs(90);

pub const ESC: &str = "\x1b";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_C: &str = "\x03";

pub struct TestTerminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    /// The terminal's modes before the program ran.
    modes: String,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    terminal: vt100::Parser,
    /// All that the program has written.
    pub bytes: Vec<u8>,
}

/// The player's square, from the position under the map.
fn square(screen: &str) -> Option<[i32; 2]> {
    position(screen).map(|at| at.map(|along| along.floor() as i32))
}

fn position(screen: &str) -> Option<[f64; 2]> {
    let mut numbers = screen.split_once("─ at ")?.1.split_once("   tick")?.0.split(", ");
    Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
}

impl TestTerminal {
    pub fn runs(sandbox: &Sandbox, arguments: &str) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", &format!("exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_tickwire")]);
        command.cwd(sandbox.write("folder", "").parent().unwrap());
        let modes = format!("{:?}", pty.master.get_termios().unwrap());
        let (sender, output) = channel();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let child = pty.slave.spawn_command(command).unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let keyboard = pty.master.take_writer().unwrap();
        let terminal = vt100::Parser::default();
        Self { child, pty: pty.master, modes, keyboard, output, terminal, bytes: Vec::new() }
    }

    /// Plays a level, once its first frame is up.
    pub fn plays(sandbox: &Sandbox, level: &str, options: &str) -> Self {
        sandbox.write("level.toml", level);
        let mut person = Self::runs(sandbox, &format!("play level.toml {options}"));
        person.sees("q leave");
        person
    }

    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).and_then(|()| self.keyboard.flush()).unwrap();
        self
    }

    pub fn screen(&self) -> String {
        self.terminal.screen().contents()
    }

    /// Takes in what has been written, and says whether more can come.
    fn reads(&mut self) -> bool {
        let Ok(first) = self.output.recv_timeout(TIMEOUT) else { return false };
        for bytes in std::iter::once(first).chain(self.output.try_iter()) {
            self.terminal.process(&bytes);
            self.bytes.extend(bytes);
        }
        true
    }

    #[track_caller]
    pub fn waits_for<T>(&mut self, what: &str, find: impl Fn(&str) -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            if let Some(found) = find(&self.screen()) {
                return found;
            }
            assert!(self.reads() && began.elapsed() < TIMEOUT, "no {what:?} in\n{}", self.screen());
        }
    }

    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        self.waits_for(words, |screen| screen.contains(words).then_some(()));
        self
    }

    #[track_caller]
    pub fn no_longer_sees(&mut self, words: &str) -> &mut Self {
        self.waits_for(&format!("end to {words}"), |screen| (!screen.contains(words)).then_some(()));
        self
    }

    /// Steps to a square, along x and then y.
    #[track_caller]
    pub fn walks_to(&mut self, goal: [i32; 2]) -> &mut Self {
        let mut at = self.waits_for("position", square);
        while at != goal {
            let axis = usize::from(at[0] == goal[0]);
            self.types([["a", "d"], ["s", "w"]][axis][usize::from(goal[axis] > at[axis])]);
            // The position is rounded, so on a square's edge it could be either side.
            let is_on_edge =
                |screen: &str| position(screen).is_some_and(|at| at.iter().any(|along| along.fract() == 0.0));
            at = self.waits_for("step", |screen| square(screen).filter(|&now| now != at && !is_on_edge(screen)));
        }
        self
    }

    pub fn resizes(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.terminal.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn signals(&mut self, signal: &str) -> &mut Self {
        let kill = format!("kill -{signal} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    /// Waits for the end, checks that the terminal is as it was found, and gives what is left on it.
    #[track_caller]
    pub fn is_back_with(&mut self, status: u32) -> String {
        let began = Instant::now();
        while self.reads() && began.elapsed() < TIMEOUT {}
        assert!(began.elapsed() < TIMEOUT, "it goes on:\n{}", self.screen());
        assert_eq!(self.child.wait().unwrap().exit_code(), status, "{}", self.screen());
        assert!(!self.terminal.screen().alternate_screen() && !self.terminal.screen().hide_cursor());
        assert_eq!(format!("{:?}", self.pty.get_termios().unwrap()), self.modes);
        self.screen()
    }
}

impl Drop for TestTerminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}
