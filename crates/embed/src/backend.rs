//! Chooses what computes.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow, ensure};
use burn::tensor::{self, DeviceKind, DeviceType};
use clap::ValueEnum;
use fearless_simd::Level;

use crate::encoder::{Encode, Encoder};
use crate::model::Model;
use crate::native;
use crate::tensors::Burn;

/// The least cosine between a GPU's vectors and the CPU's.
const AGREEMENT: f32 = 0.999;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Device {
    /// A real GPU if there is one that works, and else the CPU
    Auto,
    /// As `auto`, but an adapter that is emulated in software will do
    Gpu,
    /// The CPU
    Cpu,
    /// The CPU, with only the instructions that every CPU of its kind has
    Baseline,
    /// burn's CPU back end, which runs the GPU's code without a GPU
    Flex,
}

pub struct Backend {
    pub encoder: Box<dyn Encode>,
    /// What computes, and why.
    pub description: String,
    pub is_gpu: bool,
}

impl Backend {
    /// `sample` encodes a few texts. A GPU is used only if it gets the same result as the CPU.
    pub fn choose(
        model: &Model,
        device: Device,
        sample: impl Fn(&Self) -> Result<Vec<Vec<f32>>>,
    ) -> Result<Self> {
        let on_cpu =
            |encoder, description: &str| Self { encoder, description: description.into(), is_gpu: false };
        let fastest = || on_cpu(native::encoder(model, Level::new()), "the CPU");
        Ok(match device {
            Device::Cpu => fastest(),
            Device::Baseline => on_cpu(native::encoder(model, Level::baseline()), "the CPU's baseline"),
            Device::Flex => {
                on_cpu(Box::new(Encoder::new(Burn(tensor::Device::flex()), model)), "burn's flex")
            }
            Device::Auto | Device::Gpu => {
                let cpu = fastest();
                let expected = sample(&cpu)?;
                let checked_gpu = || {
                    let gpu = Self::on_gpu(model, device)?;
                    let agrees = sample(&gpu)?.iter().zip(&expected).all(|(a, b)| dot(a, b) >= AGREEMENT);
                    ensure!(agrees, "{} gave wrong results", gpu.description);
                    Ok(gpu)
                };
                // burn reports most failures of a device by panicking.
                let gpu = panic::catch_unwind(AssertUnwindSafe(checked_gpu));
                gpu.unwrap_or_else(|_| Err(anyhow!("the GPU failed")))
                    .unwrap_or_else(|why| Self { description: format!("the CPU, as {why}"), ..cpu })
            }
        })
    }

    fn on_gpu(model: &Model, device: Device) -> Result<Self> {
        // With no adapter, burn aborts. Left to choose, it takes one in software, which is far slower than the CPU.
        let present = tensor::Device::enumerate(DeviceType::Wgpu);
        let real = [DeviceKind::DiscreteGpu(0), DeviceKind::IntegratedGpu(0), DeviceKind::VirtualGpu(0)];
        let kinds = real.into_iter().chain((device == Device::Gpu).then_some(DeviceKind::Cpu));
        let adapter = kinds.map(tensor::Device::wgpu).find(|adapter| present.contains(adapter));
        let why_not =
            if present.is_empty() { "no GPU was found" } else { "the only GPU is emulated in software" };
        let adapter = adapter.ok_or(anyhow!(why_not))?;
        let name = adapter.identity().map_or("unnamed".into(), |identity| identity.name);
        let encoder = Box::new(Encoder::new(Burn(adapter), model));
        Ok(Self { encoder, description: format!("the GPU ({name})"), is_gpu: true })
    }
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
