//! Writes entries in Pi's format, version 3.

use std::io::{self, Write};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::words::Words;

/// 2026-01-05T09:00:00Z.
const EPOCH_MS: i64 = 1_767_603_600_000;

/// A call, and what the tool answers.
pub struct Exchange {
    pub tool: &'static str,
    pub arguments: Value,
    pub output: String,
    pub is_error: bool,
}

pub struct Transcript<'a> {
    pub words: Words,
    pub entries: usize,
    pub leaf: Option<String>,
    out: &'a mut dyn Write,
    now_ms: i64,
}

impl<'a> Transcript<'a> {
    pub fn begin(mut words: Words, out: &'a mut dyn Write) -> io::Result<Self> {
        let now_ms = EPOCH_MS + words.below(300 * 24 * 60) as i64 * 60_000;
        let id = [8, 4, 4, 4, 12].map(|digits| words.hex(digits)).join("-");
        let cwd = format!("/projects/{}-service", words.noun());
        let transcript = Self { words, entries: 0, leaf: None, out, now_ms };
        let header =
            json!({"type": "session", "version": 3, "id": id, "timestamp": transcript.time(), "cwd": cwd});
        writeln!(transcript.out, "{header}")?;
        Ok(transcript)
    }

    fn time(&self) -> String {
        format!("{:.3}", Timestamp::from_millisecond(self.now_ms).unwrap_or_default())
    }

    pub fn entry(&mut self, mut entry: Value) -> io::Result<()> {
        self.entries += 1;
        self.now_ms += 500 + self.words.below(20_000) as i64;
        // Multiplying by an odd number never gives two entries one id.
        let id = format!("{:08x}", (self.entries as u32).wrapping_mul(0x9e37_79b1));
        entry["parentId"] = json!(self.leaf.replace(id.clone()));
        entry["id"] = json!(id);
        entry["timestamp"] = json!(self.time());
        writeln!(self.out, "{entry}")
    }

    pub fn message(&mut self, mut message: Value) -> io::Result<()> {
        message["timestamp"] = json!(self.now_ms);
        self.entry(json!({"type": "message", "message": message}))
    }

    pub fn prompt(&mut self, text: &str) -> io::Result<()> {
        self.now_ms += 60_000;
        let mut content = vec![json!({"type": "text", "text": text})];
        if self.words.one_in(25) {
            content
                .push(json!({"type": "image", "mimeType": "image/png", "data": self.words.base64(12_000)}));
        }
        self.message(json!({"role": "user", "content": content}))
    }

    /// A reply that makes the calls of `exchanges`, followed by their results.
    pub fn turn(&mut self, text: &str, exchanges: Vec<Exchange>) -> io::Result<()> {
        let ids = self.reply(text, &exchanges, if exchanges.is_empty() { "stop" } else { "toolUse" })?;
        for (id, exchange) in ids.into_iter().zip(exchanges) {
            self.message(json!({
                "role": "toolResult", "toolCallId": id, "toolName": exchange.tool, "isError": exchange.is_error,
                "content": [{"type": "text", "text": exchange.output}],
            }))?;
        }
        Ok(())
    }

    pub fn reply(
        &mut self,
        text: &str,
        exchanges: &[Exchange],
        stop_reason: &str,
    ) -> io::Result<Vec<String>> {
        let mut content = Vec::new();
        if self.words.one_in(3) {
            let thinking =
                self.words.phrase(&["The {n} could be {a}. I should {v} the {n} and see what changes."]);
            content.push(json!({"type": "thinking", "thinking": thinking, "thinkingSignature": self.words.base64(400)}));
        }
        content.extend((!text.is_empty()).then(|| json!({"type": "text", "text": text})));
        let ids: Vec<String> = exchanges.iter().map(|_| format!("call_{}", self.words.base64(24))).collect();
        for (id, exchange) in ids.iter().zip(exchanges) {
            content.push(
                json!({"type": "toolCall", "id": id, "name": exchange.tool, "arguments": exchange.arguments}),
            );
        }
        // No provider served these replies, so none has a count.
        let cost = json!({"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0});
        let usage =
            json!({"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 0, "cost": cost});
        self.message(json!({
            "role": "assistant", "content": content, "api": "openai-completions", "provider": "example",
            "model": "example-1", "usage": usage, "stopReason": stop_reason,
        }))?;
        Ok(ids)
    }
}
