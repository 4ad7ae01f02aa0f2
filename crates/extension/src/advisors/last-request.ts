/** The agent's last request, so that another can start with the very same bytes and hit the provider's cache. */

import type { ContextEvent, ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** What providers call the conversation, in the body of a request. */
const CONVERSATION_KEYS = ["messages", "input", "contents"];

type Payload = Record<string, unknown>;

export interface Sent {
	messages: ContextEvent["messages"];
	/** The request's body, unless its provider does not show that. */
	payload?: Payload;
	/** The physical model that answered. */
	model?: { provider: string; id: string };
}

export class LastRequest {
	sent: Sent = { messages: [] };

	constructor(pi: ExtensionAPI) {
		pi.on("context_with_system", ({ messages }) => {
			this.sent = { messages };
		});
		// Later ones come from Pi's cache warmer, and allow no reply.
		pi.on("before_provider_request", ({ payload }) => {
			this.sent.payload ??= payload as Payload;
		});
		pi.on("message_end", ({ message }) => {
			if (message.role === "assistant") this.sent.model = { provider: message.provider, id: message.model };
		});
	}
}

/** The agent's payload, with the last message of `own` added. Where its shape is unknown, `own` as it is. */
export function extended({ payload }: Sent, own: Payload): Payload {
	for (const key of CONVERSATION_KEYS) {
		const [before, after] = [payload?.[key], own[key]];
		if (Array.isArray(before) && Array.isArray(after))
			return { ...payload, [key]: [...before, uncached(after.at(-1))] };
	}
	return own;
}

/** A provider allows only a few cache marks, and the agent's request may have used them all. */
function uncached(message: Payload): Payload {
	if (!Array.isArray(message.content)) return message;
	const blocks = message.content.filter((block: Payload) => !block.cachePoint);
	return { ...message, content: blocks.map(({ cache_control: _, ...block }: Payload) => block) };
}
