//! Every vector, and the graphs that lead to the nearest. Rows that no graph has yet are tried one by one.

use std::cmp::Reverse;
use std::ops::Range;

use bincode::{Decode, Encode};
use foldhash::HashMap;

use super::graph::{Graph, keep_nearest};
use super::vectors::{Near, Probe, Row, Vectors};

/// Trying so many rows takes under a millisecond, so fewer are not worth a graph.
const EXACT_ROWS: Row = 20_000;
/// Bounds the memory that building takes. Further rows get another graph.
const GRAPH_ROWS: Row = 200_000;

/// Names a passage's text, so that the same text is embedded once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub(super) struct TextKey(pub [u8; 8]);

pub(super) struct Space {
    pub vectors: Vectors,
    pub keys: Vec<TextKey>,
    /// Each starts where the one before it ends.
    pub graphs: Vec<Graph>,
    rows: HashMap<TextKey, Row>,
}

impl TextKey {
    pub fn of(text: &str) -> Self {
        Self(*blake3::hash(text.as_bytes()).as_bytes().first_chunk().expect("a hash is longer"))
    }
}

impl Space {
    pub fn new(dimensions: usize) -> Self {
        Self {
            vectors: Vectors::new(dimensions),
            keys: Vec::new(),
            graphs: Vec::new(),
            rows: HashMap::default(),
        }
    }

    pub fn row_of(&self, key: TextKey) -> Option<Row> {
        self.rows.get(&key).copied()
    }

    pub fn push(&mut self, key: TextKey, packed: &[u8]) {
        self.rows.insert(key, self.vectors.len());
        self.keys.push(key);
        self.vectors.push(packed);
    }

    /// The nearest `count` rows, the nearest first.
    pub fn nearest(&self, probe: &Probe, count: usize) -> Vec<Near> {
        let linked = self.graphs.iter().flat_map(|graph| graph.nearest(&self.vectors, probe, count));
        let unlinked = (self.linked_rows()..self.vectors.len()).map(|row| self.vectors.near(probe, row));
        let mut found = linked.chain(unlinked).collect();
        keep_nearest(&mut found, count);
        found.sort_unstable_by_key(|&near| Reverse(near));
        found
    }

    /// The rows of the graph that should be built next, if one should.
    pub fn due(&self) -> Option<Range<Row>> {
        due(self.linked_rows(), self.vectors.len())
    }

    /// Stands for the vectors of `rows`, if there are so many.
    pub fn digest(&self, rows: &Range<Row>) -> Option<[u8; 32]> {
        let keys = self.keys.get(rows.start as usize..rows.end as usize)?;
        Some(blake3::hash(&Vec::from_iter(keys.iter().flat_map(|key| key.0))).into())
    }

    /// Takes in the next graph, or a larger one in place of the last.
    pub fn install(&mut self, graph: Graph) {
        self.graphs.retain(|other| other.rows.end <= graph.rows.start);
        if graph.rows.start == self.linked_rows() {
            self.graphs.push(graph);
        }
    }

    fn linked_rows(&self) -> Row {
        self.graphs.last().map_or(0, |graph| graph.rows.end)
    }
}

/// The last graph is built anew once it can grow by a quarter. So a row is inserted about five times in all,
/// which is a small part of what embedding it cost.
fn due(linked: Row, all: Row) -> Option<Range<Row>> {
    let start = linked - linked % GRAPH_ROWS;
    let rows = start..all.min(start + GRAPH_ROWS);
    let is_full = rows.end == start + GRAPH_ROWS;
    (is_full || all - linked >= EXACT_ROWS.max((linked - start) / 4)).then_some(rows)
}

#[test]
fn graphs_grow_in_steps_and_a_full_one_is_left_alone() {
    assert_eq!(due(0, 19_999), None);
    assert_eq!(due(0, 20_000), Some(0..20_000));
    assert_eq!(due(120_000, 149_000), None);
    assert_eq!(due(120_000, 150_000), Some(0..150_000));
    assert_eq!(due(190_000, 205_000), Some(0..200_000));
    assert_eq!(due(200_000, 205_000), None);
    assert_eq!(due(200_000, 900_000), Some(200_000..400_000));
}
