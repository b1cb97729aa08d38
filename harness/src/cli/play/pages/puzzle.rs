//! A puzzle that takes numbers, or has wheels or pipes to turn.

use tickwire_sim::props::Puzzle;
use tickwire_sim::{Command, PropId, Request, Tag, verbs};

use super::PlayerContext;
use crate::cli::play::names;
use crate::cli::play::panel::{Entry, Panel};

/// A tile of a level's `pipes`, after some quarter turns clockwise.
fn pipe(tile: char, turns: usize) -> char {
    let (faces, first) = match tile {
        '-' => ("─│", 0),
        '|' => ("─│", 1),
        'L' => ("└┌┐┘", 0),
        'F' => ("└┌┐┘", 1),
        '7' => ("└┌┐┘", 2),
        'J' => ("└┌┐┘", 3),
        'T' => ("┬┤┴├", 0),
        '+' => ("┼", 0),
        _ => (".", 0),
    };
    faces.chars().cycle().nth(first + turns).unwrap_or(tile)
}

impl PlayerContext<'_> {
    fn puzzle_move(&self, verb: Tag, target: PropId, number: u16) -> Request {
        let mut request = Request::new(self.me, verb, target);
        request.detail = Request::slot_detail(number, 0);
        request
    }

    /// How a puzzle is played, if a move can be made on it now.
    pub(in crate::cli::play) fn puzzle_verb(&self, prop: PropId) -> Option<Tag> {
        [verbs::ENTER, verbs::TURN].into_iter().find(|&verb| self.world.check(&self.puzzle_move(verb, prop, 0)).is_ok())
    }

    pub(super) fn puzzle(&self, target: PropId) -> Option<Panel> {
        let verb = self.puzzle_verb(target)?;
        let prop = self.world.prop(target)?;
        let puzzle = prop.as_kind::<Puzzle>()?;
        let mut panel = Panel::titled(format!("{} ({})", names::thing(self.world, target), prop.phase().name));
        let entry = |label: String, number| {
            Entry::command(label, Command::Verb { verb, target, detail: self.puzzle_move(verb, target, number).detail })
        };
        let turns = |part: usize| usize::from(puzzle.entries().get(part).copied().unwrap_or(0));
        panel.text.extend(puzzle.hints().iter().cloned());
        if verb == verbs::ENTER {
            let entered: Vec<_> = puzzle.entries().iter().map(u8::to_string).collect();
            panel.text.push(format!("Entered: {}", entered.join(" ")));
            panel.number = Some("Next number");
            panel.rows.extend(self.number.map(|number| entry(format!("Enter {number}"), number)));
        } else if let Some(width) = puzzle.def.pipes.first().map(String::len) {
            let tiles = puzzle.def.pipes.iter().flat_map(|row| row.chars()).enumerate();
            let tiles: Vec<char> = tiles.map(|(part, tile)| pipe(tile, turns(part))).collect();
            for (row, line) in tiles.chunks(width).enumerate() {
                let inlet = row == 0;
                let outlet = (row + 1) * width == tiles.len();
                let line = String::from_iter(line);
                panel.text.push(format!("{}{line}{}", if inlet { '>' } else { '.' }, if outlet { '>' } else { '.' }));
            }
            let label =
                |part: usize| format!("Turn {} in row {}, column {}", tiles[part], part / width + 1, part % width + 1);
            panel.rows.extend((0..tiles.len()).map(|part| entry(label(part), part as u16)));
        } else {
            let face = |part| puzzle.def.faces.get(turns(part)).map_or("", |face| face);
            let wheels = 0..puzzle.def.turnables().0;
            panel.rows.extend(wheels.map(|part| entry(format!("Turn the wheel: {}", face(part)), part as u16)));
        }
        if !puzzle.def.countdown.is_zero() {
            panel.bars.push(("Countdown".into(), prop.progress()));
        }
        Some(panel)
    }
}
