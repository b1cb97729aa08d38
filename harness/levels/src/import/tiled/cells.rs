//! A tile layer's data in each of Tiled's encodings. Nothing is unpacked past the size that the layer declares.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::document::Data;

pub(super) fn decode(data: Data, encoding: &str, compression: &str, count: usize) -> Result<Vec<u32>, String> {
    let cells = match (data, encoding) {
        (Data::Cells(cells), _) => cells,
        (Data::Text(text), "" | "csv") => {
            let words =
                text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
            let cell = |word: &str| word.parse().map_err(|_| format!("`{word:.20}` is not a tile's number"));
            words.take(count + 1).map(cell).collect::<Result<_, _>>()?
        }
        (Data::Text(mut text), "base64") => {
            text.retain(|letter| !letter.is_whitespace() && letter != '=');
            let packed = STANDARD_NO_PAD.decode(text).map_err(|why| format!("the data is not base64: {why}"))?;
            unpack(&packed, compression, count)?
        }
        (_, other) => return Err(format!("the encoding `{other}` is unknown; use csv or base64")),
    };
    match cells.len() {
        found if found > count => Err(too_many(count)),
        found if found < count => Err(format!("the data holds {found} cells, but the layer's size needs {count}")),
        _ => Ok(cells),
    }
}

fn too_many(count: usize) -> String {
    format!("the data holds more than the {count} cells that the layer's size allows")
}

/// At most one cell more than `count`.
fn unpack(mut packed: &[u8], compression: &str, count: usize) -> Result<Vec<u32>, String> {
    let damaged = |why: &dyn std::fmt::Display| format!("the {compression} data cannot be unpacked: {why}");
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
        // Its streaming reader would first unpack as much as the data says that its window holds.
        "zstd" => {
            let mut frame = FrameDecoder::new();
            frame.init(&mut packed).map_err(|why| damaged(&why))?;
            let enough = BlockDecodingStrategy::UptoBytes(count * 4 + 1);
            if !frame.decode_blocks(packed, enough).map_err(|why| damaged(&why))? {
                return Err(too_many(count));
            }
            Box::new(frame)
        }
        other => return Err(format!("the compression `{other}` is unknown; use zlib, gzip or zstd")),
    };
    let mut bytes = Vec::new();
    reader.take((count as u64 + 1) * 4).read_to_end(&mut bytes).map_err(|why| damaged(&why))?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
