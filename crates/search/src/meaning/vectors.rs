//! Vectors at a byte for each number, which is a quarter of the memory and loses next to nothing.

use std::cmp::Ordering;

const SCALE_BYTES: usize = size_of::<f32>();
/// The largest number of a [`Probe`]. With it, a sum over 4,096 dimensions still fits in 32 bits.
const PROBE_RANGE: f32 = 4095.0;

/// A vector's place in [`Vectors`].
pub(super) type Row = u32;

/// Each row is a scale, and then a signed byte for each dimension.
pub(super) struct Vectors {
    bytes: Vec<u8>,
    row_bytes: usize,
}

/// A query's vector. It keeps more digits than a row, since they cost nothing here.
pub(super) struct Probe {
    numbers: Vec<i16>,
    scale: f32,
}

/// A row and its cosine with a query. The greater is the nearer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Near {
    pub cosine: f32,
    pub row: Row,
}

impl Vectors {
    pub fn new(dimensions: usize) -> Self {
        Self { bytes: Vec::new(), row_bytes: SCALE_BYTES + dimensions }
    }

    /// The row for `vector`.
    pub fn pack(vector: &[f32]) -> Vec<u8> {
        let scale = scale_of(vector, i8::MAX.into());
        let numbers = vector.iter().map(|number| ((number / scale).round() as i8).cast_unsigned());
        scale.to_le_bytes().into_iter().chain(numbers).collect()
    }

    /// A vector whose row is `packed`.
    pub fn restore(packed: &[u8]) -> Option<Vec<f32>> {
        let (scale, numbers) = packed.split_first_chunk()?;
        Some(numbers.iter().map(|&byte| signed(byte) as f32 * f32::from_le_bytes(*scale)).collect())
    }

    pub fn push(&mut self, packed: &[u8]) {
        assert_eq!(packed.len(), self.row_bytes, "a vector is not of its model's size");
        self.bytes.extend_from_slice(packed);
    }

    pub fn len(&self) -> Row {
        (self.bytes.len() / self.row_bytes) as Row
    }

    pub fn row_bytes(&self) -> usize {
        self.row_bytes
    }

    pub fn packed(&self, row: Row) -> &[u8] {
        &self.bytes[row as usize * self.row_bytes..][..self.row_bytes]
    }

    pub fn near(&self, probe: &Probe, row: Row) -> Near {
        let (scale, numbers) = unpack(self.packed(row));
        Near { cosine: dot(numbers, &probe.numbers, i32::from) * scale * probe.scale, row }
    }
}

impl Probe {
    pub fn of(vector: &[f32]) -> Self {
        let scale = scale_of(vector, PROBE_RANGE);
        Self { numbers: vector.iter().map(|number| (number / scale).round() as i16).collect(), scale }
    }
}

/// The cosine between two rows.
pub(super) fn cosine(left: &[u8], right: &[u8]) -> f32 {
    let ((left_scale, left), (right_scale, right)) = (unpack(left), unpack(right));
    dot(left, right, signed) * left_scale * right_scale
}

/// In blocks of a fixed size, which the compiler turns into twice as fast a loop as it does a plain sum.
#[inline(always)]
fn dot<T: Copy>(left: &[u8], right: &[T], widen: impl Fn(T) -> i32) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<32>(), right.as_chunks::<32>());
    let mut sum: i32 = left_rest.iter().zip(right_rest).map(|(&a, &b)| signed(a) * widen(b)).sum();
    for (left, right) in left.iter().zip(right) {
        sum += (0..32).fold(0, |block, at| block + signed(left[at]) * widen(right[at]));
    }
    sum as f32
}

fn scale_of(vector: &[f32], range: f32) -> f32 {
    vector.iter().fold(f32::EPSILON, |most, number| most.max(number.abs())) / range
}

fn unpack(packed: &[u8]) -> (f32, &[u8]) {
    let (scale, numbers) = packed.split_first_chunk().expect("a row starts with its scale");
    (f32::from_le_bytes(*scale), numbers)
}

#[inline(always)]
fn signed(byte: u8) -> i32 {
    byte.cast_signed().into()
}

impl Eq for Near {}

impl Ord for Near {
    fn cmp(&self, other: &Self) -> Ordering {
        self.cosine.total_cmp(&other.cosine).then(self.row.cmp(&other.row))
    }
}

impl PartialOrd for Near {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[test]
fn a_packed_vector_keeps_its_cosines() {
    let mut random = fastrand::Rng::with_seed(1);
    let [one, other] = [(); 2].map(|()| Vec::from_iter((0..100).map(|_| (random.f32() - 0.3) / 4.0)));
    let exact: f32 = one.iter().zip(&other).map(|(a, b)| a * b).sum();
    let mut vectors = Vectors::new(100);
    vectors.push(&Vectors::pack(&one));
    assert!((vectors.near(&Probe::of(&other), 0).cosine - exact).abs() < 0.002);
    assert!((cosine(vectors.packed(0), &Vectors::pack(&other)) - exact).abs() < 0.002);
}
