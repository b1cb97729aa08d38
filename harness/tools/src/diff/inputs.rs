//! How two sides' inputs for one tick differ, in words.

use tickwire_levels::internal::command_words;
use tickwire_sim::{Control, Input, Value, World};

/// One seat's input, or the control commands, as each side had it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputDifference {
    /// The seat, or none for the control commands.
    pub seat: Option<u8>,
    /// What each side had, in words.
    pub sides: [String; 2],
}

/// With the world before their tick, commands are in the level's words.
pub(super) fn compare(
    before: Option<&World>,
    inputs: [&[Input]; 2],
    controls: [&[Control]; 2],
) -> Vec<InputDifference> {
    let mut found = Vec::new();
    for seat in (0..=u8::MAX).take(inputs[0].len().max(inputs[1].len())) {
        let given = inputs.map(|inputs| inputs.get(usize::from(seat)).copied().unwrap_or_default());
        let words = |input: Input| match (before, input.command()) {
            _ if given[0].held() != given[1].held() => format!("{input:?}"),
            (Some(world), Some(Ok(command))) => format!("`{}`", command_words(world, &command)),
            (_, Some(command)) => format!("{command:?}"),
            (_, None) => "no command".into(),
        };
        if given[0] != given[1] {
            let mut sides = given.map(words);
            // Two copies of a template have one name, and some bits of an input mean nothing.
            if sides[0] == sides[1] {
                sides = given.map(|input| format!("{} (bytes {:02x?})", words(input), input.0));
            }
            found.push(InputDifference { seat: Some(seat), sides });
        }
    }
    if controls[0] != controls[1] {
        let words = |controls: &[Control]| {
            let described = before.map_or_else(|| Value::of(controls), |world| world.content().describe(controls));
            described.unwrap_or_default().to_string()
        };
        found.push(InputDifference { seat: None, sides: controls.map(words) });
    }
    found
}
