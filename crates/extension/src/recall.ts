/** Asking the daemon to recall something. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { INSISTENT } from "./daemon.ts";
import type { Link } from "./link.ts";
import type { Recalled } from "./protocol.ts";

export function recall(link: Link, ctx: ExtensionContext, written: unknown, signal?: AbortSignal): Promise<Recalled> {
	return link.ask(ctx, (caller) => ({ recall: { caller, arguments: written ?? {} } }), {
		...INSISTENT,
		signal,
	});
}
