/** pifold for Pi: wiring and display. Every decision is the daemon's. */

import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { tell } from "./display.ts";
import type { Options } from "./program.ts";

export type { Options };

const CLAIM = "pifold:claim";

/** The extension, for a host that embeds Pi. Pass it in `extensionFactories`. */
export function createPifold(options: Options = {}): ExtensionFactory {
	return async (pi) => {
		if (!claim(pi)) return;
		const version = await piVersion();
		if (!(Number.parseInt(version ?? "", 10) >= 1)) {
			stayOff(pi, `pifold is off: it needs Pi 1.0 or later, and this is ${version ?? "an older one"}.`);
			return;
		}
		// Loaded only now, since it imports what an older Pi lacks.
		const { register } = await import("./register.ts");
		register(pi, options);
	};
}

export default createPifold();

/** Whether this is the first copy to load. There are two after both `pifold setup` and `pi install`. */
function claim(pi: ExtensionAPI): boolean {
	const question = { isTaken: false };
	pi.events.emit(CLAIM, question);
	if (question.isTaken) return false;
	const release = pi.events.on(CLAIM, (asked) => {
		(asked as typeof question).isTaken = true;
	});
	pi.on("session_shutdown", release);
	return true;
}

function piVersion(): Promise<string | undefined> {
	// The oldest releases had another name.
	return import("@earendil-works/pi-coding-agent").then(
		(pi) => pi.VERSION,
		() => undefined,
	);
}

function stayOff(pi: ExtensionAPI, reason: string): void {
	pi.on("session_start", (event, ctx) => {
		if ((event.reason ?? "startup") === "startup") tell(ctx, reason, "warning");
	});
}
