//! The workload on bevy_ggrs: an entity for each record, rolled back by copy, with checksums on.
//!
//! Its schedules are run as its own handler of ggrs's requests runs them, but with no session, inputs or clock. Each
//! runs on one thread, and a tick goes straight to the entities that it changes.

use std::hint::black_box;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{AdvanceWorld, ChecksumPlugin, LoadWorld, RollbackFrameCount, SaveWorld, SnapshotPlugin};
use tickwire_benches::DEPTH;
use tickwire_benches::store::{Contender, Record, Workload};

#[derive(Component, Clone, Copy, Hash)]
struct Held(Record);

/// Each key's entity. None is ever despawned, so this needs no rolling back.
#[derive(Resource)]
struct ByKey(Vec<Entity>);

pub struct Entities(App);

impl Entities {
    pub fn new(workload: Workload) -> Self {
        let step = move |frame: Res<RollbackFrameCount>, by_key: Res<ByKey>, mut records: Query<&mut Held>| {
            let tick = frame.0 as u64 - 1;
            for key in workload.touched(tick) {
                let mut held = records.get_mut(by_key.0[key as usize]).expect("every key has an entity");
                held.0 = held.0.changed(tick);
            }
        };
        let mut app = App::new();
        app.add_plugins((SnapshotPlugin, ChecksumPlugin)).add_systems(AdvanceWorld, step);
        app.rollback_component_with_copy::<Held>().checksum_component_with_hash::<Held>();
        for label in [LoadWorld.intern(), AdvanceWorld.intern(), SaveWorld.intern()] {
            app.edit_schedule(label, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        }
        let world = app.world_mut();
        let entities = workload.start().into_iter().map(|record| world.spawn((Held(record), Rollback)).id()).collect();
        world.insert_resource(ByKey(entities));
        world.flush();
        world.run_schedule(SaveWorld);
        Self(app)
    }
}

impl Contender for Entities {
    fn frame(&mut self) {
        let world = self.0.world_mut();
        world.resource_mut::<RollbackFrameCount>().0 = 0;
        world.run_schedule(LoadWorld);
        let mut last = None;
        for _ in 0..DEPTH {
            world.resource_mut::<RollbackFrameCount>().0 += 1;
            world.run_schedule(AdvanceWorld);
            world.run_schedule(SaveWorld);
            let checksum = Some(black_box(world.resource::<Checksum>().0));
            assert_ne!(std::mem::replace(&mut last, checksum), checksum, "the checksum must follow the records");
        }
    }

    fn state(&mut self) -> Vec<Record> {
        let world = self.0.world();
        let record = |&entity: &Entity| world.get::<Held>(entity).expect("every entity has a record").0;
        world.resource::<ByKey>().0.iter().map(record).collect()
    }
}
