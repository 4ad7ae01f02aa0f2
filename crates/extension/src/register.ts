/** Everything that pifold adds to Pi. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Advisors } from "./advisors/index.ts";
import { registerCommand } from "./command.ts";
import { registerCompaction } from "./compaction.ts";
import { Daemon } from "./daemon.ts";
import { Link } from "./link.ts";
import type { Options } from "./program.ts";
import { registerRecall } from "./recall.ts";

export function register(pi: ExtensionAPI, options: Options): void {
	const link = new Link(pi, new Daemon(options));
	// Not awaited: Pi's start must not wait for the daemon's.
	pi.on("session_start", (_, ctx) => void link.open(ctx));
	pi.on("session_tree", (_, ctx) => void link.open(ctx));
	pi.on("session_shutdown", () => link.close());
	const advisors = new Advisors(pi, link);
	registerCompaction(pi, link, advisors);
	registerRecall(pi, link);
	registerCommand(pi, link, advisors);
}
