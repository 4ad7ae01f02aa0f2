//! Matrix products, which are nine tenths of the work.

use std::array;

use fearless_simd::prelude::*;

/// The rows of the result that are summed at once, in registers.
const TILE_ROWS: usize = 6;

type Tile<S, const VECTORS: usize> = [[<S as Simd>::f32s; VECTORS]; TILE_ROWS];

/// A matrix, or some columns of one, by rows.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    /// From the start of one row to the start of the next.
    pub stride: usize,
}

impl<'a> View<'a> {
    pub fn whole(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, stride: columns }
    }

    fn row(self, number: usize) -> &'a [f32] {
        &self.values[number * self.stride..][..self.columns]
    }
}

/// The right side of a product, with a bias for each column. It is cut into panels that are `VECTORS` wide, so
/// that the inner loop reads memory in order. A panel is its biases, and then its `depth` rows.
pub struct Packed<S: Simd, const VECTORS: usize> {
    simd: S,
    panels: Vec<[S::f32s; VECTORS]>,
    depth: usize,
    pub columns: usize,
}

impl<S: Simd, const VECTORS: usize> Packed<S, VECTORS> {
    const PANEL_COLUMNS: usize = VECTORS * S::f32s::LEN;

    pub fn new(simd: S, matrix: View, bias: &[f32]) -> Self {
        let mut packed = Self::of_bias(simd, matrix.rows, bias);
        (0..matrix.rows).for_each(|row| packed.set_row(1 + row, matrix.row(row)));
        packed
    }

    /// The rows of `matrix` become the columns. If there are more biases, their columns are zero.
    pub fn transposed(simd: S, matrix: View, bias: &[f32]) -> Self {
        let mut packed = Self::of_bias(simd, matrix.columns, bias);
        for column in 0..matrix.rows {
            let first = column / Self::PANEL_COLUMNS * (1 + packed.depth) + 1;
            let (vector, lane) = (column / S::f32s::LEN % VECTORS, column % S::f32s::LEN);
            for (row, &value) in packed.panels[first..].iter_mut().zip(matrix.row(column)) {
                row[vector].as_mut_slice()[lane] = value;
            }
        }
        packed
    }

    fn of_bias(simd: S, depth: usize, bias: &[f32]) -> Self {
        let rows = bias.len().div_ceil(Self::PANEL_COLUMNS) * (1 + depth);
        let panels = vec![[S::f32s::splat(simd, 0.0); VECTORS]; rows];
        let mut packed = Self { simd, panels, depth, columns: bias.len() };
        packed.set_row(0, bias);
        packed
    }

    fn set_row(&mut self, row: usize, values: &[f32]) {
        for (index, lanes) in values.chunks_exact(S::f32s::LEN).enumerate() {
            let vector = &mut self.panels[index / VECTORS * (1 + self.depth) + row][index % VECTORS];
            vector.as_mut_slice().copy_from_slice(lanes);
        }
    }

    /// Writes `left` × this + the bias to `output`, whose rows start `stride` apart.
    pub fn multiply(&self, left: View, output: &mut [f32], stride: usize) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let starts = (0..self.columns).step_by(Self::PANEL_COLUMNS);
                for (column, panel) in starts.zip(self.panels.chunks(1 + self.depth)) {
                    let columns = Self::PANEL_COLUMNS.min(self.columns - column);
                    for top in (0..left.rows).step_by(TILE_ROWS) {
                        // A tile that hangs over the end repeats the last row.
                        let rows = array::from_fn(|row| left.row((top + row).min(left.rows - 1)));
                        let sums = self.tile(rows, panel);
                        Self::store(
                            sums,
                            left.rows - top,
                            columns,
                            &mut output[top * stride + column..],
                            stride,
                        );
                    }
                }
            },
        );
    }

    /// Writes the part of a tile that is inside the result. The loops have constant bounds so that they unroll: a
    /// tile that is indexed at run time is kept in memory, and summing it then takes more than twice as long.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the bounds must be constants")]
    fn store(sums: Tile<S, VECTORS>, rows: usize, columns: usize, output: &mut [f32], stride: usize) {
        for row in 0..TILE_ROWS {
            for vector in 0..VECTORS {
                let column = vector * S::f32s::LEN;
                if row < rows && column < columns {
                    sums[row][vector].store_slice(&mut output[row * stride + column..][..S::f32s::LEN]);
                }
            }
        }
    }

    #[inline(always)]
    fn tile(&self, mut rows: [&[f32]; TILE_ROWS], panel: &[[S::f32s; VECTORS]]) -> Tile<S, VECTORS> {
        let (bias, weights) = (panel[0], &panel[1..]);
        // Equal lengths let the compiler drop the bounds checks below.
        for row in &mut rows {
            *row = &row[..weights.len()];
        }
        let mut sums = [bias; TILE_ROWS];
        for (step, weights) in weights.iter().enumerate() {
            for row in 0..TILE_ROWS {
                let value = S::f32s::splat(self.simd, rows[row][step]);
                for vector in 0..VECTORS {
                    sums[row][vector] = value.mul_add(weights[vector], sums[row][vector]);
                }
            }
        }
        sums
    }
}
