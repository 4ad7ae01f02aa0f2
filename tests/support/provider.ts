import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A reply that calls one tool. For several at once, or with words: `{ text, calls: [...a.calls, ...b.calls] }`. */
export const call = (name, args) => ({ calls: [{ name, args }] });
export const bash = (command) => call("bash", { command });
export const read = (path) => call("read", { path });
export const recall = (args) => call("fold_recall", args);

/**
 * A model on loopback that speaks OpenAI's chat completions, and refuses a request over its window.
 *
 * A reply is a string, `{ text, thinking, calls, finish, promptTokens }`, `{ status, error }`, or a function
 * from the request to one of those, which may be async.
 */
export class Provider {
	/** The replies still to be given. After them, it says "Done.". */
	script = [];
	/** What the agent sent. */
	requests = [];
	/** What Pi sent to have a summary written. */
	summaryRequests = [];
	/** What was over the window. */
	refused = [];
	/** Sees each request first. If it gives a reply, that is sent and nothing is recorded. */
	intercept = (_request) => undefined;
	#calls = 0;

	static async start(home, { window = 131_072, charsPerToken = 4 } = {}) {
		const provider = Object.assign(new Provider(), { window, charsPerToken });
		const server = createServer((incoming, response) => provider.#serve(incoming, response));
		await once(server.listen(0, "127.0.0.1"), "listening");
		home.defer(() => server.close().closeAllConnections());
		provider.url = `http://127.0.0.1:${server.address().port}/v1`;
		return provider;
	}

	get last() {
		return this.requests.at(-1);
	}

	async #serve(incoming, response) {
		const request = new Request(await text(incoming), this.charsPerToken);
		const chosen = (await this.intercept(request)) ?? (await this.#choose(request));
		const reply = typeof chosen === "string" ? { text: chosen } : chosen;
		if (reply.error) {
			response.writeHead(reply.status ?? 400, { "content-type": "application/json" });
			return response.end(JSON.stringify({ error: { message: reply.error } }));
		}
		response.writeHead(200, { "content-type": "text/event-stream" });
		for (const chunk of this.#chunks(request, reply)) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
		response.end("data: [DONE]\n\n");
	}

	#choose(request) {
		if (request.tokens > this.window) {
			this.refused.push(request);
			return { error: `This model's maximum context length is ${this.window} tokens.` };
		}
		if (request.isForSummary) {
			this.summaryRequests.push(request);
			return "A summary that a model wrote.";
		}
		this.requests.push(request);
		const next = this.script.shift() ?? "Done.";
		return typeof next === "function" ? next(request) : next;
	}

	#chunks(request, { text = "", thinking, calls = [], finish, promptTokens = request.tokens }) {
		const tool_calls = calls.map(({ name, args }, index) => {
			const id = `call_${++this.#calls}`;
			return { index, id, type: "function", function: { name, arguments: JSON.stringify(args) } };
		});
		const delta = { role: "assistant", content: text, reasoning_content: thinking, tool_calls };
		const output = Math.ceil((text.length + (thinking ?? "").length + JSON.stringify(calls).length) / 4);
		const usage = { prompt_tokens: promptTokens, completion_tokens: output, total_tokens: promptTokens + output };
		const finish_reason = finish ?? (calls.length > 0 ? "tool_calls" : "stop");
		return [{ choices: [{ index: 0, delta }] }, { choices: [{ index: 0, delta: {}, finish_reason }], usage }];
	}
}

/** What a model was sent. */
class Request {
	constructor(raw, charsPerToken) {
		this.raw = raw;
		this.body = JSON.parse(raw);
		this.messages = this.body.messages.map((message) => ({ ...message, text: textOf(message) }));
		this.text = this.messages.map((message) => message.text).join("\n");
		this.tokens = Math.ceil((this.text.length + JSON.stringify(this.body.tools ?? []).length) / charsPerToken);
	}

	get isForSummary() {
		return /summarization assistant/.test(this.messages[0].text.slice(0, 200));
	}

	/** The summary of a cut or of a branch, out of Pi's wrapper. */
	get summary() {
		const said = this.messages.filter(({ role }) => role === "user").map((message) => message.text);
		return said.map((each) => /<summary>\n(.*?)\n?<\/summary>/s.exec(each)?.[1]).find(Boolean);
	}

	/** The text of each tool result. */
	get results() {
		return this.messages.filter(({ role }) => role === "tool").map((message) => message.text);
	}

	/** The ids of calls with no result, and of results with no call. */
	get unpaired() {
		const calls = new Set(this.messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id));
		const results = new Set(this.messages.flatMap((message) => message.tool_call_id ?? []));
		return [...calls.symmetricDifference(results)];
	}
}

function textOf({ content, tool_calls = [] }) {
	const said = Array.isArray(content) ? content.map((part) => part.text ?? "") : [content ?? ""];
	return [...said, ...tool_calls.map((each) => each.function.arguments)].join("\n");
}
