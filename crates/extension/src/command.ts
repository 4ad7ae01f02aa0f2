/** `/fold`, the person's one command. */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { Advisors } from "./advisors/index.ts";
import { messageOf, tell } from "./display.ts";
import { handoff } from "./handoff.ts";
import type { Link } from "./link.ts";
import { resume, search } from "./pickers/index.ts";
import { diff, incident, semantic, status } from "./reporting.ts";
import { cut, off, on, prune, reset, threshold, tools } from "./steering.ts";
import type { Subcommand } from "./subcommand.ts";

const help: Subcommand = {
	name: "help",
	about: "List these commands",
	run: async ({ ctx }) => tell(ctx, manual()),
};

const SUBCOMMANDS: Subcommand[] = [
	status,
	search,
	resume,
	handoff,
	cut,
	prune,
	reset,
	diff,
	threshold,
	tools,
	on,
	off,
	semantic,
	incident,
	help,
];

export interface FoldCommand {
	complete(prefix: string): AutocompleteItem[];
	run(line: string, ctx: ExtensionCommandContext): Promise<void>;
}

export function foldCommand(pi: ExtensionAPI, link: Link, advisors: Advisors): FoldCommand {
	return {
		complete(prefix) {
			// With a completion on offer, Enter would only accept it.
			const matching = SUBCOMMANDS.filter(({ name }) => name.startsWith(prefix) && name !== prefix);
			return matching.map((each) => ({ value: each.name, label: usage(each), description: each.about }));
		},
		async run(line, ctx) {
			let [, name = "", words = ""] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(line) ?? [];
			if (!name && ctx.hasUI) {
				name = (await ctx.ui.select("pifold", menu()))?.split(" ")[0] ?? "";
				if (!name) return;
			}
			const asksForHelp = ["", "?", "-h", "--help"].includes(name) || ["-h", "--help"].includes(words);
			const subcommand = asksForHelp ? help : SUBCOMMANDS.find((each) => each.name === name.toLowerCase());
			if (!subcommand) return tell(ctx, [`There is no /fold ${name}. There are:`, ...menu()].join("\n"), "warning");
			try {
				if (!words && subcommand.question) {
					if (!ctx.hasUI) throw new Error(`say /fold ${usage(subcommand)}`);
					words = (await ctx.ui.input(subcommand.question))?.trim() ?? "";
					if (!words) return;
				}
				await subcommand.run({ pi, link, advisors, ctx, words });
			} catch (error) {
				tell(ctx, `pifold: ${messageOf(error)}`, "error");
			}
		},
	};
}

function usage({ name, takes }: Subcommand): string {
	return takes ? `${name} ${takes}` : name;
}

function manual(): string {
	const width = Math.max(...SUBCOMMANDS.map((each) => usage(each).length));
	const rows = SUBCOMMANDS.map((each) => `${usage(each).padEnd(width)}  ${each.about}`);
	const more = "The agent can search too: ask it. In a shell, `pifold --help` lists more.";
	return ["/fold has these commands:", ...rows, more].join("\n");
}

function menu(): string[] {
	const width = Math.max(...SUBCOMMANDS.map(({ name }) => name.length));
	return SUBCOMMANDS.map(({ name, about }) => `${name.padEnd(width)}  ${about}`);
}
