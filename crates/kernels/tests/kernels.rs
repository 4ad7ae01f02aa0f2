//! Each kernel, with every set of instructions that this CPU has, against plain loops in 64-bit floats.

use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use pifold_kernels::{View, attend, byte_instructions, float_layer, gelu, norm};

/// Rows, inputs and outputs: whole tiles, and tiles that hang over each edge.
const SHAPES: [(usize, usize, usize); 5] =
    [(1, 16, 16), (5, 384, 48), (24, 64, 64), (13, 1536, 80), (9, 32, 16)];

fn levels() -> [Level; 2] {
    [Level::new(), Level::baseline()]
}

fn numbers(rng: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| rng.f32() + rng.f32() - 1.0).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f64 {
    left.iter().zip(right).map(|(&left, &right)| f64::from(left) * f64::from(right)).sum()
}

/// The size of the difference, as a share of the size of what was expected.
fn error(found: &[f32], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let squares: f64 =
        found.iter().zip(expected).map(|(&found, expected)| (f64::from(found) - expected).powi(2)).sum();
    (squares / expected.iter().map(|value| value * value).sum::<f64>()).sqrt()
}

struct Product {
    depth: usize,
    inputs: Vec<f32>,
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Product {
    fn random(seed: u64, (rows, depth, columns): (usize, usize, usize)) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (inputs, weights) = (numbers(rng, rows * depth), numbers(rng, columns * depth));
        Self { depth, inputs, weights, biases: numbers(rng, columns) }
    }

    fn expected(&self) -> Vec<f64> {
        let mut results = Vec::new();
        for row in self.inputs.chunks(self.depth) {
            for (weights, &bias) in self.weights.chunks(self.depth).zip(&self.biases) {
                results.push(dot(row, weights) + f64::from(bias));
            }
        }
        results
    }

    fn assert_bytes_within(&self, most_error: f64) {
        let mut first = None;
        for instructions in byte_instructions() {
            let layer = instructions.layer(View::whole(&self.weights, self.depth), &self.biases);
            let found = layer.apply(View::whole(&self.inputs, self.depth));
            let error = error(&found, &self.expected());
            assert!(error < most_error, "{} is off by {error}", instructions.name());
            assert!(*first.get_or_insert(found.clone()) == found, "{} differs", instructions.name());
        }
    }
}

#[test]
fn this_cpu_can_multiply_bytes() {
    let names: Vec<_> = byte_instructions().iter().map(|instructions| instructions.name()).collect();
    let plainest = if cfg!(target_arch = "aarch64") { "NEON" } else { "AVX2" };
    assert_eq!(names.last(), Some(&plainest), "the tests of bytes would check nothing");
}

#[test]
#[ignore = "for an older CPU, which tools/check-platforms emulates"]
fn a_cpu_with_no_dot_product_is_offered_none() {
    assert!(byte_instructions().is_empty());
}

#[test]
fn products_of_floats_are_exact() {
    for (seed, shape) in (0..).zip(SHAPES) {
        let product = Product::random(seed, shape);
        for level in levels() {
            let weights = View::whole(&product.weights, product.depth);
            let layer = dispatch!(level, simd => float_layer(simd, weights, &product.biases));
            assert!(
                error(&layer.apply(View::whole(&product.inputs, product.depth)), &product.expected()) < 1e-5
            );
        }
    }
}

#[test]
fn products_of_bytes_are_near_and_the_same_with_all_instructions() {
    for (seed, shape) in (0..).zip(SHAPES) {
        Product::random(seed, shape).assert_bytes_within(0.025);
    }
}

#[test]
fn the_largest_inputs_and_weights_do_not_overflow() {
    for (input, weight) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (1e20, 1e-20)] {
        let mut product = Product::random(1, (3, 1536, 32));
        product.inputs.fill(input);
        product.weights.fill(weight);
        product.assert_bytes_within(0.02);
    }
}

#[test]
fn a_spike_does_not_drown_the_rest_of_its_row() {
    let mut product = Product::random(2, (7, 384, 48));
    product.inputs[3 * 384 + 5] = 100.0;
    for weights in product.weights.chunks_mut(384) {
        weights[5] = 0.0;
    }
    product.assert_bytes_within(0.025);
}

#[test]
fn zeros_give_the_biases() {
    let mut product = Product::random(3, (2, 32, 16));
    product.inputs.fill(0.0);
    product.weights[..32].fill(0.0);
    product.assert_bytes_within(1e-9);
}

#[test]
fn gelu_follows_the_normal_distribution() {
    const STEP: f64 = 1.0 / 64.0;
    let inputs: Vec<f64> = (-640..640).map(|steps| f64::from(steps) * STEP).collect();
    let density = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
    for level in levels() {
        let mut found: Vec<f32> = inputs.iter().map(|&x| x as f32).collect();
        dispatch!(level, simd => gelu(simd, &mut found));
        let mut integral = 0.0;
        for (x, found) in inputs.iter().zip(found) {
            integral += density(x - STEP / 2.0) * STEP;
            assert!((f64::from(found) - x * integral).abs() < 2.5e-4, "{found} at {x}");
        }
    }
}

#[test]
fn a_norm_scales_and_shifts_a_standardised_row() {
    for level in levels() {
        let mut row = [[1.0, 5.0]; 16].concat();
        dispatch!(level, simd => norm(simd, &mut row, &[3.0; 32], &[10.0; 32], 1e-12));
        assert_eq!(row, [[7.0, 13.0]; 16].concat());
    }
}

#[test]
fn attention_is_a_mean_of_values_weighted_by_softmax() {
    const HEADS: usize = 2;
    const HEAD: usize = 32;
    const WIDTH: usize = HEADS * HEAD;
    for (tokens, asked, loudness) in [(1, 1, 1.0), (13, 13, 3.0), (40, 40, 30.0), (17, 1, 3.0)] {
        let projected: Vec<f32> = numbers(&mut Rng::with_seed(4), tokens * 3 * WIDTH)
            .iter()
            .map(|value| value * loudness)
            .collect();
        let part = |token: usize, third: usize, head: usize| {
            &projected[(token * 3 + third) * WIDTH + head * HEAD..][..HEAD]
        };
        let mut expected = Vec::new();
        for (token, head) in (0..asked * HEADS).map(|number| (number / HEADS, number % HEADS)) {
            let score = |other| dot(part(token, 0, head), part(other, 1, head)) / (HEAD as f64).sqrt();
            let weights: Vec<f64> = (0..tokens).map(|other| score(other).exp()).collect();
            for column in 0..HEAD {
                let sum: f64 =
                    (0..tokens).map(|other| weights[other] * f64::from(part(other, 2, head)[column])).sum();
                expected.push(sum / weights.iter().sum::<f64>());
            }
        }
        for level in levels() {
            let mut found = vec![0.0; asked * WIDTH];
            dispatch!(level, simd => attend(simd, View::whole(&projected, 3 * WIDTH), HEADS, &mut found));
            assert!(error(&found, &expected) < 1e-4, "{tokens} tokens");
        }
    }
}
