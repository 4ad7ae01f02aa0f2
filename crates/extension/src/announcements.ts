/** Saying what was cut or pruned: a line in the chat, and an event for other extensions. */

import type { CustomEntryDraft, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { LINE_TYPE } from "./cards.ts";
import { counted, tell, tokens } from "./display.ts";
import type { Made, Rule } from "./protocol.ts";

const REASONS: Partial<Record<Rule, string>> = {
	overLimit: "the context reached the threshold",
	coldCache: "the provider's cache was cold, so it cost nothing",
	largerWindow: "this model has room for a longer summary",
	noRoomForReply: "the next reply had no room",
	piThreshold: "the context was full",
	overflow: "the provider refused the request",
};

/** Says now what has been decided. */
export function announce(pi: ExtensionAPI, ctx: ExtensionContext, made: Made[]): void {
	for (const { customType, data } of announcementDrafts(ctx, made)) pi.appendEntry(customType, data);
}

/** Pi's own chat is drawn anew after a cut, so there a line is an entry. Any other interface gets a notice. */
export function announcementDrafts(ctx: ExtensionContext, made: Made[]): CustomEntryDraft[] {
	const lines = made.filter(({ wasPending }) => !wasPending).map(describe);
	if (ctx.mode === "tui") return lines.map((data) => ({ type: "custom", customType: LINE_TYPE, data }));
	if (ctx.hasUI) for (const line of lines) tell(ctx, line);
	return [];
}

/** Pi fires no `session_compact` for a cut that was drafted. */
export function emitEvents(pi: ExtensionAPI, made: Made[]): void {
	for (const { isCut, edits, before, after } of made) {
		pi.events.emit(isCut ? "pifold:cut" : "pifold:prune", { tokensBefore: before, tokensAfter: after, edits });
	}
}

function describe({ isCut, edits, rule, before, after }: Made): string {
	const change = `${tokens(before)} → ${tokens(after)} tokens`;
	const results = counted(edits, "result");
	const reason = rule && REASONS[rule];
	if (isCut) return `Cut: ${change}${reason ? ` (${reason})` : ""}`;
	if (rule === "askedToReset") return `Wrote ${results} back: ${change}`;
	return `${rule === "resultTooLarge" ? "Clipped" : "Pruned"} ${results}: ${change}`;
}
