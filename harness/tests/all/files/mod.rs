//! What commands do with files: what they replace, what they make of a wrong one, and how they are stopped.

mod imports;
mod kinds;
#[cfg(unix)]
mod names;
mod replacing;
#[cfg(unix)]
mod signals;

use tickwire_sim::World;

use crate::cli::{Sandbox, words};
use crate::scenario::Scenario;

const LEVER: &str = "[[prop]]\nid = 'lever'\nkind = 'switch'\nat = [1, 0]\n";
const MAP: &str = "<map orientation='orthogonal' width='8' height='4' tilewidth='16' tileheight='16'></map>";

/// A folder with a file of every kind, under names that do not give the kind away.
fn with_every_kind() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("level", LEVER);
    sandbox.write("script", "# A pull.\n1 p0 use lever\n");
    sandbox.write("editor", MAP);
    sandbox.write("mapping", "[entity.Door]\nkind = 'door'\n");
    sandbox.write("notes", "Things to do\n");
    let world: &World = &Scenario::new(LEVER, 1).world;
    sandbox.write("snapshot", world.snapshot());
    sandbox.run(&words("run level --ticks 3 --record replay --hashes log --save save"), 0);
    sandbox.run(&words("view replay -o page"), 0);
    let demo = sandbox.json(&words("demo --level level --peers 2 --ticks 20 --plant-desync 5"), 1);
    sandbox.write("report", sandbox.read(demo["desync"]["report"].as_str().unwrap()));
    sandbox
}

/// Each of those files, with what messages call it.
const KINDS: [(&str, &str); 10] = [
    ("level", "a level"),
    ("script", "a script"),
    ("editor", "an LDtk or Tiled file"),
    ("mapping", "a mapping"),
    ("snapshot", "a snapshot"),
    ("replay", "a replay"),
    ("log", "a hash log"),
    ("save", "a saved game"),
    ("page", "a page from `view`"),
    ("report", "a desync report"),
];

#[track_caller]
fn error_of(sandbox: &Sandbox, line: &str) -> String {
    sandbox.json(&words(line), 2)["error"].as_str().unwrap().into()
}

fn make_read_only(sandbox: &Sandbox, name: &str) {
    let mut permissions = sandbox.path(name).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path(name), permissions).unwrap();
}
