//! A part of a file, on its way from one store to another.

use bincode::{Decode, Encode};
use pifold_log::{Hash, OBJECT_LIMIT_BYTES};
use pifold_scrub::Sieve;

use crate::machine::MachineId;
use crate::source::is_whole;
use crate::{Generation, Mark};

/// Names a file on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub struct SharedId(pub [u8; 16]);

/// A place between two pieces of a generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Offset {
    pub pieces: u64,
    pub bytes: u64,
}

/// Which bytes of a file something has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Extent {
    pub generation: u32,
    pub start: Offset,
    /// The end of its last whole piece.
    pub end: Offset,
    /// The length of the unfinished line after that.
    pub tail_bytes: u64,
}

/// All that is said of a file but its content.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Label {
    pub id: SharedId,
    pub machine: MachineId,
    /// That of its status.
    pub revision: u64,
    pub is_deleted: bool,
    pub path: Vec<u8>,
    pub session: String,
    /// For a receiver's `exclude`, which must decide before it has the file's header.
    pub cwd: String,
    pub project: Option<Project>,
}

/// The fact of that name.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Project {
    pub revision: u64,
    pub folder: Vec<u8>,
    pub name: String,
    pub keys: Vec<Hash>,
}

/// Pieces that follow one another, and perhaps a tail.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Stretch {
    pub generation: u32,
    pub start: Offset,
    pub bytes: Vec<u8>,
}

/// A file's label, and any of its content.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Share {
    pub label: Label,
    pub stretches: Vec<Stretch>,
}

impl From<Mark> for Offset {
    fn from(mark: Mark) -> Self {
        Self { pieces: mark.pieces, bytes: mark.bytes }
    }
}

impl Extent {
    pub(crate) fn of(generation: &Generation) -> Self {
        Self {
            generation: generation.number,
            start: Offset::default(),
            end: generation.end.into(),
            tail_bytes: generation.bytes() - generation.end.bytes,
        }
    }

    /// How far into its generation it goes.
    pub fn reach_bytes(&self) -> u64 {
        self.end.bytes + self.tail_bytes
    }
}

impl Label {
    /// That of its project, or 0.
    pub fn project_revision(&self) -> u64 {
        self.project.as_ref().map_or(0, |project| project.revision)
    }
}

impl Stretch {
    pub fn extent(&self) -> Extent {
        let mut extent =
            Extent { generation: self.generation, start: self.start, end: self.start, tail_bytes: 0 };
        for piece in self.pieces() {
            if is_whole(piece) {
                extent.end.pieces += 1;
                extent.end.bytes += piece.len() as u64;
            } else {
                extent.tail_bytes = piece.len() as u64;
            }
        }
        extent
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || rest.split_off(..first_piece_bytes(rest)?))
    }
}

impl Share {
    /// Whether a store could have written it.
    pub fn is_well_formed(&self) -> bool {
        const LIMIT: u64 = 1 << 61;
        let is_sound = |stretch: &Stretch| {
            let Offset { pieces, bytes } = stretch.start;
            stretch.generation > 0 && pieces <= bytes && bytes < LIMIT && !stretch.bytes.is_empty()
        };
        (1..LIMIT).contains(&self.label.revision)
            && self.label.project.as_ref().is_none_or(|project| project.revision > 0)
            && self.stretches.iter().all(is_sound)
    }

    /// Blanks the texts of `sieve` in its lines and its names, and says whether there were any.
    pub fn blank(&mut self, sieve: &Sieve) -> bool {
        if sieve.is_empty() {
            return false;
        }
        let Label { path, cwd, project, .. } = &mut self.label;
        let mut has_changed = sieve.blank(path) | blank_text(sieve, cwd);
        if let Some(Project { folder, name, .. }) = project {
            has_changed |= sieve.blank(folder) | blank_text(sieve, name);
        }
        for stretch in &mut self.stretches {
            let mut rest = &mut stretch.bytes[..];
            while let Some(length) = first_piece_bytes(rest) {
                let (piece, after) = rest.split_at_mut(length);
                has_changed |= sieve.blank(piece);
                rest = after;
            }
        }
        has_changed
    }
}

fn first_piece_bytes(bytes: &[u8]) -> Option<usize> {
    let most = bytes.len().min(OBJECT_LIMIT_BYTES);
    if most == 0 {
        return None;
    }
    Some(memchr::memchr(b'\n', &bytes[..most]).map_or(most, |newline| newline + 1))
}

fn blank_text(sieve: &Sieve, text: &mut String) -> bool {
    let mut bytes = text.clone().into_bytes();
    let has_changed = sieve.blank(&mut bytes);
    *text = String::from_utf8_lossy(&bytes).into_owned();
    has_changed
}
