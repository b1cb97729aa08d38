//! Pipe puzzles: a grid of tiles, each turned a quarter clockwise at a time.

use alloc::string::String;
use alloc::vec::Vec;

const NORTH: u8 = 1;
const EAST: u8 = 2;
const SOUTH: u8 = 4;
const WEST: u8 = 8;

/// The sides that a tile is open on, as it is drawn.
fn openings(tile: u8) -> Option<u8> {
    Some(match tile {
        b'.' => 0,
        b'-' => EAST | WEST,
        b'|' => NORTH | SOUTH,
        b'L' => NORTH | EAST,
        b'F' => EAST | SOUTH,
        b'7' => SOUTH | WEST,
        b'J' => WEST | NORTH,
        b'T' => EAST | SOUTH | WEST,
        b'+' => NORTH | EAST | SOUTH | WEST,
        _ => return None,
    })
}

const fn turned(sides: u8, quarters: usize) -> u8 {
    (sides << (quarters % 4) | sides >> (4 - quarters % 4)) & 0xf
}

pub(super) fn fault(rows: &[String]) -> Option<&'static str> {
    if rows.iter().any(|row| row.is_empty() || row.len() != rows[0].len()) {
        Some("every row must have the same number of tiles")
    } else {
        let is_known = rows.iter().flat_map(|row| row.bytes()).all(|tile| openings(tile).is_some());
        (!is_known).then_some("the tiles are - | L F 7 J T + and . for none")
    }
}

/// Whether water that enters the first tile from the west leaves the last to the east.
pub(super) fn flows(rows: &[String], turns: impl Fn(usize) -> usize) -> bool {
    let tiles = rows.iter().flat_map(|row| row.bytes()).enumerate();
    let tiles: Vec<u8> = tiles.map(|(at, tile)| turned(openings(tile).unwrap_or(0), turns(at))).collect();
    let width = rows[0].len();
    let mut wet = 0_u64;
    let mut inflows = alloc::vec![(0, WEST)];
    while let Some((at, from)) = inflows.pop() {
        let Some(&sides) = tiles.get(at).filter(|&&sides| sides & from != 0 && wet >> at & 1 == 0) else { continue };
        wet |= 1 << at;
        let beyond = [
            (NORTH, at.checked_sub(width)),
            (EAST, Some(at + 1).filter(|next| next % width != 0)),
            (SOUTH, Some(at + width)),
            (WEST, (at % width != 0).then(|| at - 1)),
        ];
        inflows.extend(
            beyond
                .into_iter()
                .filter(|(side, _)| sides & side != 0)
                .filter_map(|(side, next)| Some((next?, turned(side, 2)))),
        );
    }
    wet >> (tiles.len() - 1) & 1 == 1 && tiles[tiles.len() - 1] & EAST != 0
}
