// `pifold context` against Pi's own `buildSessionContext`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { buildSessionContext } from "@earendil-works/pi-coding-agent";
import { Home } from "./support/index.ts";

const ROLES = {
	toolResult: "tool",
	bashExecution: "shell",
	custom: "extension",
	branchSummary: "branch",
	compactionSummary: "summary",
};

/** Whole numbers below a limit, the same for the same seed. */
function dice(seed) {
	let state = seed;
	return (limit) => {
		state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
		return Math.floor((state / 2 ** 32) * limit);
	};
}

/** The entries of a generated session, with cuts and edits among them that aim anywhere, even off their branch. */
function withCutsAndEdits(entries, roll) {
	const result = [];
	const tips = new Map();
	const earlier = () => (roll(20) === 0 ? "nowhere" : result.at(-1 - roll(Math.min(result.length, 40))).id);
	const extras = [
		() => ({ type: "compaction", summary: `summary ${result.length}`, firstKeptEntryId: earlier(), tokensBefore: 1 }),
		() => ({ type: "compaction", summary: `all of ${result.length}`, firstKeptEntryId: null, tokensBefore: 1 }),
		() => ({ type: "context_edit", targetId: earlier(), replacement: null }),
		() => ({ type: "context_edit", targetId: earlier(), replacement: { content: `string ${result.length}` } }),
		() => ({ type: "context_edit", targetId: earlier(), replacement: { content: [{ type: "text", text: "block" }] } }),
		() => ({
			type: "message",
			message: { role: "bashExecution", command: "env", output: "", excludeFromContext: true },
		}),
		() => ({ type: "custom", customType: "other", data: {} }),
	];
	for (const entry of entries) {
		result.push({ ...entry, parentId: tips.get(entry.parentId) ?? null });
		while (roll(5) === 0) {
			const place = { id: `extra${result.length}`, parentId: result.at(-1).id, timestamp: entry.timestamp };
			result.push({ ...extras[roll(extras.length)](), ...place });
		}
		tips.set(entry.id, result.at(-1).id);
	}
	return result;
}

/** Pi's messages in the form of `pifold context --json`. Pi drops `!!` commands and failed replies as it sends. */
function sentByPi(entries, leaf) {
	const isSent = (message) => !message.excludeFromContext && !["aborted", "error"].includes(message.stopReason);
	return buildSessionContext(entries, leaf)
		.messages.filter(isSent)
		.map((message) => {
			const content = message.content ?? message.summary ?? message.output;
			const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
			return {
				role: ROLES[message.role] ?? message.role,
				content: blocks.map(({ thinkingSignature, ...rest }) => rest),
			};
		});
}

for (const seed of [1, 2, 3]) {
	test(`the context is the one that Pi builds, with branches, edits and chained cuts (seed ${seed})`, (t) => {
		const home = new Home(t);
		const roll = dice(seed);
		const [generated] = home.generate({ entries: 450, seed });
		const [header, ...plain] = readFileSync(generated, "utf8").trimEnd().split("\n").map(JSON.parse);
		const entries = withCutsAndEdits(plain, roll);
		const file = home.write(
			"session.jsonl",
			[header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join(""),
		);
		const parents = new Set(entries.map((entry) => entry.parentId));
		const leaves = entries.filter((entry) => !parents.has(entry.id));
		assert.ok(leaves.length > 1);

		const seen = [];
		for (const { id } of [...leaves, ...Array.from({ length: 40 }, () => entries[roll(entries.length)])]) {
			const sent = home.json("context", file, "--leaf", id);
			const comparable = sent.map(({ role, content }) => ({ role, content }));
			assert.deepEqual(comparable, sentByPi(entries, id), `at ${id}`);
			seen.push(...sent);
		}
		assert.ok(seen.some(({ edited }) => edited) && seen.some(({ cut }) => cut > 3));
	});
}

test("a position that the branch lacks is refused with the number that it has", (t) => {
	const home = new Home(t);
	const { status, stderr } = home.run(["context", home.generate()[0], "--at", 9999]);
	assert.equal(status, 2);
	assert.match(stderr, /there is no #9999: the branch has \d+ entries/);
});

test("`pifold cut` at a point of a branch gives what a file that ends there gives", (t) => {
	const home = new Home(t);
	const [file] = home.generate({ entries: 450 });
	const lines = readFileSync(file, "utf8").split("\n");
	const leaf = JSON.parse(lines.find((line) => line.includes('"branch_summary"'))).fromId;
	const [last, earlier] = home
		.json("show", file, "--leaf", leaf)
		.reverse()
		.filter(({ role }) => role === "assistant");
	for (const { number, line } of [last, earlier]) {
		const expected = home.pifold("cut", home.write("start.jsonl", lines.slice(0, line).join("\n")), "--keep-tokens", 0);
		assert.match(expected, /^\[Goal\]/);
		assert.equal(home.pifold("cut", file, "--leaf", leaf, "--at", number, "--keep-tokens", 0), expected);
	}
});
