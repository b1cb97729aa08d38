//! Types, which are worked out and never written. Values that can flow into one place share one.
//!
//! A text's type holds every literal that it could be and every use that it is put to, so each id is checked however it
//! gets to its use.

use super::syntax::{Span, Word};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type(usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    /// The items of an empty list, or what an error has hidden.
    Unknown,
    /// An actor or a prop, but not yet known which.
    Nil,
    /// What a call with no result gives.
    Nothing,
    Flag,
    Number,
    Text,
    Actor,
    Prop,
    List(Type),
}

impl Sort {
    pub(super) const fn is_thing(self) -> bool {
        matches!(self, Self::Nil | Self::Actor | Self::Prop)
    }

    pub(super) const fn noun(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Nil => "nil",
            Self::Nothing => "a call that gives no value",
            Self::Flag => "true or false",
            Self::Number => "a number",
            Self::Text => "text",
            Self::Actor => "an actor",
            Self::Prop => "a prop",
            Self::List(_) => "a list",
        }
    }
}

/// All that is known of a type besides its sort.
#[derive(Default)]
pub(super) struct Facts {
    pub(super) literals: Vec<Word>,
    /// The nouns of the calls that it comes from.
    pub(super) sources: Vec<&'static str>,
    /// The nouns that it must be, and where.
    pub(super) needs: Vec<(&'static str, Span)>,
    /// It is a list from the top of a file.
    pub(super) is_constant: bool,
    /// Where the list is changed.
    pub(super) changes: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Types {
    /// Each type's parent, or itself.
    parents: Vec<usize>,
    sorts: Vec<Sort>,
    facts: Vec<Facts>,
}

/// Lists can be inside so many others.
const MOST_NESTED: usize = 8;

impl Types {
    pub(super) fn add(&mut self, sort: Sort) -> Type {
        self.parents.push(self.sorts.len());
        self.sorts.push(sort);
        self.facts.push(Facts::default());
        Type(self.sorts.len() - 1)
    }

    fn root(&mut self, Type(mut at): Type) -> usize {
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    pub(super) fn sort(&mut self, of: Type) -> Sort {
        let root = self.root(of);
        self.sorts[root]
    }

    pub(super) fn facts(&mut self, of: Type) -> &mut Facts {
        let root = self.root(of);
        &mut self.facts[root]
    }

    pub(super) fn all_facts(&self) -> &[Facts] {
        &self.facts
    }

    /// Whether a list's type would hold itself or be too deep, with `inner` inside it.
    fn is_tangled(&mut self, mut list: Type, inner: usize) -> bool {
        for _ in 0..MOST_NESTED {
            let Sort::List(item) = self.sort(list) else { return false };
            if self.root(item) == inner {
                return true;
            }
            list = item;
        }
        true
    }

    /// Makes two types one, and says whether they could be.
    pub(super) fn join(&mut self, a: Type, b: Type) -> bool {
        let (one, other) = (self.root(a), self.root(b));
        if one == other {
            return true;
        } else if self.is_tangled(a, other) || self.is_tangled(b, one) {
            return false;
        }
        let sort = match (self.sorts[one], self.sorts[other]) {
            (Sort::Unknown, sort) | (sort, Sort::Unknown) => sort,
            (Sort::Nil, sort) | (sort, Sort::Nil) if sort.is_thing() => sort,
            (Sort::List(a), Sort::List(b)) if self.join(a, b) => Sort::List(a),
            (a, b) if a == b => a,
            _ => return false,
        };
        let size =
            |at: usize| self.facts[at].literals.len() + self.facts[at].needs.len() + self.facts[at].sources.len();
        let (kept, merged) = if size(one) >= size(other) { (one, other) } else { (other, one) };
        let Facts { literals, sources, needs, is_constant, changes } = std::mem::take(&mut self.facts[merged]);
        self.parents[merged] = kept;
        self.sorts[kept] = sort;
        let facts = &mut self.facts[kept];
        facts.literals.extend(literals);
        facts.sources.extend(sources);
        facts.needs.extend(needs);
        facts.changes.extend(changes);
        facts.is_constant |= is_constant;
        true
    }
}
