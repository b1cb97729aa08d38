//! Lists `files/` for `include_bytes!`, so that the corpus can be checked where there is no file system.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=files");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("files");
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let entry = |path: &Path| format!("({:?}, include_bytes!({path:?})),", path.file_name().unwrap_or_default());
    let list: String = paths.iter().map(|path| entry(path)).collect();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("files.rs"), format!("&[{list}]"))
}
