/** All of pifold that talks to the daemon. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Advisors } from "./advisors/index.ts";
import { type FoldCommand, foldCommand } from "./command.ts";
import { registerCompaction } from "./compaction.ts";
import { Daemon } from "./daemon.ts";
import { Link } from "./link.ts";
import type { Options } from "./program.ts";
import { recall } from "./recall.ts";
import { save } from "./recall-save.ts";
import type { Recall } from "./recall-tool.ts";
import { registerRequests } from "./requests.ts";

export interface Core {
	open(ctx: ExtensionContext): void;
	close(): void;
	recall: Recall;
	command: FoldCommand;
}

export function startCore(pi: ExtensionAPI, options: Options): Core {
	const link = new Link(pi, new Daemon(options));
	// Not awaited: Pi must not wait for the daemon's start. It fails only if a host disposes of the session first.
	const open = (ctx: ExtensionContext): void => void link.open(ctx).catch(() => {});
	pi.on("session_tree", (_, ctx) => open(ctx));
	pi.on("model_select", (_, ctx) => void link.refresh(ctx).catch(() => {}));
	// Before the advisors, which note what the model is sent.
	registerRequests(pi, link);
	const advisors = new Advisors(pi, link);
	registerCompaction(pi, link, advisors);
	return {
		open,
		close() {
			link.close();
			advisors.reset();
		},
		async recall(ctx, written, signal) {
			const answer = await recall(link, ctx, written, signal);
			if (answer.save) await save(ctx.cwd, answer.save);
			return answer;
		},
		command: foldCommand(pi, link, advisors),
	};
}
