//! Finds a table's column without a search, and knows which are empty without looking.
//!
//! A table's name picks a line of the directory at compile time. Most reads in a tick ask about something rare, such
//! as whether an actor is hiding, and end here. Tables whose names pick the same line are found through the schema.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Table;
use crate::kernel::data::Tag;

const LINES: usize = 2048;
/// A line that no table has to itself.
const UNLISTED: u16 = EMPTY - 1;
const EMPTY: u16 = 1 << 15;

#[derive(Clone)]
pub(super) struct Directory {
    /// A column's position, with [`EMPTY`] added if it has no records.
    lines: Box<[u16; LINES]>,
    /// Each column's line, if it has one.
    line_at: Vec<Option<u16>>,
}

/// The factor is one under which no two built-in tables pick the same line. A test says when it needs another.
const fn line_of(name: &str) -> usize {
    (Tag::new(name).0.wrapping_mul(3) >> (u32::BITS - LINES.ilog2())) as usize
}

impl Directory {
    /// For empty columns with these names.
    pub(super) fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let wanted: Vec<usize> = names.map(line_of).collect();
        let mut claims = [0_u8; LINES];
        for &line in wanted.iter() {
            claims[line] = claims[line].saturating_add(1);
        }
        let mut directory = Self { lines: Box::new([UNLISTED; LINES]), line_at: Vec::new() };
        for (position, line) in wanted.into_iter().enumerate() {
            directory.line_at.push((claims[line] == 1 && position < usize::from(UNLISTED)).then_some(line as u16));
            directory.note(position, true);
        }
        directory
    }

    #[inline]
    fn line<T: Table>(&self) -> u16 {
        self.lines[const { line_of(T::NAME) }]
    }

    /// Where a table's column is, if it is listed.
    #[inline]
    pub(super) fn position<T: Table>(&self) -> Option<usize> {
        Some(self.line::<T>() & !EMPTY).filter(|&position| position != UNLISTED).map(usize::from)
    }

    /// Where to look first for a table that may have records.
    #[inline]
    pub(super) fn position_unless_empty<T: Table>(&self) -> Option<usize> {
        Some(self.line::<T>()).filter(|&line| line < EMPTY).map(usize::from)
    }

    #[inline]
    pub(super) fn note(&mut self, position: usize, is_empty: bool) {
        if let Some(line) = self.line_at[position] {
            self.lines[usize::from(line) % LINES] = position as u16 | if is_empty { EMPTY } else { 0 };
        }
    }
}

#[cfg(test)]
impl super::Schema {
    /// The tables that share a line, and so are slower to read.
    pub(crate) fn unlisted(&self) -> Vec<&'static str> {
        let names = || self.tables.iter().map(|table| table.declared_name);
        names().zip(Directory::new(names()).line_at).filter(|(_, line)| line.is_none()).map(|(name, _)| name).collect()
    }
}
