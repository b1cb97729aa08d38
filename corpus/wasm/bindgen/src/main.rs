//! `web-bindgen IN.wasm FOLDER` does what `wasm-bindgen --target nodejs` does.
//!
//! That tool must be of exactly the library's version and takes minutes to build. This shares the lock file.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: web-bindgen IN.wasm FOLDER".into());
    };
    Ok(Bindgen::new().input_path(module).nodejs(true)?.generate(folder)?)
}
