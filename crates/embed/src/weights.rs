//! The numbers in `model.safetensors`.

use anyhow::{Context, Result, bail, ensure};
use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::model::Shape;

pub struct Weights {
    pub embeddings: Embeddings,
    pub first_norm: Affine,
    pub layers: Vec<Layer<Affine, Affine>>,
}

/// A dense layer, whose `weight` has a row for each output, or the scale and shift of a layer norm.
#[derive(Default)]
pub struct Affine {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

pub struct Layer<Dense, Norm> {
    /// Queries, keys and values side by side, as one product is faster than three.
    pub projection: Dense,
    pub merge: Dense,
    pub attention_norm: Norm,
    pub widen: Dense,
    pub narrow: Dense,
    pub output_norm: Norm,
}

/// The table of words is most of a model, and a text needs few rows of it. So it stays in main memory, in the
/// file's own number type.
pub struct Embeddings {
    words: Vec<u8>,
    word_type: Dtype,
    /// From the first token's position on, with the token type's row added.
    positions: Vec<f32>,
    width: usize,
}

impl Weights {
    pub fn parse(bytes: Vec<u8>, shape: Shape, first_position: usize) -> Result<Self> {
        let file = TensorFile(SafeTensors::deserialize(&bytes)?);
        let width = shape.hidden_size;
        let words = file.view("embeddings.word_embeddings.weight", &[shape.vocab_size, width])?;
        let types =
            file.floats("embeddings.token_type_embeddings.weight", &[shape.type_vocab_size, width])?;
        let positions =
            file.floats("embeddings.position_embeddings.weight", &[shape.max_position_embeddings, width])?;
        let positions =
            positions.chunks(width).skip(first_position).flat_map(|row| sums(row, &types)).collect();
        Ok(Self {
            embeddings: Embeddings {
                words: words.data().to_vec(),
                word_type: words.dtype(),
                positions,
                width,
            },
            first_norm: file.affine("embeddings.LayerNorm", &[width])?,
            layers: (0..shape.num_hidden_layers)
                .map(|number| file.layer(number, shape))
                .collect::<Result<_>>()?,
        })
    }
}

impl Embeddings {
    /// Writes a row for each token.
    pub fn write(&self, tokens: &[u32], rows: &mut [f32]) -> Result<()> {
        let row_bytes = self.width * self.word_type.bitsize() / 8;
        let places = rows.chunks_mut(self.width).zip(self.positions.chunks(self.width));
        for (&token, (row, position)) in tokens.iter().zip(places) {
            let word = self.words.chunks(row_bytes).nth(token as usize);
            let word = decode(word.context("the tokenizer has more words than the model")?, self.word_type)?;
            row.iter_mut().zip(sums(&word, position)).for_each(|(slot, sum)| *slot = sum);
        }
        Ok(())
    }
}

struct TensorFile<'a>(SafeTensors<'a>);

impl TensorFile<'_> {
    fn layer(&self, number: usize, shape: Shape) -> Result<Layer<Affine, Affine>> {
        let (width, inner) = (shape.hidden_size, shape.intermediate_size);
        let part =
            |name: &str, sizes: &[usize]| self.affine(&format!("encoder.layer.{number}.{name}"), sizes);
        let mut projection = Affine::default();
        for name in ["query", "key", "value"] {
            let third = part(&format!("attention.self.{name}"), &[width, width])?;
            projection.weight.extend(third.weight);
            projection.bias.extend(third.bias);
        }
        Ok(Layer {
            projection,
            merge: part("attention.output.dense", &[width, width])?,
            attention_norm: part("attention.output.LayerNorm", &[width])?,
            widen: part("intermediate.dense", &[inner, width])?,
            narrow: part("output.dense", &[width, inner])?,
            output_norm: part("output.LayerNorm", &[width])?,
        })
    }

    fn affine(&self, name: &str, sizes: &[usize]) -> Result<Affine> {
        let weight = self.floats(&format!("{name}.weight"), sizes)?;
        Ok(Affine { weight, bias: self.floats(&format!("{name}.bias"), &sizes[..1])? })
    }

    fn floats(&self, name: &str, sizes: &[usize]) -> Result<Vec<f32>> {
        let view = self.view(name, sizes)?;
        decode(view.data(), view.dtype())
    }

    fn view(&self, name: &str, sizes: &[usize]) -> Result<TensorView<'_>> {
        let view = self.0.tensor(name)?;
        ensure!(
            view.shape() == sizes,
            "{name} has the shape {:?}, and config.json says {sizes:?}",
            view.shape()
        );
        Ok(view)
    }
}

fn decode(bytes: &[u8], number_type: Dtype) -> Result<Vec<f32>> {
    let pairs = bytes.as_chunks().0.iter();
    Ok(match number_type {
        Dtype::F32 => bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect(),
        Dtype::BF16 => pairs.map(|&number| bf16::from_le_bytes(number).to_f32()).collect(),
        Dtype::F16 => pairs.map(|&number| f16::from_le_bytes(number).to_f32()).collect(),
        other => bail!("its numbers are {other:?}, and only F32, F16 and BF16 are supported"),
    })
}

fn sums<'a>(left: &'a [f32], right: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
    left.iter().zip(right).map(|(left, right)| left + right)
}
