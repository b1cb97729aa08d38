//! The solver on a thread of its own, so that the editor stays awake.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::JoinHandle;

use godot::prelude::*;
use tickwire_api::Level;
use tickwire_tools::solve::{Outcome, Progress, SolveError, Solver};

use crate::calls::report;
use crate::classes::TickwireLevel;
use crate::convert::{Lower, argument};

#[derive(Default)]
struct Shared {
    work: AtomicU64,
    is_cancelled: AtomicBool,
}

/// One run of the command line's `solve`. Letting go of it stops it.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
struct TickwireSolver {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<Outcome, SolveError>>>,
}

#[godot_api]
impl TickwireSolver {
    /// Begins to solve a level for its goal.
    #[func]
    fn start(level: Option<Gd<TickwireLevel>>, players: i64) -> Option<Gd<Self>> {
        report("TickwireSolver.start", || {
            let level: Level = argument("level", &level)?;
            let solver = Solver::new(level.content().clone()).with_players(players.try_into().unwrap_or(0));
            let shared = Arc::new(Shared::default());
            let watcher = shared.clone();
            let watch = move |so_far: Progress| {
                watcher.work.store(so_far.work, Ordering::Relaxed);
                if watcher.is_cancelled.load(Ordering::Relaxed) {
                    std::panic::resume_unwind(Box::new(()));
                }
            };
            let thread = std::thread::spawn(move || solver.solve_with_progress(&watch));
            Ok(Some(Gd::from_object(Self { shared, thread: Some(thread) })))
        })
    }

    /// The share of its budget that it has spent, from 0 to 1.
    #[func]
    fn progress(&self) -> f64 {
        self.shared.work.load(Ordering::Relaxed) as f64 / Solver::USUAL_WORK as f64
    }

    /// Nothing until it has ended, and then once what `solve --json` prints, or only an `error`.
    #[func]
    fn take_outcome(&mut self) -> VarDictionary {
        let entries = match self.thread.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            None => Vec::new(),
            Some(Ok(Ok(outcome))) => entries_of(outcome),
            Some(Ok(Err(cause))) => vec![("error", cause.to_string().to_variant())],
            Some(Err(_)) => vec![("error", "the solver panicked".to_variant())],
        };
        entries.into_iter().map(|(key, value)| (key.to_variant(), value)).collect()
    }
}

fn entries_of(outcome: Outcome) -> Vec<(&'static str, Variant)> {
    let list = |texts: Vec<String>| Lower::<Array<GString>>::lower(&texts).to_variant();
    let softlocks = outcome.softlocks.iter().map(|it| {
        let entries = [("move", &it.line), ("summary", &it.summary), ("script", &it.script)];
        entries.into_iter().map(|(key, text)| (key.to_variant(), text.to_variant())).collect::<VarDictionary>()
    });
    vec![
        ("verdict", outcome.verdict.name().to_variant()),
        ("solution", outcome.script.unwrap_or_default().to_variant()),
        ("softlocks", softlocks.collect::<Array<_>>().to_variant()),
        ("rolls", list(outcome.rolls)),
        ("blocked_by", list(outcome.blocked_by)),
        ("unfinished", outcome.unfinished.unwrap_or_default().to_variant()),
        ("never_reached", list(outcome.never_reached)),
        ("not_tried", list(outcome.not_tried.into_iter().map(String::from).collect())),
    ]
}

impl Drop for TickwireSolver {
    /// It waits, because Godot may unload the library next.
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}
