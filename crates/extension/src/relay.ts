/** Hooks that take their place in Pi's order at once, and get their handlers later. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** How many handlers the core has for each event. Each gets its own hook, so that Pi chains their results. */
const HANDLERS = {
	agent_before_settle: 2,
	before_agent_start: 2,
	before_provider_request: 1,
	context: 1,
	context_with_system: 2,
	message_end: 1,
	model_select: 1,
	session_before_compact: 1,
	session_before_tree: 1,
	session_compact: 1,
	session_tree: 1,
	turn_end: 2,
};

type Handler = (event: unknown, ctx: unknown) => unknown;

/** Sets hooks that wait for `load`. Gives a `pi` whose `on` hands them their handlers, which `load` is to call. */
export function relayHooks(pi: ExtensionAPI, load: () => Promise<unknown>): ExtensionAPI {
	const hook = pi.on.bind(pi) as (name: string, handler: Handler) => void;
	const hooks: { name: string; handler?: Handler }[] = [];
	for (const [name, count] of Object.entries(HANDLERS)) {
		for (let made = 0; made < count; made++) {
			const place: (typeof hooks)[number] = { name };
			hooks.push(place);
			hook(name, async (event, ctx) => {
				if (!place.handler) await load();
				return place.handler?.(event, ctx);
			});
		}
	}
	function on(name: string, handler: Handler): void {
		const free = hooks.find((place) => place.name === name && !place.handler);
		if (!free) throw new Error(`HANDLERS in relay.ts must count one more for ${name}`);
		free.handler = handler;
	}
	return Object.create(pi, { on: { value: on } });
}
