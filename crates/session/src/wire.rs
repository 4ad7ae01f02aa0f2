//! Pi's JSON fields, and what each means to pifold.

use serde_json::Value;

use crate::loose::{Raw, loose_struct};
use crate::{
    Block, Body, Charge, Compaction, Cost, Detail, Entry, EntryId, Header, Image, Line, Message, NestedCall,
    Reply, Role, SessionId, Shell, SystemChange, Tokens, ToolCall, ToolResult, Usage, strings_in, width,
};

loose_struct!(WireEntry {
    "type" => kind: String,
    "id" => id: String,
    "parentId" => parent_id: String,
    "timestamp" => timestamp: String,
    "version" => version: Raw<'a>,
    "cwd" => cwd: String,
    "parentSession" => parent_session: String,
    "message" => message: WireMessage<'a>,
    "summary" => summary: String,
    "firstKeptEntryId" => first_kept_id: String,
    "firstKeptEntryIndex" => first_kept_index: Raw<'a>,
    "fromId" => from_id: String,
    "targetId" => target_id: String,
    "replacement" => replacement: Raw<'a>,
    "customType" => custom_type: String,
    "content" => content: Vec<WireBlock<'a>>,
    "details" => details: Raw<'a>,
    "data" => data: Raw<'a>,
    "name" => name: String,
    "kind" => usage_kind: String,
    "provider" => provider: String,
    "model" => model: String,
    "usage" => usage: WireUsage<'a>,
});

loose_struct!(WireMessage {
    "role" => role: String,
    "content" => content: Vec<WireBlock<'a>>,
    "provider" => provider: String,
    "model" => model: String,
    "responseModel" => response_model: String,
    "stopReason" => stop_reason: String,
    "errorMessage" => error_message: String,
    "usage" => usage: WireUsage<'a>,
    "toolCallId" => tool_call_id: String,
    "toolName" => tool_name: String,
    "isError" => is_error: Raw<'a>,
    "details" => details: Raw<'a>,
    "nestedCalls" => nested_calls: WireNested<'a>,
    "command" => command: String,
    "output" => output: String,
    "exitCode" => exit_code: Raw<'a>,
    "cancelled" => cancelled: Raw<'a>,
    "excludeFromContext" => exclude_from_context: Raw<'a>,
    "customType" => custom_type: String,
    "summary" => summary: String,
    "sections" => sections: Raw<'a>,
    "toolsAdded" => tools_added: Raw<'a>,
    "toolsRemoved" => tools_removed: Raw<'a>,
});

loose_struct!(WireBlock {
    "type" => kind: String,
    "text" => text: String,
    "thinking" => thinking: String,
    "data" => data: String,
    "mimeType" => mime_type: String,
    "id" => id: String,
    "name" => name: String,
    "arguments" => arguments: Raw<'a>,
    "status" => status: String,
}
    fn from_str(text: &str) -> Self {
        Self { kind: "text".to_owned(), text: text.to_owned(), ..Self::default() }
    }
);

loose_struct!(WireUsage {
    "input" => input: Raw<'a>,
    "output" => output: Raw<'a>,
    "cacheRead" => cache_read: Raw<'a>,
    "cacheWrite" => cache_write: Raw<'a>,
    "cost" => cost: WireCost<'a>,
});

loose_struct!(WireCost {
    "input" => input: Raw<'a>,
    "cacheRead" => cache_read: Raw<'a>,
    "cacheWrite" => cache_write: Raw<'a>,
    "total" => total: Raw<'a>,
});

loose_struct!(WireNested {
    "calls" => calls: Vec<WireBlock<'a>>,
});

loose_struct!(WireReplacement {
    "content" => content: Vec<WireBlock<'a>>,
});

/// Whether to read what only a history of edits and costs needs: charges, and the diffs that Pi showed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Extras {
    #[default]
    Read,
    Skipped,
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

impl WireEntry<'_> {
    pub fn into_line(mut self, extras: Extras) -> Option<Line> {
        let id = std::mem::take(&mut self.id);
        let timestamp = std::mem::take(&mut self.timestamp);
        match self.kind.as_str() {
            "" if id.is_empty() => None,
            "session" => Some(Line::Header(Header {
                id: SessionId(non_empty(id)?),
                version: self.version.count().unwrap_or(1),
                timestamp,
                cwd: self.cwd,
                parent_session: non_empty(self.parent_session),
            })),
            _ => {
                let parent = non_empty(std::mem::take(&mut self.parent_id)).map(EntryId);
                let detail = self.detail(extras).map(Box::new);
                let charge = if extras == Extras::Read { self.charge().map(Box::new) } else { None };
                let mut entry = Entry::new(EntryId(id), timestamp, self.into_body());
                (entry.parent, entry.detail, entry.charge) = (parent, detail, charge);
                Some(Line::Entry(entry))
            }
        }
    }

    fn detail(&self, extras: Extras) -> Option<Detail> {
        match self.kind.as_str() {
            "message" => self.message.detail(extras),
            "usage" if self.usage_kind == "cache_warm" => Some(Detail::CacheWarmed),
            _ => None,
        }
    }

    /// The entries that Pi's `getSessionStats` adds up.
    fn charge(&self) -> Option<Charge> {
        let message = &self.message;
        match (self.kind.as_str(), message.role.as_str()) {
            ("message", "assistant") if message.response_model.is_empty() => {
                message.usage.charge(&message.provider, &message.model)
            }
            ("message", "assistant") => message.usage.charge(&message.provider, &message.response_model),
            ("message", "toolResult") => message.usage.charge("", ""),
            ("usage", _) => self.usage.charge(&self.provider, &self.model),
            ("compaction" | "branch_summary", _) => self.usage.charge("", ""),
            _ => None,
        }
    }

    fn into_body(self) -> Body {
        match self.kind.as_str() {
            "message" => self.message.into_body(),
            "custom_message" => message(Role::Extension(self.custom_type), blocks(self.content)),
            "branch_summary" if !self.summary.is_empty() => {
                let from = non_empty(self.from_id).map(EntryId);
                let role = Role::BranchSummary { from, details: self.details.value() };
                message(role, vec![Block::Text(self.summary)])
            }
            "compaction" => {
                let by_index = self.first_kept_index.count().map(EntryId::implied);
                let first_kept = by_index.or(non_empty(self.first_kept_id).map(EntryId));
                Body::Compaction(Compaction {
                    summary: self.summary,
                    first_kept,
                    details: self.details.value(),
                })
            }
            "context_edit" => Body::Edit {
                target: EntryId(self.target_id),
                replacement: (!self.replacement.is_null())
                    .then(|| blocks(self.replacement.shape::<WireReplacement>().content)),
            },
            "custom" => Body::Custom { custom_type: self.custom_type, data: self.data.value() },
            "session_info" => Body::Name(self.name),
            _ => Body::Other(self.kind),
        }
    }
}

impl WireMessage<'_> {
    fn detail(&self, extras: Extras) -> Option<Detail> {
        match self.role.as_str() {
            "system" => Some(Detail::System(SystemChange::new(
                self.text_width(),
                &self.sections.value(),
                &self.tools_removed.value(),
                &self.tools_added.value(),
            ))),
            "assistant" if self.stop_reason == "error" => Some(Detail::Failure(self.error_message.clone())),
            "assistant" => self.usage.cost().map(Detail::Cost),
            "toolResult" if self.tool_name == "edit" && extras == Extras::Read => {
                self.details.value()["diff"].as_str().map(|diff| Detail::Diff(diff.to_owned()))
            }
            _ => None,
        }
    }

    fn into_body(self) -> Body {
        let role = match self.role.as_str() {
            "user" => Role::User,
            "assistant" => Role::Assistant(Reply {
                failed: matches!(self.stop_reason.as_str(), "aborted" | "error"),
                provider: self.provider,
                model: self.model,
                usage: self.usage.counts(),
            }),
            "toolResult" => Role::ToolResult(ToolResult {
                call_id: self.tool_call_id,
                tool: self.tool_name,
                is_error: self.is_error.is_true(),
                nested: self.nested_calls.calls.into_iter().map(WireBlock::into_nested).collect(),
            }),
            "custom" | "hookMessage" => Role::Extension(self.custom_type),
            "bashExecution" => {
                let exited_badly = !self.exit_code.is_null() && self.exit_code.count() != Some(0);
                let shell = Shell {
                    command: self.command,
                    failed: exited_badly || self.cancelled.is_true(),
                    private: self.exclude_from_context.is_true(),
                };
                return message(Role::Shell(shell), vec![Block::Text(self.output)]);
            }
            "branchSummary" | "compactionSummary" => {
                let role = Role::BranchSummary { from: None, details: Value::Null };
                return message(role, vec![Block::Text(self.summary)]);
            }
            "system" => return Body::System(self.system_tokens()),
            _ => return Body::Other("message".to_owned()),
        };
        message(role, blocks(self.content))
    }

    fn text_width(&self) -> usize {
        self.content.iter().map(|block| width(&block.text)).sum()
    }

    fn system_tokens(&self) -> Tokens {
        let mut total = self.text_width();
        strings_in(&self.sections.value(), &mut |section| total += width(section));
        if !self.tools_added.is_null() {
            total += width(&self.tools_added.value().to_string());
        }
        Tokens::of_width(total)
    }
}

impl WireUsage<'_> {
    fn cost(&self) -> Option<Cost> {
        let WireCost { input, cache_read, cache_write, .. } = self.cost;
        let [input, cache_read, cache_write] = [input, cache_read, cache_write].map(Raw::number);
        (input + cache_read + cache_write > 0.0).then_some(Cost { input, cache_read, cache_write })
    }

    fn charge(&self, provider: &str, model: &str) -> Option<Charge> {
        let (usage, total) = (self.counts(), self.cost.total.number());
        let dollars = if total.is_finite() { total } else { 0.0 };
        if usage == Usage::default() && dollars == 0.0 {
            return None;
        }
        Some(Charge { provider: provider.to_owned(), model: model.to_owned(), usage, dollars })
    }

    fn counts(&self) -> Usage {
        let tokens = |raw: Raw| Tokens(raw.count().unwrap_or(0));
        Usage {
            input: tokens(self.input),
            output: tokens(self.output),
            cache_read: tokens(self.cache_read),
            cache_write: tokens(self.cache_write),
        }
    }
}

impl WireBlock<'_> {
    fn into_block(self) -> Option<Block> {
        Some(match self.kind.as_str() {
            "text" => Block::Text(self.text),
            "thinking" => Block::Thinking(self.thinking),
            "image" => Block::Image(Image { mime_type: self.mime_type, data: self.data }),
            "toolCall" => Block::Call(self.into_call()),
            _ => return None,
        })
    }

    fn into_call(self) -> ToolCall {
        ToolCall { id: self.id, name: self.name, arguments: self.arguments.value() }
    }

    fn into_nested(self) -> NestedCall {
        NestedCall { succeeded: self.status == "ok", call: self.into_call() }
    }
}

fn message(role: Role, blocks: Vec<Block>) -> Body {
    Body::Message(Message { role, blocks })
}

fn blocks(content: Vec<WireBlock>) -> Vec<Block> {
    let mut blocks = Vec::with_capacity(content.len());
    blocks.extend(content.into_iter().filter_map(WireBlock::into_block));
    blocks
}
