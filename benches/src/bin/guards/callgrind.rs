//! Counts instructions, by running this program again under callgrind.
//!
//! Only what is inside [`counted`] is instrumented, so setting a scene up runs at nearly full speed.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// The first argument of the program when it is run to be counted. The second names the job.
pub const FLAG: &str = "--count";

const START_INSTRUMENTATION: u64 = 0x4354_0004;
const TOGGLE_COLLECT: u64 = 0x4354_0002;

/// Valgrind's client request: rotations that add up to nothing, which it recognises and a real CPU runs harmlessly.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn request(code: u64) {
    let arguments = [code, 0, 0, 0, 0, 0];
    // SAFETY: `rdi` is rotated by 128 bits and `rbx` is swapped with itself. Valgrind reads the six words at `rax`,
    // and writes only `rdx`.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(), inout("rdx") 0_u64 => _, options(nostack),
        );
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn request(_: u64) {
    panic!("the budgets are counts of x86-64 instructions");
}

/// Adds the instructions of `work` to the run's count.
pub fn counted(work: impl FnOnce()) {
    request(START_INSTRUMENTATION);
    request(TOGGLE_COLLECT);
    work();
    request(TOGGLE_COLLECT);
}

/// How many instructions a job counts. Its profile is left beside this program, for `callgrind_annotate`.
pub fn count(job: &str) -> u64 {
    let program = env::current_exe().expect("a program knows its own path");
    let profile: PathBuf = program.with_file_name(format!("callgrind.{job}"));
    let run = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet", "--instr-atstart=no", "--collect-atstart=no"])
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .arg(program)
        .args([FLAG, job])
        .status();
    assert!(run.expect("valgrind must be installed").success(), "the job `{job}` failed");
    let text = fs::read_to_string(&profile).expect("callgrind writes a profile");
    let total = text.lines().find_map(|line| line.strip_prefix("totals:")?.trim().parse().ok());
    total.filter(|&total| total > 0).unwrap_or_else(|| panic!("the job `{job}` counted nothing"))
}
