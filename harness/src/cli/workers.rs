//! Runs this program again, so that a joiner or a soak's seed shares no rules and no statics with anything before it.
//!
//! A worker gets the same arguments, so that a game's `main` builds the same rules, and one variable in its environment
//! that [`Game::main`] looks for. Requests go to its standard input and answers come on its standard output, each behind a
//! marker, so that whatever the game prints there is passed over. It ends when its input closes, however its parent ended.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{env, thread};

use tickwire_tools::internal::{Isolation, JoinerService, Launcher, Role, Service, SoakService, Worker};

use super::{Game, Status, note};

const VARIABLE: &str = "TICKWIRE_WORKER";
const ROLES: [(Role, &str); 2] = [(Role::Joiner, "joiner"), (Role::Soak, "soak")];
/// Its first byte is in no UTF-8 text, and nowhere else in it.
const MARKER: &[u8] = b"\xfftickwire-worker";
/// How long a game's `main` may take to get to the command line. It may be waiting for input that never comes.
const START_TIMEOUT: Duration = Duration::from_secs(20);

fn write_frame(sink: &mut dyn Write, payload: &[u8]) -> io::Result<()> {
    sink.write_all(&[MARKER, &(payload.len() as u64).to_le_bytes(), payload].concat())?;
    sink.flush()
}

fn read_frame(source: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let ended = |_| io::Error::other("it ended");
    let mut matched = 0;
    while matched < MARKER.len() {
        let mut byte = [0];
        source.read_exact(&mut byte).map_err(ended)?;
        matched = if byte[0] == MARKER[matched] { matched + 1 } else { usize::from(byte[0] == MARKER[0]) };
    }
    let mut length = [0; 8];
    source.read_exact(&mut length).map_err(ended)?;
    let length = u64::from_le_bytes(length);
    let mut payload = Vec::new();
    if source.take(length).read_to_end(&mut payload)? as u64 == length {
        Ok(payload)
    } else {
        Err(io::Error::other("it ended"))
    }
}

/// What a worker says first, so that one with other rules is not taken for a desync.
fn greeting(game: &Game) -> Vec<u8> {
    let versions = game.rules.versions();
    format!("{} {} {}", versions.game, versions.game_version, versions.rules).into_bytes()
}

/// This program, with nothing to read and nobody to hear it.
pub(super) fn this_program() -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    #[cfg(unix)]
    if let Some(name) = env::args_os().next() {
        std::os::unix::process::CommandExt::arg0(&mut command, name);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Process {
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    _child: KillOnDrop,
}

impl Worker for Process {
    fn send(&mut self, request: &[u8]) -> io::Result<()> {
        write_frame(&mut self.requests, request)
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        read_frame(&mut self.answers)
    }
}

pub(super) struct ProcessLauncher {
    greeting: Vec<u8>,
    has_failed: AtomicBool,
}

impl ProcessLauncher {
    pub(super) fn new(game: &Game) -> Arc<Self> {
        Arc::new(Self { greeting: greeting(game), has_failed: AtomicBool::new(false) })
    }

    /// Whether this program has turned out not to run twice.
    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    fn spawn(&self, role: Role) -> io::Result<Process> {
        let mut command = this_program()?;
        command.args(env::args_os().skip(1)).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.envs(ROLES.iter().filter(|(own, _)| *own == role).map(|(_, name)| (VARIABLE, name)));
        // Ctrl-C goes to a whole group, and a run that stops for it must not take its joiner's end for a fault.
        #[cfg(unix)]
        if role == Role::Joiner {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = KillOnDrop(command.spawn()?);
        let requests = child.0.stdin.take().expect("it was piped");
        let mut answers = BufReader::new(child.0.stdout.take().expect("it was piped"));
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || _ = sender.send(read_frame(&mut answers).map(|first| (first, answers))))?;
        let waited = receiver.recv_timeout(START_TIMEOUT);
        let (first, answers) = waited.map_err(|_| io::Error::other("it did not get to `Game::main`"))??;
        if first != self.greeting {
            return Err(io::Error::other("it built other rules"));
        }
        Ok(Process { requests, answers, _child: child })
    }
}

impl Launcher for ProcessLauncher {
    fn launch(&self, role: Role) -> Option<Box<dyn Worker>> {
        if self.has_failed() {
            return None;
        }
        match self.spawn(role) {
            Ok(process) => return Some(Box::new(process)),
            Err(cause) if !self.has_failed.swap(true, Ordering::Relaxed) => note(format_args!(
                "warning: this program cannot be run again as a joiner ({cause}), so a value that its rules cache will go \
                 unseen"
            )),
            Err(_) => {}
        }
        None
    }
}

pub(super) fn isolation(game: &Game) -> Isolation {
    Isolation::by_processes(ProcessLauncher::new(game))
}

/// If this process is a worker, serves its parent and then exits, so that the rest of the game's `main` is not run.
pub(super) fn serve_if_worker(game: &Game) {
    let Some(name) = env::var_os(VARIABLE) else { return };
    let Some(&(role, _)) = ROLES.iter().find(|(_, own)| name == *own) else { return };
    let rules = game.rules.clone();
    let served = match role {
        Role::Joiner => serve(game, &mut JoinerService::new(rules)),
        Role::Soak => {
            serve(game, &mut SoakService::new(rules, &game.checks, isolation(game), &|seed| game.soak_level(seed)))
        }
    };
    std::process::exit(if served.is_ok() { Status::Fine } else { Status::Unusable } as i32);
}

fn serve(game: &Game, service: &mut dyn Service) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    // On a thread of its own, it sees the parent go even while a long job runs.
    thread::Builder::new().spawn(move || {
        while read_frame(&mut io::stdin().lock()).is_ok_and(|request| sender.send(request).is_ok()) {}
        std::process::exit(Status::Fine as i32);
    })?;
    write_frame(&mut io::stdout().lock(), &greeting(game))?;
    for request in requests {
        let answer = service.answer(&request)?;
        write_frame(&mut io::stdout().lock(), &answer)?;
    }
    Ok(())
}
