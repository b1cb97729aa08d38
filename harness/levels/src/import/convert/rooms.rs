//! Finds the room that a field's text names.

use std::path::Path;

use super::links::Index;
use super::scene::Scene;
use crate::files::source::resolve_path;
use crate::import::inputs::stem;
use crate::import::model::{Room, folded};

pub(super) struct Rooms<'a> {
    scene: &'a Scene<'a>,
    by_id: Index,
    /// By what the editor calls them.
    by_name: Index,
}

impl<'a> Rooms<'a> {
    pub(super) fn new(scene: &'a Scene<'a>) -> Self {
        let mut rooms = Self { scene, by_id: Index::default(), by_name: Index::default() };
        for (at, room) in scene.rooms.iter().enumerate() {
            rooms.by_id.add(folded(&room.id), at);
            rooms.by_name.add(folded(&room.source.name), at);
            rooms.by_name.add(folded(&room.source.key), at);
        }
        rooms
    }

    pub(super) fn has_namesakes(&self, text: &str) -> bool {
        self.by_name.get(&folded(&stem(text))).len() > 1
    }

    pub(super) fn with_id(&self, id: &str) -> Option<usize> {
        self.by_id.get(&folded(id)).first().copied()
    }

    /// The room that a field of the instance `from` names, by its file, its name or an id. Namesakes are told apart by folder.
    pub(super) fn named(&self, from: usize, text: &str) -> Option<usize> {
        let Scene { rooms, instances, .. } = self.scene;
        let own = &rooms[instances[from].room].source;
        let named = [text.into(), stem(text)].map(|name| self.by_name.get(&folded(&name)));
        let Some(named) = named.into_iter().find(|named| !named.is_empty()) else {
            return self.with_id(text).or_else(|| self.with_id(&stem(text)));
        };
        let only = |fits: &dyn Fn(&Room) -> bool| {
            let mut found = named.iter().copied().filter(|&at| fits(rooms[at].source));
            found.next().filter(|_| found.next().is_none())
        };
        let folders = text.rsplit_once(['/', '\\']).map_or("", |(folders, _)| folders);
        let folder = own.file.parent().and_then(|own| resolve_path(own, folders).canonicalize().ok());
        let has_other_file = || own.file.parent().is_some_and(|own| resolve_path(own, text).is_file());
        only(&|room| room.file.parent() == folder.as_deref() && room.world_name == own.world_name).or_else(|| {
            let folders = folded(&folders.replace('\\', "/"));
            let is_in_folders = |room: &Room| {
                let path = room.file.parent().map(|path| folded(&path.to_string_lossy()));
                path.is_some_and(|path| Path::new(&path).ends_with(folders.trim_start_matches(['.', '/'])))
            };
            let is_elsewhere = !folders.is_empty() && has_other_file();
            only(&is_in_folders).or(only(&|_| true)).filter(|_| !is_elsewhere)
        })
    }
}
