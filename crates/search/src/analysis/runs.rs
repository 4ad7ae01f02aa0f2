//! Where a run of plain letters ends, or a run of the spaces and signs between them.
//!
//! A loop over the bytes ends at a place that the processor cannot foresee, twice for each word. So the bytes are
//! classed a block at a time, with one bit for each, and a run is counted in those bits.

const BLOCK_BYTES: usize = u64::BITS as usize;
const ESCAPE: u8 = 0x1b;

pub(super) struct Runs<'a> {
    text: &'a [u8],
    block: Block,
}

struct Block {
    start: usize,
    /// ASCII's letters and digits, and the underscore.
    letters: u64,
    /// The rest of ASCII, but for what starts an escape code.
    gaps: u64,
}

impl<'a> Runs<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text: text.as_bytes(), block: Block::at(text.as_bytes(), 0) }
    }

    #[inline(always)]
    pub fn end_of_letters(&mut self, from: usize) -> usize {
        self.end(from, |block| block.letters)
    }

    #[inline(always)]
    pub fn end_of_gap(&mut self, from: usize) -> usize {
        self.end(from, |block| block.gaps)
    }

    #[inline(always)]
    fn end(&mut self, mut at: usize, class: impl Fn(&Block) -> u64) -> usize {
        loop {
            let offset = at.wrapping_sub(self.block.start);
            if offset < BLOCK_BYTES {
                let length = (class(&self.block) >> offset).trailing_ones() as usize;
                at += length;
                if offset + length < BLOCK_BYTES {
                    return at;
                }
            }
            self.block = Block::at(self.text, at);
        }
    }
}

impl Block {
    #[inline(never)]
    fn at(text: &[u8], start: usize) -> Self {
        // What lies past the end is in neither class.
        let mut bytes = [ESCAPE; BLOCK_BYTES];
        let rest = &text[start..];
        match rest.first_chunk() {
            Some(whole) => bytes = *whole,
            None => bytes[..rest.len()].copy_from_slice(rest),
        }
        let letters = bits(&bytes, |byte| byte.is_ascii_alphanumeric() | (byte == b'_'));
        let plain = bits(&bytes, |byte| byte.is_ascii() & (byte != ESCAPE));
        Self { start, letters, gaps: plain & !letters }
    }
}

/// A bit for each byte that `is_in` the class, the lowest for the first.
#[inline(always)]
fn bits(bytes: &[u8; BLOCK_BYTES], is_in: impl Fn(u8) -> bool) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK_BYTES];
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = u8::from(is_in(byte));
    }
    let mut bits = 0;
    for (index, &eight) in flags.as_chunks().0.iter().enumerate() {
        bits |= (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) << (8 * index);
    }
    bits
}

#[test]
fn a_run_ends_where_a_loop_over_its_bytes_would() {
    let (mut random, mut text) = (fastrand::Rng::with_seed(1), String::new());
    for sign in ('\0'..='ÿ').cycle().take(1000) {
        let length = if random.u8(..20) == 0 { random.usize(..200) } else { random.usize(..3) };
        text.extend(std::iter::repeat_n(sign, length));
    }
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let is_gap = |byte: &&u8| byte.is_ascii() && **byte != ESCAPE && !is_letter(byte);
    for text in [text.clone() + "end", text + "  "] {
        let mut runs = Runs::of(&text);
        for from in 0..=text.len() {
            let rest = &text.as_bytes()[from..];
            assert_eq!(runs.end_of_letters(from), from + rest.iter().take_while(is_letter).count());
            assert_eq!(runs.end_of_gap(from), from + rest.iter().take_while(is_gap).count());
        }
    }
}
