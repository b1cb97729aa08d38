//! The terminal, borrowed for as long as a [`Terminal`] lives. It is given back on a return, an error or a panic; a
//! signal is turned into a return by whoever holds it.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::crossterm::{cursor, execute, style};
use tickwire_levels::internal::is_terminal_control;

use crate::cli::Failure;

/// Which stream leads to the terminal. Standard error serves when the result is being piped.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Tty {
    Stdout,
    Stderr,
}

impl Tty {
    /// `otherwise` says what someone without a terminal can do.
    pub(in crate::cli) fn find(otherwise: &str) -> Result<Self, Failure> {
        let lacks =
            |stream| Failure::new(format_args!("playing needs a terminal, and {stream} is not one; {otherwise}"));
        match (io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()) {
            (false, ..) => Err(lacks("standard input")),
            (_, true, _) => Ok(Self::Stdout),
            (.., true) => Ok(Self::Stderr),
            _ => Err(lacks("standard output")),
        }
    }

    fn writer(self) -> Box<dyn Write> {
        match self {
            Self::Stdout => Box::new(BufWriter::new(io::stdout())),
            Self::Stderr => Box::new(BufWriter::new(io::stderr())),
        }
    }

    fn restore(self, is_raw: &AtomicBool) {
        if is_raw.swap(false, Ordering::SeqCst) {
            let mut out = self.writer();
            // A terminal that has gone needs nothing more.
            let _ = execute!(out, DisableBracketedPaste);
            let _ = execute!(out, style::ResetColor, LeaveAlternateScreen, cursor::Show);
            let _ = disable_raw_mode();
        }
    }
}

pub(super) struct Terminal {
    tty: Tty,
    /// Never dropped: its own `Drop` panics if the terminal has hung up.
    canvas: ManuallyDrop<ratatui::Terminal<CrosstermBackend<Box<dyn Write>>>>,
    events: Receiver<Event>,
    is_raw: Arc<AtomicBool>,
}

/// Runs on its own thread, because a read can block on half an escape sequence and the match must go on.
fn read_events(events: &Sender<Event>, is_raw: &AtomicBool) -> io::Result<()> {
    while is_raw.load(Ordering::SeqCst) {
        if event::poll(Duration::from_millis(50))? {
            events.send(event::read()?).map_err(io::Error::other)?;
        }
    }
    Ok(())
}

impl Terminal {
    pub(super) fn open(tty: Tty) -> io::Result<Self> {
        let canvas = ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(tty.writer()))?);
        let (sender, events) = channel();
        let is_raw = Arc::new(AtomicBool::new(true));
        let mut terminal = Self { tty, canvas, events, is_raw: is_raw.clone() };
        // The message of a panic is printed before anything is dropped, and would go with the alternate screen.
        let report = std::panic::take_hook();
        let flag = is_raw.clone();
        std::panic::set_hook(Box::new(move |panic| {
            tty.restore(&flag);
            report(panic);
        }));
        enable_raw_mode()?;
        execute!(terminal.canvas.backend_mut(), EnterAlternateScreen)?;
        // A console that cannot mark what is pasted still plays.
        let _ = execute!(terminal.canvas.backend_mut(), EnableBracketedPaste);
        std::thread::Builder::new().spawn(move || read_events(&sender, &is_raw))?;
        Ok(terminal)
    }

    /// The next key or paste, if one comes in time.
    pub(super) fn event(&self, timeout: Duration) -> io::Result<Option<Event>> {
        match self.events.recv_timeout(timeout) {
            Ok(event) => Ok(Some(event).filter(|event| !event.is_key_release())),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("its keys can no longer be read")),
        }
    }

    /// Every cell passes through here, so no text from a level or a peer can steer the terminal.
    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        let drawn = self.canvas.draw(|frame| {
            draw(frame);
            for cell in &mut frame.buffer_mut().content {
                if cell.symbol().contains(is_terminal_control) {
                    let safe = cell.symbol().replace(is_terminal_control, "");
                    cell.set_symbol(if safe.is_empty() { " " } else { &safe });
                }
            }
        });
        drawn.map(drop)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tty.restore(&self.is_raw);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// No built-in rule panics, so the test runs itself again in a pseudo-terminal and panics there.
    #[test]
    fn a_panic_gives_the_terminal_back_before_its_message() {
        const INSIDE: &str = "TICKWIRE_TEST_IN_TERMINAL";
        if std::env::var_os(INSIDE).is_some() {
            let mut terminal = Terminal::open(Tty::Stdout).unwrap();
            terminal.draw(|frame| frame.render_widget("the map", frame.area())).unwrap();
            panic!("a broken rule");
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let before = pty.master.get_termios();
        let mut again = CommandBuilder::new(std::env::current_exe().unwrap());
        again.args(["--nocapture", "a_panic_gives_the_terminal_back"]);
        again.env(INSIDE, "1");
        let mut child = pty.slave.spawn_command(again).unwrap();
        let mut bytes = Vec::new();
        drop(pty.slave);
        pty.master.try_clone_reader().unwrap().read_to_end(&mut bytes).unwrap();
        assert!(!child.wait().unwrap().success());

        let text = String::from_utf8(bytes).unwrap();
        let order = ["\x1b[?1049h", "map", "\x1b[?1049l", "\x1b[?25h", "a broken rule\r\n"].map(|part| text.find(part));
        assert!(order[0].is_some() && order.is_sorted(), "{text:?}");
        assert_eq!(pty.master.get_termios(), before);
    }
}
