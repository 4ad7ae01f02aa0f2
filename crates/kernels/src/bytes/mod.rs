//! Matrix products in 8-bit integers, which are two to four times as fast as in floats.
//!
//! Inputs and weights are rounded in one way for all instructions, and the sums are exact. So the instructions
//! differ in speed alone.

mod dot;
mod inputs;
#[cfg(target_arch = "aarch64")]
mod neon;
mod product;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::DenseLayer;
use crate::view::View;

/// A set of instructions for multiplying bytes, which this CPU has.
pub trait ByteInstructions: Send + Sync {
    /// What the CPU's maker calls them.
    fn name(&self) -> &'static str;
    /// The layer with these `weights`, which have a row for each bias.
    fn layer(&self, weights: View, biases: &[f32]) -> Box<dyn DenseLayer>;
}

/// All the sets that this CPU has, the fastest first.
pub fn byte_instructions() -> Vec<Box<dyn ByteInstructions>> {
    // Not `cfg_select!`, which the Rust that `tools/check-platforms` has for Arm Linux lacks.
    #[cfg(target_arch = "x86_64")]
    return x86::detect();
    #[cfg(target_arch = "aarch64")]
    return neon::detect();
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Vec::new()
}
