import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../support/index.ts";

const SCRIPT = join(ROOT, "tools/verify");
const FIELDS = ["kind", "segment", "offset", "file", "generation", "first", "last"];

/** `pifold verify` and tools/verify, side by side. */
export class Verifiers {
	#home;
	#python;
	#answers;

	constructor(home) {
		this.#home = home;
		const helper = join(import.meta.dirname, "serve.py");
		this.#python = spawn("python3", [helper, SCRIPT], { stdio: ["pipe", "pipe", "inherit"] });
		this.#answers = createInterface(this.#python.stdout)[Symbol.asyncIterator]();
		home.defer(() => this.#python.stdin.end());
	}

	/** What each says of a store, as `{ status, stdout, stderr }`. */
	async run(store, root) {
		const flags = ["--json", ...(root ? ["--root", root] : [])];
		this.#python.stdin.write(`${JSON.stringify([store, ...flags])}\n`);
		const first = this.#home.run(["verify", "--store", store, ...flags]);
		const { value, done } = await this.#answers.next();
		assert.ok(!done, "tools/verify crashed; the reason is above");
		return [first, JSON.parse(value)];
	}

	/** The verdict on a store, which must be the same from both. `what` names the case if it is not. */
	async agree(store, { root, what = store } = {}) {
		const [first, second] = (await this.run(store, root)).map(verdict);
		assert.deepEqual({ what, ...second }, { what, ...first });
		return first;
	}
}

/** All that the specification counts, with the findings in one order. */
function verdict({ status, stdout }) {
	if (status !== 0 && status !== 1) return { status };
	// A number may be past what a double holds exactly.
	const exact = (_, value, { source }) =>
		value > Number.MAX_SAFE_INTEGER && typeof value === "number" ? source : value;
	const { ok, root, sessions, findings } = JSON.parse(stdout, exact);
	const sorted = findings.map((finding) => JSON.stringify(finding, FIELDS)).sort();
	return { status, ok, root, sessions, findings: sorted.map((finding) => JSON.parse(finding)) };
}

/** Runs tools/verify as a person does. Its output is bytes. */
export function script(...args) {
	const { status, stdout, stderr, error } = spawnSync(SCRIPT, args, { maxBuffer: 1 << 30 });
	if (error) throw error;
	return { status, stdout, stderr: stderr.toString() };
}

/** Writes one of forge.py's sets of stores into `folder`, and gives each one's `{ what, store, kinds }`. */
export function forge(set, folder) {
	return JSON.parse(execFileSync("python3", ["-B", join(import.meta.dirname, "forge.py"), set, folder]));
}
