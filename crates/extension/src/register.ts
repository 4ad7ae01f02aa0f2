/** What Pi must know of pifold at its start. Each module costs that start a millisecond, so `core.ts` loads later. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { registerCards } from "./cards.ts";
import type { Core } from "./core.ts";
import { messageOf, tell } from "./display.ts";
import type { Options } from "./program.ts";
import { registerRecallTool } from "./recall-tool.ts";
import { relayHooks } from "./relay.ts";

/** Pi is ready by then. A hook or a command that comes sooner loads the core itself. */
const LOAD_AFTER_MS = 50;

/** Shared by all sessions, since Pi's loader hands a second importer a module that is half loaded. */
let coreModule: Promise<typeof import("./core.ts")> | undefined;

export function register(pi: ExtensionAPI, options: Options): void {
	let core: Core | undefined;
	let loading: Promise<Core> | undefined;
	/** A session that began before the core was there. */
	let waiting: { ctx: ExtensionContext; timer: NodeJS.Timeout } | undefined;

	function load(): Promise<Core> {
		coreModule ??= import("./core.ts");
		loading ??= coreModule.then(({ startCore }) => {
			core = startCore(relayed, options);
			if (waiting) core.open(waiting.ctx);
			stopWaiting();
			return core;
		});
		return loading;
	}

	function stopWaiting(): void {
		clearTimeout(waiting?.timer);
		waiting = undefined;
	}

	/** Without the core, Pi goes on by itself. */
	function loadOrWarn(): Promise<unknown> {
		return load().catch((error: unknown) => {
			const ctx = waiting?.ctx;
			stopWaiting();
			if (ctx) tell(ctx, `pifold is off until /reload, since it did not load: ${messageOf(error)}`, "warning");
		});
	}

	pi.on("session_start", (_, ctx) => {
		if (core) return core.open(ctx);
		stopWaiting();
		// The warning fails if a host has disposed of the session.
		waiting = { ctx, timer: setTimeout(() => loadOrWarn().catch(() => {}), LOAD_AFTER_MS).unref() };
	});
	pi.on("session_shutdown", () => {
		stopWaiting();
		core?.close();
	});
	const relayed = relayHooks(pi, loadOrWarn);
	registerCards(pi);
	registerRecallTool(pi, async (...call) => (await load()).recall(...call));
	pi.registerCommand("fold", {
		description: "Cut, prune, search and hand over sessions with pifold",
		getArgumentCompletions: async (prefix) => (await load()).command.complete(prefix),
		handler: async (line, ctx) => (await load()).command.run(line, ctx),
	});
}
