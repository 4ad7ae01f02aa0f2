// `pifold browse`, in a real terminal.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { test } from "node:test";
import { Diary, Home, PIFOLD, Terminal } from "./support/index.ts";

function stocked(t: TestContext): { home: Home; retry: Diary } {
	const home = new Home(t);
	const retry = new Diary(home).entry({ type: "session_info", name: "Webhook storm" });
	retry.prompt("Why do deliveries repeat?").call("bash", { command: "tail worker.log" }, "timeout\nzebra crossing");
	retry.reply("The **migration** dropped the `lease` column.").prompt("Put it back.").reply("It is back.");
	const other = new Diary(home, { cwd: join(home.path, "garden") });
	other.prompt("Plan the migration of the roses.").reply("In spring.");
	home.pifold("index");
	return { home, retry };
}

async function browse(home: Home, args: string[] = [], options = {}): Promise<Terminal> {
	const terminal = new Terminal(home, [PIFOLD, "browse", ...args], { columns: 120, ...options });
	await terminal.shows(/^›/);
	return terminal;
}

/** Waits for the answer to `query`, and gives the screen. */
const answered = (terminal: Terminal, query: string): Promise<string> => terminal.shows(new RegExp(`^› ${query} `));

function assertRestored(terminal: Terminal): void {
	assert.deepEqual([terminal.variable("alternate_on"), terminal.variable("cursor_flag")], ["0", "1"]);
	const modes = execFileSync("sh", ["-c", 'stty -a < "$0"', terminal.variable("pane_tty")], { encoding: "utf8" });
	assert.match(modes, /\sicanon\s/);
}

test("it lists the sessions, searches as you type, and groups the hits by session", async (t) => {
	const terminal = await browse(stocked(t).home);
	assert.match(await terminal.shows("In spring."), /2 sessions.*▌ Plan the migration.*Webhook storm/s);

	terminal.type("migr");
	assert.match(await answered(terminal, "migr"), /Webhook storm.*\n.*project · 2026.*\n.*agent +The migration/);
	terminal.type("ati");
	assert.match(await answered(terminal, "migrati"), /2 sessions/);
	terminal.press("C-u");
	terminal.type("storm");
	assert.match(await answered(terminal, "storm"), /1 session\b.*▌ Webhook storm/s);
	terminal.type("qqq");
	assert.match(await answered(terminal, "stormqqq"), /Nothing matches\./);
	terminal.press("Escape");
	await answered(terminal, "Type to search");
	terminal.press("Escape");
	assert.equal(await terminal.ended(), 0);
	assertRestored(terminal);
});

test("each filter narrows the hits", async (t) => {
	const terminal = await browse(stocked(t).home, ["migration"]);
	terminal.press("C-f");
	assert.match(await terminal.shows(/^›.*\n.*from you/), /1 session\b.*roses/s);
	terminal.press("Tab");
	await terminal.shows(/^›.*\n.*tab project .*Nothing matches within these filters/s);
	terminal.press("C-f");
	assert.match(await terminal.shows(/^›.*\n.*from the agent/), /1 session\b.*Webhook storm/s);

	const before = await browse(stocked(t).home, ["--until", "2026-02-01"]);
	await before.shows(/until 2026-02-01 23:59.*Nothing matches/s);
	before.press("C-t");
	await before.shows(/2 sessions.*any time/s);
});

test("it claims to search by meaning only while that is on", async (t) => {
	const { home } = stocked(t);
	const off = await browse(home, ["migration"]);
	off.press("C-g");
	assert.match(await off.shows(/^›.*\n.*\^G search by meaning is off/), /2 sessions/);

	home.configure({ semantic: true });
	const on = await browse(home);
	on.press("C-g");
	await on.shows("^G by meaning too");
});

test("a transcript has its tools' output folded, unless the hit is in it", async (t) => {
	const terminal = await browse(stocked(t).home, ["deliveries"]);
	terminal.press("Enter");
	const folded = await terminal.shows(/▌ ┃ Why do deliveries repeat\?/);
	assert.match(folded, /▸ bash tail worker\.log +2 lines\n\n +The migration dropped the lease column\./);
	assert.doesNotMatch(folded, /zebra/);
	terminal.press("Down", "Down", "Enter");
	await terminal.shows(/▾ bash.*│ zebra crossing/s);
	terminal.press("Enter", "]");
	assert.doesNotMatch(await terminal.shows(/#5 of 6.*▌ ┃ you/s), /zebra/);

	terminal.press("q", "C-u");
	terminal.type("zebra");
	assert.match(await answered(terminal, "zebra"), /│ zebra crossing/);
});

test("it follows the terminal's size, uses only its own colours, and honours NO_COLOR", async (t) => {
	const { home } = stocked(t);
	const terminal = await browse(home, ["migration"]);
	const codes = (each: Terminal): string[] => each.screen({ styled: true }).match(/(?<=\[)[\d;]+(?=m)/g) ?? [];
	assert.ok(codes(terminal).some((code) => /^(3[0-7]|38;5;\d)$/.test(code)));
	assert.ok(!codes(terminal).some((code) => /(^|;)(4[0-8]|38;2|38;5;\d\d+)/.test(code)), codes(terminal).join());
	assert.ok(!codes(await browse(home, ["migration"], { env: { NO_COLOR: "1" } })).some((code) => /3[0-8]/.test(code)));

	terminal.resize(60, 12);
	assert.doesNotMatch(await terminal.shows(/^─{60}$/m), /│/);
	for (const keys of [["Down"], ["Enter", "o", "G", "PageUp", "n", "N"]]) {
		terminal.resize(3, 2);
		terminal.press(...keys);
	}
	terminal.resize(100, 20);
	await terminal.shows(/^─{100}$.*esc back/ms);
});

test("recorded text stays text", async (t) => {
	const home = new Home(t);
	const nasty = "zebra \u001b]2;owned\u0007 \u001b[?1049l \u009b2J \u202e end";
	new Diary(home).entry({ type: "session_info", name: nasty }).prompt(nasty).call(nasty, { path: nasty }, nasty);
	home.pifold("index");
	const terminal = await browse(home, ["zebra"]);
	terminal.press("Enter", "o");
	assert.match(await terminal.shows(/│ zebra/), /zebra ␛\]2;owned␇ ␛\[\?1049l \ufffd2J \ufffd end/);
	assert.deepEqual([terminal.variable("alternate_on"), terminal.variable("pane_title") === "owned"], ["1", false]);
});

test("a session whose file is gone can be read, and one key resumes it", async (t) => {
	const { home, retry } = stocked(t);
	rmSync(retry.file);
	home.pifold("index");
	const pi = home.write(join(home.path, "bin/pi"), '#!/bin/sh\necho "started with $1 $(basename "$2")"\n');
	chmodSync(pi, 0o755);
	const terminal = await browse(home, ["lease"], { env: { PATH: `${dirname(pi)}:${home.env.PATH}` } });
	assert.match(terminal.screen(), /file deleted.*It is back\./s);
	terminal.press("C-r");
	await terminal.shows(`started with --session ${retry.id}.jsonl`);
	assert.ok(existsSync(retry.file));
	assertRestored(terminal);
});

test("a panic gives the terminal back, with its message on it", async (t) => {
	const terminal = new Terminal(stocked(t).home, [PIFOLD, "browse"], { env: { PIFOLD_TEST_PANIC: "1" } });
	assert.equal(await terminal.ended(), 101);
	await terminal.shows("panicked");
	assertRestored(terminal);
});

test("without a terminal, it says what to use instead", (t) => {
	const { status, stderr } = new Home(t).run(["browse"]);
	assert.deepEqual([status, /needs a terminal.*--json/.test(stderr)], [2, true]);
});
