/** The sub-commands that show something. */

import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { VERSION } from "@earendil-works/pi-coding-agent";
import { counted, inert, tell, tokens } from "./display.ts";
import type { BranchStatus } from "./protocol.ts";
import type { Invocation, Subcommand } from "./subcommand.ts";

export const status: Subcommand = {
	name: "status",
	about: "Show the context's size, the savings and the indexes",
	async run(invocation) {
		const { outlook, entries, cuts, pruned, index, semantic, store, ...configured } = await branchStatus(invocation);
		const threshold = outlook.cutAt === null ? "early cuts are off" : `threshold ${tokens(outlook.cutAt)}`;
		const problems = invocation.link.gap ? [invocation.link.gap, ...store.problems] : store.problems;
		const pruning = outlook.bindsThinking
			? [["Pruning", "only on /fold prune, since it costs this model its thinking"]]
			: [];
		const rows = [
			["Context", `${tokens(outlook.size)} tokens, ${threshold}`],
			[
				"Saved",
				`${tokens(outlook.saved)} tokens a request, by ${counted(cuts, "cut")} and ${counted(pruned, "pruned result")}`,
			],
			...pruning,
			...invocation.advisors.status(configured),
			["Branch", `${entries} entries, all within reach of fold_recall`],
			["Store", `${store.sessions === null ? "not open" : counted(store.sessions, "session")} in ${store.store}`],
			["Keywords", index],
			["Meaning", semantic],
			...problems.map((problem) => ["Problem", problem]),
		];
		tell(invocation.ctx, rows.map(([label = "", value]) => `${label.padEnd(9)} ${value}`).join("\n"));
	},
};

export const diff: Subcommand = {
	name: "diff",
	about: "Show how the last cut differs from the one before",
	async run({ link, ctx }) {
		const text = await link.ask(ctx, (caller) => ({ diff: caller }));
		if (!text || ctx.mode !== "tui") return tell(ctx, text || "This branch has not been cut yet.");
		const colours = { "+": "toolDiffAdded", "-": "toolDiffRemoved", "[": "accent" } as const;
		const paint = (line: string): string => ctx.ui.theme.fg(colours[line[0] as keyof typeof colours] ?? "dim", line);
		ctx.ui.notify(inert(text).split("\n").map(paint).join("\n"));
	},
};

export const semantic: Subcommand = {
	name: "semantic",
	takes: "on|off|status",
	about: "Switch the search by meaning, or show its state",
	async run(invocation) {
		const { link, ctx, words } = invocation;
		if (words === "on" || words === "off") await link.ask(ctx, () => ({ switchSemantic: words === "on" }));
		else if (words && words !== "status") throw new Error("say /fold semantic on, off or status");
		if (words === "on") link.progress.follow(ctx);
		tell(ctx, `Search by meaning: ${(await branchStatus(invocation)).semantic}`);
	},
};

export const incident: Subcommand = {
	name: "incident",
	about: "Write the decisions to a file, for a bug report",
	async run({ link, ctx }) {
		const report = await link.ask(ctx, (caller) => ({ status: { incident: caller } }));
		const file = join(await mkdtemp(join(tmpdir(), "pifold-")), "incident.json");
		await writeFile(file, JSON.stringify({ pi: VERSION, model: ctx.model?.id, ...report }, null, 2));
		tell(ctx, `Wrote ${file}\nIt holds numbers and settings, and no text of the conversation.`);
	},
};

function branchStatus({ link, ctx }: Invocation): Promise<BranchStatus> {
	return link.ask(ctx, (caller) => ({ status: { branch: caller } }));
}
