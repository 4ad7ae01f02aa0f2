//! Objects, as they are read.

use std::ops::{Deref, Range};
use std::sync::Arc;

use foldhash::HashMap;

use crate::{Hash, Index};

/// The objects of a frame, decompressed.
#[derive(Debug)]
pub(crate) struct Unpacked {
    pub data: Vec<u8>,
    pub places: HashMap<Hash, Range<usize>>,
}

impl Unpacked {
    pub fn new(index: &Index, data: Vec<u8>) -> Self {
        Self { places: index.places().collect(), data }
    }
}

/// The bytes of one object.
#[derive(Debug)]
pub struct Object {
    pub(crate) frame: Arc<Unpacked>,
    pub(crate) place: Range<usize>,
}

impl Deref for Object {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.frame.data[self.place.clone()]
    }
}
