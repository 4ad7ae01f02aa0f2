/** `/fold recall`, with which the person searches for the agent. */

import { tell } from "./display.ts";
import { CUSTOM_TYPE } from "./protocol.ts";
import { recall, textOf } from "./recall.ts";
import type { Subcommand } from "./subcommand.ts";

export const search: Subcommand = {
	name: "recall",
	takes: "QUERY",
	about: "Search this branch, and hand the hits to the agent",
	question: "Search for what?",
	async run({ pi, link, ctx, words }) {
		const [, scope, query = words] = /^scope:(\S+)\s+(.+)$/s.exec(words) ?? [];
		const { content, headline } = await recall(link, ctx, { query, scope });
		const text = textOf(content);
		// The other lines tell the agent how to go on.
		const hits = text.split("\n").filter((line) => /^[#@]/.test(line));
		if (hits.length === 0) {
			const further = scope ? "`pifold search`, in a shell" : `/fold recall scope:project ${query}`;
			return tell(ctx, `${headline}. To look further: ${further}`);
		}
		pi.sendMessage({
			customType: CUSTOM_TYPE,
			content: `The user ran /fold recall ${words}\n${text}`,
			details: { headline, hits },
			display: true,
		});
	},
};
