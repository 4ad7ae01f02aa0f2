/** How pifold's entries look in Pi's chat. A message that it hands to the agent is one line, until it is expanded. */

import { type ExtensionAPI, keyHint } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { inert, tokens } from "./display.ts";
import { CUSTOM_TYPE, HANDOFF_TYPE, SUMMARY_TYPE } from "./protocol.ts";

/** The `customType` of a line about a cut or a prune. The model never sees one, and no decision depends on one. */
export const LINE_TYPE = "pifold-line";

export interface Card {
	headline: string;
	/** The size of what the agent is given. */
	tokens?: number;
	/** Lines that are shown even while it is folded. */
	hits?: string[];
}

const TITLES = { [CUSTOM_TYPE]: "recall", [HANDOFF_TYPE]: "handoff from", [SUMMARY_TYPE]: "brought in" };

export function registerCards(pi: ExtensionAPI): void {
	pi.registerEntryRenderer<string>(
		LINE_TYPE,
		({ data }, _, theme) => new Text(theme.fg("dim", inert(String(data))), 1, 0),
	);
	for (const [customType, title] of Object.entries(TITLES)) {
		pi.registerMessageRenderer<Card>(customType, ({ content, details }, { expanded }, theme) => {
			if (!details?.headline || typeof content !== "string") return undefined;
			const heading = `${theme.fg("toolTitle", theme.bold(title))} ${theme.fg("toolOutput", inert(details.headline))}`;
			const size = details.tokens === undefined ? "" : `${tokens(details.tokens)} tokens, `;
			const hint = ` ${theme.fg("dim", `(${size}`)}${keyHint("app.tools.expand", "to expand")}${theme.fg("dim", ")")}`;
			const body = (expanded ? [content] : (details.hits ?? [])).map((text) => theme.fg("toolOutput", inert(text)));
			return new Text([expanded ? heading : heading + hint, ...body].join("\n"), 1, 0);
		});
	}
}
