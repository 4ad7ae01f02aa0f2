//! What the encoder does between products. Every slice is a whole number of SIMD vectors.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;

use crate::weights::Affine;

/// Abramowitz and Stegun, 7.1.26: erfc(x) is `exp(-x²)` times this polynomial in `1 / (1 + 0.3275911 x)`, to
/// within 1.5e-7. The highest power comes first.
const ERFC: [f32; 6] = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6, 0.0];
const ERFC_STRETCH: f32 = 0.327_591_1;

/// Taylor's series for exp.
const EXP: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
/// Smaller results would lead to subnormal numbers, on which many CPUs are slow.
const LEAST_EXPONENT: f32 = -50.0;

pub fn gelu<S: Simd>(simd: S, values: &mut [f32]) {
    simd.vectorize(
        #[inline(always)]
        || {
            for slot in values.chunks_exact_mut(S::f32s::LEN) {
                let value = S::f32s::from_slice(simd, slot);
                let x = value.abs() * FRAC_1_SQRT_2;
                let erfc = polynomial(simd, &ERFC, x.mul_add(ERFC_STRETCH, 1.0).recip()) * exp(simd, -x * x);
                (value.max(0.0) - value.abs() * erfc * 0.5).store_slice(slot);
            }
        },
    );
}

/// The softmax of `row` times `scale`.
pub fn softmax<S: Simd>(simd: S, row: &mut [f32], scale: f32) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut highest = S::f32s::splat(simd, f32::NEG_INFINITY);
            for slot in row.chunks_exact(S::f32s::LEN) {
                highest = highest.max(S::f32s::from_slice(simd, slot));
            }
            let highest = highest.reduce_max();
            let mut sum = S::f32s::splat(simd, 0.0);
            for slot in row.chunks_exact_mut(S::f32s::LEN) {
                let weight = exp(simd, (S::f32s::from_slice(simd, slot) - highest) * scale);
                weight.store_slice(slot);
                sum += weight;
            }
            let share = sum.reduce_sum().recip();
            for slot in row.chunks_exact_mut(S::f32s::LEN) {
                (S::f32s::from_slice(simd, slot) * share).store_slice(slot);
            }
        },
    );
}

pub fn norm<S: Simd>(simd: S, row: &mut [f32], layer: &Affine, epsilon: f32) {
    simd.vectorize(
        #[inline(always)]
        || {
            let [mut sum, mut squares] = [S::f32s::splat(simd, 0.0); 2];
            for slot in row.chunks_exact(S::f32s::LEN) {
                sum += S::f32s::from_slice(simd, slot);
            }
            let mean = sum.reduce_sum() / row.len() as f32;
            for slot in row.chunks_exact(S::f32s::LEN) {
                let centred = S::f32s::from_slice(simd, slot) - mean;
                squares = centred.mul_add(centred, squares);
            }
            let share = (squares.reduce_sum() / row.len() as f32 + epsilon).sqrt().recip();
            for ((value, scale), shift) in row.iter_mut().zip(&layer.weight).zip(&layer.bias) {
                *value = (*value - mean) * share * scale + shift;
            }
        },
    );
}

/// For `x` of at most 0: a power of two, written straight into the exponent's bits, times a series.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let x = x.max(LEAST_EXPONENT);
    let twos = (x * LOG2_E).round_ties_even();
    let power = (twos.to_int::<S::i32s>() + (f32::MAX_EXP - 1)) << (f32::MANTISSA_DIGITS - 1);
    polynomial(simd, &EXP, twos.mul_add(-LN_2, x)) * power.bitcast::<S::f32s>()
}

#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficients: &[f32], x: S::f32s) -> S::f32s {
    let mut sum = S::f32s::splat(simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}
