/** Showing the model a decision whose entries Pi cannot write until the turn ends. */

import type { ContextEvent, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Answer, CutDraft } from "./protocol.ts";

type Message = ContextEvent["messages"][number];

export function withPending(messages: Message[], { shown, outlook }: Answer, ctx: ExtensionContext): Message[] {
	let result = messages;
	for (const draft of shown) {
		if (draft.type === "compaction") result = afterCut(result, draft, outlook.size, ctx);
		if (draft.type === "context_edit") {
			const target = ctx.sessionManager.getEntry(draft.targetId);
			result = result.map((message) =>
				message.role === "toolResult" && isFrom(message, target) ? { ...message, ...draft.replacement } : message,
			);
		}
	}
	return result;
}

function afterCut(messages: Message[], cut: CutDraft, tokensBefore: number, ctx: ExtensionContext): Message[] {
	const firstKept = cut.firstKeptEntryId === null ? undefined : ctx.sessionManager.getEntry(cut.firstKeptEntryId);
	const start = firstKept ? messages.findIndex((message) => isFrom(message, firstKept)) : messages.length;
	// Another extension has taken that message out, and only it knows what may go.
	if (start < 0) return messages;
	// Pi trusts the usage of replies that are newer than the summary, and these were counted before the cut.
	const summary = { role: "compactionSummary", summary: cut.summary, tokensBefore, timestamp: Date.now() } as const;
	return [summary, ...messages.slice(start)];
}

/** Messages reach the hook as copies with no entry id. */
function isFrom(message: Message, entry: SessionEntry | undefined): boolean {
	if (entry?.type !== "message") {
		const isMadeFromEntry = message.role === "custom" || message.role === "branchSummary";
		return isMadeFromEntry && message.timestamp === Date.parse(entry?.timestamp ?? "");
	}
	const callOf = (each: Message): string | undefined => (each.role === "toolResult" ? each.toolCallId : undefined);
	const original = entry.message;
	return (
		message.role === original.role && message.timestamp === original.timestamp && callOf(message) === callOf(original)
	);
}
