//! A model in the layout of sentence-transformers: a BERT or RoBERTa encoder, its tokenizer and its pooling.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::{Tokenizer, TruncationParams};

use crate::native::WIDEST_LANES;
use crate::weights::Weights;

/// The weights come last, so that a model which lacks a file is found out before the long download.
pub const FILE_NAMES: [&str; 5] = [
    "config.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "model.safetensors",
];

/// The bytes of each of [`FILE_NAMES`].
pub struct Files {
    contents: [Vec<u8>; FILE_NAMES.len()],
    pub fingerprint: blake3::Hash,
}

pub struct Model {
    pub tokenizer: Tokenizer,
    pub shape: Shape,
    pub pooling: Pooling,
    pub weights: Weights,
}

/// `config.json`, under its own names.
#[derive(Clone, Copy, Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy, PartialEq)]
pub enum Pooling {
    First,
    Mean,
}

#[derive(Deserialize)]
struct Architecture {
    model_type: String,
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    pad_token_id: Option<usize>,
}

#[derive(Deserialize)]
struct PoolingConfig {
    pooling_mode_cls_token: bool,
    pooling_mode_mean_tokens: bool,
}

#[derive(Deserialize)]
struct SentenceConfig {
    max_seq_length: usize,
}

impl Files {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut contents = FILE_NAMES.map(|_| Vec::new());
        let mut hasher = blake3::Hasher::new();
        for (name, content) in FILE_NAMES.iter().zip(&mut contents) {
            let path = folder.join(name);
            *content = fs::read(&path).with_context(|| {
                format!(
                    "a model's folder must hold {}; cannot read {}",
                    FILE_NAMES.join(", "),
                    path.display()
                )
            })?;
            hasher.update(blake3::hash(content).as_bytes());
        }
        Ok(Self { contents, fingerprint: hasher.finalize() })
    }

    pub fn parse(self) -> Result<Model> {
        let [config, pooling, sentence, tokenizer, tensors] = self.contents;
        let [config_name, pooling_name, sentence_name, tokenizer_name, tensors_name] = FILE_NAMES;

        let first_position = json::<Architecture>(&config, config_name)?.first_position()?;
        let shape = json::<Shape>(&config, config_name)?.checked()?;
        let pooling = match json(&pooling, pooling_name)? {
            PoolingConfig { pooling_mode_cls_token: true, pooling_mode_mean_tokens: false } => Pooling::First,
            PoolingConfig { pooling_mode_cls_token: false, pooling_mode_mean_tokens: true } => Pooling::Mean,
            _ => bail!("it pools neither by the first token nor by the mean"),
        };
        let positions = shape.max_position_embeddings.saturating_sub(first_position);
        let max_length = json::<SentenceConfig>(&sentence, sentence_name)?.max_seq_length.min(positions);

        let (tokenizer, weights) = rayon::join(
            || load_tokenizer(&tokenizer, max_length).map_err(|error| anyhow!(error)).context(tokenizer_name),
            || Weights::parse(tensors, shape, first_position).context(tensors_name),
        );
        Ok(Model { tokenizer: tokenizer?, shape, pooling, weights: weights? })
    }
}

fn json<T: DeserializeOwned>(bytes: &[u8], name: &'static str) -> Result<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).context(name)
}

/// A `tokenizer.json` may bring padding and truncation of its own, which are not those of the model.
fn load_tokenizer(bytes: &[u8], max_length: usize) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_bytes(bytes)?;
    tokenizer
        .with_padding(None)
        .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
    Ok(tokenizer)
}

impl Architecture {
    /// The row of the position table for a text's first token: all that tells RoBERTa from BERT.
    fn first_position(&self) -> Result<usize> {
        let first = match self.model_type.as_str() {
            "bert" => 0,
            "roberta" | "xlm-roberta" => self.pad_token_id.unwrap_or(1) + 1,
            other => {
                bail!("it is of the type {other:?}, and only bert, roberta and xlm-roberta are supported")
            }
        };
        for (found, supported) in [(&self.hidden_act, "gelu"), (&self.position_embedding_type, "absolute")] {
            let found = found.as_deref().unwrap_or(supported);
            ensure!(found == supported, "it uses {found:?} where only {supported:?} is supported");
        }
        Ok(first)
    }
}

impl Shape {
    fn checked(self) -> Result<Self> {
        let fits = |size: usize, unit: usize| size > 0 && size.is_multiple_of(unit);
        ensure!(
            fits(self.hidden_size, self.num_attention_heads * WIDEST_LANES)
                && fits(self.intermediate_size, WIDEST_LANES),
            "the sizes of its heads and of its intermediate layer must be multiples of {WIDEST_LANES}"
        );
        Ok(self)
    }
}
