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

/// Each side of a tile, and the tile beyond it. One to the south may be past the last.
fn neighbours(at: usize, width: usize) -> [(u8, Option<usize>); 4] {
    [
        (EAST, Some(at + 1).filter(|next| next % width != 0)),
        (SOUTH, Some(at + width)),
        (NORTH, at.checked_sub(width)),
        (WEST, (!at.is_multiple_of(width)).then(|| at - 1)),
    ]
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
        inflows.extend(
            neighbours(at, width)
                .into_iter()
                .filter(|(side, _)| sides & side != 0)
                .filter_map(|(side, next)| Some((next?, turned(side, 2)))),
        );
    }
    wet >> (tiles.len() - 1) & 1 == 1 && tiles[tiles.len() - 1] & EAST != 0
}

/// How many quarters to turn each tile for water to flow, if a bounded search finds a way.
pub(super) fn solve(rows: &[String]) -> Option<Vec<u8>> {
    let tiles: Vec<u8> = rows.iter().flat_map(|row| row.bytes()).map(|tile| openings(tile).unwrap_or(0)).collect();
    let mut turns = alloc::vec![None; tiles.len()];
    let is_laid = lay(&tiles, rows.first()?.len(), &mut turns, (0, WEST), &mut 1_000_000);
    is_laid.then(|| turns.into_iter().map(Option::unwrap_or_default).collect())
}

/// Turns a tile that water comes into by one side, and those after it, so that the water gets out.
fn lay(tiles: &[u8], width: usize, turns: &mut [Option<u8>], (at, from): (usize, u8), tries: &mut u32) -> bool {
    if turns.get(at) != Some(&None) || *tries == 0 {
        return false;
    }
    *tries -= 1;
    for (side, next) in neighbours(at, width).into_iter().filter(|&(side, _)| side != from) {
        turns[at] = (0..4).find(|&quarters| turned(tiles[at], quarters.into()) & (side | from) == side | from);
        let is_out = at + 1 == tiles.len() && side == EAST;
        if turns[at].is_some()
            && (is_out || next.is_some_and(|it| lay(tiles, width, turns, (it, turned(side, 2)), tries)))
        {
            return true;
        }
    }
    turns[at] = None;
    false
}
