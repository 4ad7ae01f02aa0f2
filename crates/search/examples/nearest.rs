//! Times the vector index, for `benchmark/comparisons/nearest.py`.
//!
//! `nearest FOLDER DIMENSIONS` indexes `FOLDER/vectors` if it has not yet, and prints a line of JSON. Then, for
//! each line of stdin, it prints the ten nearest to each of `FOLDER/queries`. Both files are 32-bit floats.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::time::Instant;

use pifold_search::FileKey;
use pifold_search::meaning::{Batch, Cursor, Index, Model, Passage, Tier};
use pifold_session::ContentHash;
use serde_json::json;

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, dimensions] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: nearest FOLDER DIMENSIONS".into());
    };
    let (folder, dimensions) = (PathBuf::from(folder), dimensions.parse()?);
    let model = Model { name: String::new(), fingerprint: String::new(), dimensions, baseline: 0.0 };
    let start = Instant::now();
    let index = Index::open_for(&folder.join("index"), model)?;
    let (mut source, mut bytes) =
        (BufReader::new(File::open(folder.join("vectors"))?), vec![0; dimensions * 4]);
    if index.vector_count() == 0 {
        while source.read_exact(&mut bytes).is_ok() {
            let text = index.vector_count().to_string();
            let mut batch = Batch::new(FileKey::default(), Tier::Dialogue, Cursor::default());
            let entry = ContentHash(blake3::hash(text.as_bytes()).into());
            batch.push(entry, vec![Passage { span: 0..0, text: text.clone() }]);
            index.add(&batch, &[(&text, floats(&bytes))])?;
        }
    }
    while index.needs_linking() {
        index.link(|| false)?;
    }
    writeln!(io::stdout(), "{}", json!({ "seconds": start.elapsed().as_secs_f64() }))?;

    let queries = floats(&fs::read(folder.join("queries"))?);
    for _ in io::stdin().lines() {
        let start = Instant::now();
        let found: Vec<_> = queries.chunks(dimensions).map(|query| index.nearest(query, 10)).collect();
        writeln!(io::stdout(), "{}", json!({ "seconds": start.elapsed().as_secs_f64(), "found": found }))?;
    }
    Ok(())
}
