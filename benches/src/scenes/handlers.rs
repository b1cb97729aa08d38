//! A hundred Lua handlers on every tick, each of which reads two facts and sends a signal.

use tickwire_harness::files::{Source, compile_level};
use tickwire_sim::{Happening, Rules, World};

/// How many run on each tick.
pub const HANDLERS: usize = 100;

/// A world in which they run. The signals go to a disabled relay, which does no more with them.
///
/// # Panics
/// Unless every signal arrives.
pub fn handlers() -> World {
    let level = "scripts = 'bench.lua'\nprop = [{ id = 'sink', kind = 'relay', enabled = false }]";
    let start = "on.start(function() facts.a, facts.b = 2, 1 end) on.every(0.001, function() trigger('go') end)\n";
    let each = "on.trigger('go', function() if facts.a > facts.b then signal('sink', 'open') end end)\n";
    let source =
        Source::new("bench.toml", level).with_file("bench.lua", &(String::from(start) + &each.repeat(HANDLERS)));
    let content = compile_level(&Rules::standard(), source).expect("the level is sound").content;
    let mut world = World::with_seats(content, 1, 1);
    let signals = world.step(&[], &[]).iter().filter(|event| matches!(event.what, Happening::Signalled { .. })).count();
    assert_eq!(signals, HANDLERS);
    world
}
