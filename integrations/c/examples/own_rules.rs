//! The library of a game with rules of its own. Its one rule has a fault, to show that a panic is an error and no crash.

use tickwire_sim::{Ctx, Rules, System};

struct Faulty;

impl System for Faulty {
    fn name(&self) -> &'static str {
        "faulty"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        assert!(ctx.tick() < 10, "the game's own fault");
    }
}

tickwire_c::export!(Rules::builder("faulty", 1).system(Faulty).build().expect("the rules are sound"));
