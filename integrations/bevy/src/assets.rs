//! A level as an asset. It depends on every file that it names, so a change to any of them loads it again.

use std::path::{Component, Path, PathBuf};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;
use tickwire_api::{Level, LevelFile};
use tickwire_sim::Rules;

/// A level, or its errors. One with errors still loads, so that its files are watched and mending one is noticed.
#[derive(Asset, TypePath, Debug)]
pub struct LevelAsset(pub tickwire_api::Result<Level>);

#[derive(TypePath)]
pub(crate) struct LevelLoader {
    pub(crate) rules: Rules,
    pub(crate) server: AssetServer,
}

impl LevelLoader {
    /// The file that another one names. A part of the name may be in another letter case, if only one file fits.
    async fn find(&self, level: &AssetPath<'_>, by: &Path, name: &str) -> AssetPath<'static> {
        let mut found = by.parent().map(PathBuf::from).unwrap_or_default();
        for part in Path::new(name).components().filter(|&part| part != Component::CurDir) {
            if part == Component::ParentDir && found.file_name().is_some() {
                found.pop();
                continue;
            }
            let written = found.join(part);
            let mut alike = self.list(level, &found).await.unwrap_or_default();
            alike.retain(|path| path.as_os_str().eq_ignore_ascii_case(&written));
            found = <[PathBuf; 1]>::try_from(alike).map_or(written, |[only]| only);
        }
        AssetPath::from(found).with_source(level.source().clone_owned())
    }

    async fn list(&self, level: &AssetPath<'_>, folder: &Path) -> Option<Vec<PathBuf>> {
        Some(self.server.get_source(level.source()).ok()?.reader().read_directory(folder).await.ok()?.collect().await)
    }
}

impl AssetLoader for LevelLoader {
    type Asset = LevelAsset;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> std::io::Result<LevelAsset> {
        let level = context.path().clone();
        let name_of = |path: &AssetPath<'_>| path.path().to_string_lossy().into_owned();
        let mut files = vec![LevelFile { path: name_of(&level), bytes: Vec::new() }];
        reader.read_to_end(&mut files[0].bytes).await?;
        let mut next = 0;
        while next < files.len() {
            for name in Level::dependencies(&files[next]) {
                let other = self.find(&level, files[next].path.as_ref(), &name).await;
                let path = name_of(&other);
                // The compiler reports one that is missing, at the line that names it.
                if files.iter().all(|file| file.path != path)
                    && let Ok(bytes) = context.read_asset_bytes(other).await
                {
                    files.push(LevelFile { path, bytes });
                }
            }
            next += 1;
        }
        Ok(LevelAsset(Level::load(&self.rules, &files)))
    }

    fn extensions(&self) -> &[&str] {
        &["toml", "json"]
    }
}
