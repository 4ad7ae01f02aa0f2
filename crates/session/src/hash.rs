//! The content hash. `store-format/content-hash.md` specifies every byte that goes into it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Block, Body, Message, Role, ToolCall};

/// How many hex digits a pointer such as `@3fa9c01b2d` shows.
const POINTER_DIGITS: usize = 10;
const SHORTEST_PREFIX_DIGITS: usize = 6;

/// A BLAKE3 hash of content, with no entry id in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContentHash(pub [u8; 32]);

impl ContentHash {
    /// The hash of `parts`, one after another.
    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    pub(crate) fn of_entry(timestamp: &str, body: &Body) -> Self {
        let mut form = Form::default();
        form.text(timestamp).body(body);
        Self::of(&[&form.0])
    }

    /// The short form that names an entry anywhere, such as `@3fa9c01b2d`.
    pub fn pointer(self) -> String {
        format!("@{}", &self.to_string()[..POINTER_DIGITS])
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

impl Serialize for ContentHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ContentHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let hex = String::deserialize(deserializer)?;
        blake3::Hash::from_hex(hex).map(|hash| Self(hash.into())).map_err(serde::de::Error::custom)
    }
}

/// The first digits of a content hash, as a person or a model wrote them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct HashPrefix(String);

impl HashPrefix {
    /// Whether `hash` starts with these digits.
    pub fn matches(&self, hash: ContentHash) -> bool {
        blake3::Hash::from(hash.0).to_hex().starts_with(&self.0)
    }

    /// The digits, in lower case.
    pub fn digits(&self) -> &str {
        &self.0
    }
}

impl FromStr for HashPrefix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('@').to_ascii_lowercase();
        let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hex && (SHORTEST_PREFIX_DIGITS..=64).contains(&digits.len()) {
            Ok(Self(digits))
        } else {
            Err(format!(
                "{text:?} is not a pointer: write @ and at least {SHORTEST_PREFIX_DIGITS} hex digits"
            ))
        }
    }
}

impl TryFrom<String> for HashPrefix {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for HashPrefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

/// The bytes that are hashed.
#[derive(Default)]
struct Form(Vec<u8>);

impl Form {
    fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    fn flag(&mut self, flag: bool) -> &mut Self {
        self.number(flag.into())
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).0.extend(text.as_bytes());
        self
    }

    fn list<T>(&mut self, items: &[T], write: for<'a> fn(&'a mut Self, &T) -> &'a mut Self) -> &mut Self {
        items.iter().fold(self.number(items.len() as u64), write)
    }

    fn body(&mut self, body: &Body) -> &mut Self {
        match body {
            Body::Message(message) => self.message(message),
            Body::System(tokens) => self.text("system").number(tokens.0),
            Body::Compaction(cut) => self.text("compaction").text(&cut.summary),
            Body::Edit { replacement: None, .. } => self.text("hide"),
            Body::Edit { replacement: Some(blocks), .. } => self.text("replace").list(blocks, Self::block),
            Body::Custom { custom_type, data } => self.text("custom").text(custom_type).json(data),
            Body::Name(name) => self.text("name").text(name),
            Body::Other(kind) => self.text("other").text(kind),
        }
    }

    fn message(&mut self, message: &Message) -> &mut Self {
        self.text(message.role.name());
        match &message.role {
            Role::User | Role::BranchSummary { .. } => self,
            Role::Assistant(reply) => self.flag(reply.failed).number(reply.usage.total().0),
            Role::ToolResult(result) => self
                .text(&result.call_id)
                .text(&result.tool)
                .flag(result.is_error)
                .list(&result.nested, |form, nested| form.call(&nested.call).flag(nested.succeeded)),
            Role::Shell(shell) => self.text(&shell.command).flag(shell.failed).flag(shell.private),
            Role::Extension(custom_type) => self.text(custom_type),
        }
        .list(&message.blocks, Self::block)
    }

    fn block(&mut self, block: &Block) -> &mut Self {
        match block {
            Block::Text(text) => self.text("text").text(text),
            Block::Thinking(text) => self.text("thinking").text(text),
            Block::Image(image) => self.text("image").text(&image.mime_type).text(&image.data),
            Block::Call(call) => self.text("call").call(call),
        }
    }

    fn call(&mut self, call: &ToolCall) -> &mut Self {
        self.text(&call.id).text(&call.name).json(&call.arguments)
    }

    fn json(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Null => self.text("null"),
            Value::Bool(flag) => self.text("bool").flag(*flag),
            // JavaScript has one kind of number, and writes -0 as 0.
            Value::Number(number) => {
                self.text("number").number((number.as_f64().unwrap_or(0.0) + 0.0).to_bits())
            }
            Value::String(text) => self.text("string").text(text),
            Value::Array(items) => self.text("array").list(items, Self::json),
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_by_key(|(key, _)| *key);
                self.text("object").list(&fields, |form, (key, field)| form.text(key).json(field))
            }
        }
    }
}
