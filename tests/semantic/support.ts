// A home with the real pifold-embed on its PATH, and the real model in its cache. tools/test-embed runs these.

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Diary, Home, ROOT } from "../support/index.ts";

export const EMBED = join(ROOT, "target/release/pifold-embed");
export const GRANITE = "ibm-granite/granite-embedding-30m-english";
export const MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual";
export const MINILM = "sentence-transformers/all-MiniLM-L6-v2";
for (const model of [GRANITE, MULTILINGUAL, MINILM])
	execFileSync(EMBED, [model, "--download", "--device=cpu"], { input: "" });

/** The two have no word in common that a search counts. */
export const QUESTION = "why did we drop the retry on token refresh?";
export const ANSWER = "I am removing the backoff loop from the auth renewal, since it locked accounts out.";
export const OTHERS = [
	"The sidebar should collapse on narrow screens.",
	"Invoices are rounded half to even now.",
	"Add an index on the orders table.",
	"Please translate the welcome page into Dutch.",
	"The nightly backup finished in nine minutes.",
	"Thumbnails come out rotated for portrait photos.",
];

export class SemanticHome extends Home {
	/** `script` is the body of the pifold-embed that the daemon finds, in which `$real` is the real one. */
	constructor(t, { settings, env, script = 'exec "$real" "$@"' } = {}) {
		super(t, { settings, env });
		this.env.PATH = [join(this.path, "bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":");
		if (script) this.install(script);
	}

	/** Notes each text that is embedded. */
	static recording(t, options) {
		return new SemanticHome(t, { ...options, script: 'tee -a "$HOME/texts" | "$real" "$@"' });
	}

	install(script) {
		chmodSync(this.write(join(this.path, "bin/pifold-embed"), `#!/bin/sh\nreal='${EMBED}'\n${script}\n`), 0o755);
	}

	configure(settings) {
		super.configure({ semantic: true, device: "cpu", ...settings });
	}

	/** A session that has the answer among other things. */
	story(options) {
		const diary = new Diary(this, options);
		for (const text of OTHERS) diary.prompt(text);
		return diary.reply(ANSWER);
	}

	/** Those of `texts` that were embedded, in that order, and as often. */
	embedded(texts) {
		const file = join(this.path, "texts");
		const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
		return lines.flatMap((line) => JSON.parse(line)).filter((text) => texts.includes(text));
	}

	get semantic() {
		return this.json("status")[0].semantic;
	}

	best(...args) {
		return this.json("search", ...args)[0]?.snippet;
	}

	/** The processes that this home's daemon has started. */
	embedders() {
		const table = execFileSync("ps", ["-A", "-o", "ppid=,pid=,nice="], { encoding: "utf8" });
		const [{ pid: daemon }, rows] = [this.daemon(), table.trim().split("\n")];
		const all = rows.map((row) => row.trim().split(/\s+/).map(Number));
		return all.filter(([parent]) => parent === daemon).map(([, pid, nice]) => ({ pid, nice }));
	}
}
