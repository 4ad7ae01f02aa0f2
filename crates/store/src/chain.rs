//! A generation's hash chain, computed again from its spans.

use std::ops::Range;

use foldhash::HashMap;
use pifold_log::Hash;

use crate::record::Span;
use crate::{Generation, Mark};

/// The spans contradict themselves or one another.
pub(crate) struct Broken;

pub(crate) struct Chain<'a> {
    /// The length of each object that can be read.
    lengths: &'a HashMap<Hash, u32>,
    /// Every mark since the last gap.
    marks: Vec<Mark>,
    lost: Vec<Range<u64>>,
    heads_agree: bool,
    /// This counts only if nothing is lost, since a lost piece has no known length.
    bytes_agree: bool,
}

impl<'a> Chain<'a> {
    pub fn new(lengths: &'a HashMap<Hash, u32>) -> Self {
        Self { lengths, marks: vec![Mark::default()], lost: Vec::new(), heads_agree: true, bytes_agree: true }
    }

    /// Spans must come in the order of their first pieces.
    pub fn follow(&mut self, span: &Span) {
        let reached = self.marks[0].pieces + self.marks.len() as u64 - 1;
        if span.start.pieces > reached {
            self.lose(reached..span.start.pieces);
            self.marks = vec![span.start];
        }
        let first = (span.start.pieces - self.marks[0].pieces) as usize;
        let mut mark = span.start;
        self.compare(mark, self.marks[first]);
        for (index, &piece) in (first + 1..).zip(&span.pieces) {
            let length = self.lengths.get(&piece).copied();
            mark.pass(piece, length.unwrap_or(0) as usize);
            if let Some(&known) = self.marks.get(index) {
                self.compare(mark, known);
                continue;
            }
            self.marks.push(mark);
            if length.is_none() {
                self.lose(mark.pieces - 1..mark.pieces);
            }
        }
        self.compare(mark, span.end);
    }

    /// The runs of pieces that are lost.
    pub fn end(mut self, generation: &Generation) -> Result<Vec<Range<u64>>, Broken> {
        if let Some(tail) = generation.tail {
            match self.lengths.get(&tail.hash) {
                Some(&length) => self.bytes_agree &= u64::from(length) == tail.bytes,
                None => self.lose(generation.end.pieces..generation.end.pieces + 1),
            }
        }
        if self.heads_agree && (self.bytes_agree || !self.lost.is_empty()) {
            Ok(self.lost)
        } else {
            Err(Broken)
        }
    }

    fn compare(&mut self, one: Mark, other: Mark) {
        self.heads_agree &= one.head == other.head;
        self.bytes_agree &= one.bytes == other.bytes;
    }

    fn lose(&mut self, pieces: Range<u64>) {
        match self.lost.last_mut() {
            Some(last) if last.end == pieces.start => last.end = pieces.end,
            _ => self.lost.push(pieces),
        }
    }
}
