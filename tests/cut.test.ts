// `pifold cut` says what a real cut would.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Home, Pi, readReports } from "./support/index.ts";

test("`pifold cut --at` gives the summary and the tail of each cut that Pi was given there", async (t) => {
	const home = new Home(t, { settings: { prune: false } });
	const pi = await Pi.start(home, { window: 48_000 });
	await pi.prompt("Read all the reports.", readReports(home, 1, 20));
	const [file, entries] = [await pi.file(), await pi.entries()];
	const isNumbered = ({ type, message }) => type === "message" && message.role !== "system";
	const countBefore = (entry) => entries.slice(0, entries.indexOf(entry)).filter(isNumbered).length;

	const cuts = entries.filter(({ type }) => type === "compaction");
	assert.ok(cuts.length > 1);
	for (const cut of cuts) {
		const [{ summary, keptFrom }] = home.json("cut", file, "--at", countBefore(cut));
		assert.deepEqual({ summary, keptFrom }, { summary: cut.summary, keptFrom: cut.details.pifold.keptFrom });
	}
});

test("a file that is too large to hold is cut as a small one is, with or without a fork", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home, { window: 48_000 });
	await pi.prompt("Read all the reports.", readReports(home, 1, 20));
	const [file, entries] = [await pi.file(), await pi.entries()];
	const message = { role: "user", content: "Stop there, and list what the reports have in common." };
	const fork = { type: "message", id: "fork", parentId: entries.at(-6).id, message };
	const [small, large] = [`${file}.small`, `${file}.large`];
	const padding = JSON.stringify({ type: "session", id: "second", padding: "x".repeat(16 << 20) });

	for (const ending of ["", `${JSON.stringify(fork)}\n`]) {
		const text = readFileSync(file, "utf8");
		writeFileSync(small, text + ending);
		writeFileSync(large, `${text}${padding}\n${ending}`);
		for (const flags of [[], ["--at", "20"]]) {
			const [expected] = home.json("cut", small, ...flags);
			assert.match(expected.summary, /^\[Goal\]/);
			assert.deepEqual(home.json("cut", large, ...flags), [expected]);
		}
	}
});
