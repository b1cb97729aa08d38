//! Counts instructions, by running this program again under callgrind.
//!
//! Instrumenting begins at the first call of [`counted`], so setting a scene up runs at nearly full speed.

use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::Once;
use std::time::Duration;
use std::{env, fs, hint, thread};

/// The first argument of the program when it is run to be counted. The second names the job.
pub const FLAG: &str = "--count";

/// Valgrind looks for a command only between blocks of code, so this keeps some running until `vgdb` is answered.
fn start_instrumenting() {
    let mut vgdb = Command::new("vgdb")
        .args([&format!("--pid={}", process::id()), "--max-invoke-ms=0", "instrumentation", "on"])
        .stderr(Stdio::null())
        .spawn()
        .expect("vgdb comes with valgrind");
    while vgdb.try_wait().expect("a child can be waited for").is_none() {
        (0..100_000).for_each(|turn| _ = hint::black_box(turn));
        thread::sleep(Duration::from_millis(1));
    }
    assert!(vgdb.wait().is_ok_and(|status| status.success()), "vgdb could not reach callgrind");
}

/// Callgrind knows this function by name, and counts only inside it.
#[inline(never)]
fn under_count(work: &mut dyn FnMut()) {
    work();
    // So that the call above is not a jump.
    hint::black_box(());
}

/// Adds the instructions of `work` to the run's count.
pub fn counted(mut work: impl FnMut()) {
    static STARTED: Once = Once::new();
    STARTED.call_once(start_instrumenting);
    // The allocator of this program also keeps the memory guards' accounts, which a game does not pay for.
    allocation_counter::opt_out(|| under_count(&mut work));
}

/// How many instructions a job counts. Its profile is left beside this program, for `callgrind_annotate`.
pub fn count(job: &str) -> u64 {
    totals(job, &[])[0]
}

/// The instructions of each of a job's calls of [`counted`].
pub fn count_each(job: &str) -> Vec<u64> {
    totals(job, &[concat!("--dump-after=", module_path!(), "::under_count"), "--combine-dumps=yes"])
}

fn totals(job: &str, options: &[&str]) -> Vec<u64> {
    let program = env::current_exe().expect("a program knows its own path");
    let profile: PathBuf = program.with_file_name(format!("callgrind.{job}"));
    let run = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet", "--instr-atstart=no", "--toggle-collect=*::under_count"])
        .args(options)
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .arg(program)
        .args([FLAG, job])
        .status();
    assert!(run.expect("valgrind must be installed").success(), "the job `{job}` failed");
    let text = fs::read_to_string(&profile).expect("callgrind writes a profile");
    let totals = text.lines().filter_map(|line| line.strip_prefix("totals:")?.trim().parse().ok());
    let totals: Vec<u64> = totals.filter(|&total| total > 0).collect();
    assert!(!totals.is_empty(), "the job `{job}` counted nothing");
    totals
}
