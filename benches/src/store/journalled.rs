//! The workload in a Tickwire world, by the calls that a game makes: a system that edits a table, `step`, `hash` and `rewind_to`.

use std::hint::black_box;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Ctx, Level, Rules, System, Table, World};

use super::{Contender, Record, Workload};
use crate::DEPTH;

/// So many records fill the four blocks that are hashed side by side.
const PAGE: u32 = 7;

impl Table for Record {
    const NAME: &str = "record";
    type Key = u32;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Page([Record; PAGE as usize]);

impl Table for Page {
    const NAME: &str = "page";
    type Key = u32;
}

#[derive(Clone, Copy)]
struct Changing {
    workload: Workload,
    is_paged: bool,
}

impl System for Changing {
    fn name(&self) -> &'static str {
        "changing"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        if self.is_paged {
            for page in 0..self.workload.records.div_ceil(PAGE) {
                ctx.set(page, Page(std::array::from_fn(|at| Record::new(page * PAGE + at as u32))));
            }
        } else {
            (0..self.workload.records).for_each(|key| ctx.set(key, Record::new(key)));
        }
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        let tick = ctx.tick() - 1;
        let change = |record: &mut Record| *record = record.changed(tick);
        if self.is_paged {
            for key in self.workload.touched(tick) {
                ctx.edit(key / PAGE, |page: &mut Page| change(&mut page.0[(key % PAGE) as usize]));
            }
        } else {
            for key in self.workload.touched(tick) {
                ctx.edit(key, change);
            }
        }
    }
}

/// A journal and summed digests.
pub struct Journalled {
    world: World,
    records: u32,
}

impl Journalled {
    /// A world that holds the start, with a key for each record.
    pub fn new(workload: Workload) -> Self {
        Self::of(Changing { workload, is_paged: false })
    }

    /// The same, with the records in pages.
    pub fn paged(workload: Workload) -> Self {
        Self::of(Changing { workload, is_paged: true })
    }

    fn of(system: Changing) -> Self {
        let rules = Rules::builder("records", 1).table::<Record>().table::<Page>().system(system).build();
        let content = rules.expect("the rules have no clashes").compile(&Level::new("empty")).expect("it is sound");
        Self { world: World::with_seats(content, 1, 0), records: system.workload.records }
    }
}

impl Contender for Journalled {
    fn frame(&mut self) {
        self.world.rewind_to(0).expect("the journal is longer than a rollback");
        for _ in 0..DEPTH {
            self.world.step(&[], &[]);
            black_box(self.world.hash());
        }
    }

    fn state(&mut self) -> Vec<Record> {
        assert_eq!(self.world.hash(), self.world.audit(), "the running hash must be the true one");
        let paged = self.world.iter::<Page>().flat_map(|(_, page)| page.0);
        self.world.iter::<Record>().map(|(_, record)| *record).chain(paged).take(self.records as usize).collect()
    }
}
