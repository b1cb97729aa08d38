//! Prints the hashes that the benchmarks of enemies end on, which must be the same on every platform.

use tickwire_benches::scenes::{horde, siege};

fn main() {
    println!("{} {}", horde(300).finish(), siege(100).finish());
}
