/** `fold_recall`, the agent's one tool, and how its results look. */

import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { inert } from "./display.ts";
import type { Recalled } from "./protocol.ts";
import tool from "./recall-tool.json" with { type: "json" };

interface Details {
	headline: string;
}

/** Answers a call, given its arguments as the model wrote them. */
export type Recall = (ctx: ExtensionContext, written: unknown, signal: AbortSignal | undefined) => Promise<Recalled>;

export function registerRecallTool(pi: ExtensionAPI, recall: Recall): void {
	pi.registerTool<ToolDefinition["parameters"], Details>({
		...tool,
		// The daemon reads arguments leniently, so they are carried past Pi's stricter check.
		prepareArguments: (written) => ({ written }),
		async execute(_id, prepared, signal, _onUpdate, ctx) {
			const answer = await recall(ctx, (prepared as { written: unknown }).written, signal);
			return { content: answer.content, details: { headline: answer.headline } };
		},
		renderCall(written, theme) {
			const given = Object.entries(written ?? {}).filter(([, value]) => value !== null && value !== "");
			const words = given.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(" ");
			return new Text(`${theme.fg("toolTitle", theme.bold("recall"))} ${theme.fg("accent", inert(words))}`, 0, 0);
		},
		renderResult({ content, details }, { expanded }, theme) {
			const isFolded = details?.headline && !expanded;
			return new Text(theme.fg("toolOutput", inert(isFolded ? details.headline : textOf(content))), 0, 0);
		},
	});
}

export function textOf(content: Recalled["content"]): string {
	return content.map((block) => (block.type === "text" ? block.text : `(${block.mimeType})`)).join("\n");
}
