//! The facade, as an engine uses it.

mod alone;
mod levels;
mod matches;

use tickwire_api::*;
use tickwire_sim::Rules;

const FRAME: f64 = 1.0 / 60.0;

fn file(path: &str, text: &str) -> LevelFile {
    LevelFile { path: path.into(), bytes: text.into() }
}

fn level(text: &str) -> Level {
    Level::load(&Rules::standard(), &[file("level.toml", text)]).unwrap()
}

fn playing(players: &[PlayerId]) -> Options {
    Options { players: players.into(), ..Options::default() }
}

/// Some frames' worth, joined into one.
fn run(session: &mut Session, frames: u32) -> Frame {
    let mut all = Frame::default();
    for _ in 0..frames {
        let frame = session.advance(FRAME).unwrap().clone();
        all = join(all, frame);
    }
    all
}

fn join(all: Frame, frame: Frame) -> Frame {
    Frame {
        gone: [all.gone, frame.gone].concat(),
        appeared: [all.appeared, frame.appeared].concat(),
        looks: [all.looks, frame.looks].concat(),
        poses: [all.poses, frame.poses].concat(),
        events: [all.events, frame.events].concat(),
        notices: [all.notices, frame.notices].concat(),
        ..frame
    }
}

#[track_caller]
fn kind<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind
}
