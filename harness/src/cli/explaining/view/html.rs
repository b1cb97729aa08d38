//! The page itself. All that comes from a level is in one block of JSON with no `<` in it. The page's script puts it in
//! text nodes and on a canvas, never in markup.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 11] = [
    include_str!("page/packed.js"),
    include_str!("page/dom.js"),
    include_str!("page/clock.js"),
    include_str!("page/layout.js"),
    include_str!("page/timeline.js"),
    include_str!("page/walls.js"),
    include_str!("page/map.js"),
    include_str!("page/camera.js"),
    include_str!("page/events.js"),
    include_str!("page/findings.js"),
    include_str!("page/main.js"),
];

/// Passes JSON on with every `<` escaped, and counts what it writes.
struct Escaping<W> {
    sink: W,
    bytes: usize,
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let plain = json.iter().position(|&byte| byte == b'<').unwrap_or(json.len());
        let (taken, written) = match json.first() {
            Some(b'<') => (1, &b"\\u003c"[..]),
            _ => (plain, &json[..plain]),
        };
        self.sink.write_all(written)?;
        self.bytes += written.len();
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Writes the page with no second copy of its data in memory, and says how many bytes it is.
pub(super) fn write(sink: impl Write, data: &impl Serialize) -> io::Result<usize> {
    let page = PAGE.replace("/*style*/", STYLE).replace("/*script*/", &SCRIPTS.join("\n"));
    let (before, after) = page.split_once("/*data*/").expect("the page has a place for its data");
    let mut out = Escaping { sink: BufWriter::new(sink), bytes: before.len() + after.len() };
    out.sink.write_all(before.as_bytes())?;
    serde_json::to_writer(&mut out, data)?;
    out.sink.write_all(after.as_bytes())?;
    out.flush().map(|()| out.bytes)
}
