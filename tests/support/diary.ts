import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";

let clockMs = Date.parse("2026-03-01T09:00:00Z");

/** A session file that a test writes by hand. Each entry is appended at once, as a child of `leaf`. */
export class Diary {
	id = randomUUID();
	leaf = null;
	/** How many lines the file has. */
	lines = 1;
	#home;

	constructor(home, { name = `${this.id}.jsonl`, folder = join(home.sessions, "written"), cwd = home.project } = {}) {
		this.#home = home;
		this.cwd = cwd;
		const header = { type: "session", version: 3, id: this.id, timestamp: new Date(clockMs).toISOString(), cwd };
		this.file = home.write(join(folder, name), `${JSON.stringify(header)}\n`);
	}

	entry(fields) {
		clockMs += 1000;
		const entry = {
			id: `e${++this.lines}`,
			parentId: this.leaf,
			timestamp: new Date(clockMs).toISOString(),
			...fields,
		};
		appendFileSync(this.file, `${JSON.stringify(entry)}\n`);
		this.leaf = entry.id;
		return this;
	}

	message(message, fields = {}) {
		return this.entry({ type: "message", message, ...fields });
	}

	prompt(content, fields) {
		return this.message({ role: "user", content }, fields);
	}

	reply(text) {
		return this.message({ role: "assistant", content: [{ type: "text", text }], stopReason: "stop" });
	}

	/** A reply that makes one call, and its result. */
	call(name, args, output, id = `call_${this.lines}`) {
		this.message({
			role: "assistant",
			content: [{ type: "toolCall", id, name, arguments: args }],
			stopReason: "toolUse",
		});
		const content = typeof output === "string" ? [{ type: "text", text: output }] : output;
		return this.message({ role: "toolResult", toolCallId: id, toolName: name, content, isError: false });
	}

	/** Calls `fold_recall` as this session's extension would. Gives the answer with its `text`, or else `{ error }`. */
	async recall(args, { tools = ["read", "write", "fold_recall"] } = {}) {
		const { id, file, leaf, cwd } = this;
		const caller = { id, file, leaf, cwd, provider: "", autoCompact: true, tools };
		const { ok, error } = await this.#home.ask({ recall: { caller, arguments: args } });
		return error ? { error: error.message } : { ...ok, text: ok.content.map(({ text }) => text ?? "").join("\n") };
	}

	/** The pointers of the hits of a search by `fold_recall`. */
	async hits(args) {
		const { text, error } = await this.recall(args);
		if (error) throw new Error(error);
		return text.match(/^[#@]\w+/gm) ?? [];
	}
}
