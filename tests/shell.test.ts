// Naming sessions, narrowing them down, and what a terminal gets that a pipe does not.

import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Diary, Home, PI, PIFOLD, Pi, Terminal } from "./support/index.ts";

const named = (home: Home, name: string, options = {}): Diary =>
	new Diary(home, options).entry({ type: "session_info", name }).prompt(`About ${name}.`);

const firstText = (home: Home, ...args: string[]): string => home.json("show", ...args)[0].text;

test("a session is named by its name or a part of it, and by default is this project's latest", (t) => {
	const home = new Home(t);
	named(home, "Retry storm");
	named(home, "Retry storm, part 2");
	named(home, "Release v1.2").reply("Tagged.").prompt("Thanks.");
	named(home, "Elsewhere", { cwd: join(home.path, "other") });
	home.pifold("index");

	assert.equal(firstText(home, "retry  STORM"), "About Retry storm.");
	assert.equal(firstText(home, "v1.2"), "About Release v1.2.");
	assert.match(home.run(["show", "retry"]).stderr, /names of 2 sessions.*part 2.*Retry storm/s);
	assert.equal(home.json("search", "about", "--session", "part 2").length, 1);

	assert.deepEqual([firstText(home), firstText(home, "1..")], ["About Release v1.2.", "About Release v1.2."]);
	for (const command of ["export", "context", "report -o -"]) {
		assert.match(home.pifold(...command.split(" ")), /About Release/, command);
	}
	assert.equal(home.json("cut")[0].entries, 3);
	assert.match(home.run(["show"], { cwd: home.agent }).stderr, /no stored session is of the project/);
	assert.equal(home.run(["forget", "Elsewhere", "--yes"]).status, 2, "what erases takes no name");
});

test("sessions are narrowed to a project, and to a time in which they were at work", (t) => {
	const home = new Home(t);
	named(home, "long").prompt("Later.", { timestamp: "2026-03-20T12:00:00Z" });
	named(home, "short");
	named(home, "elsewhere", { cwd: join(home.path, "other") });
	home.pifold("index");
	const names = (...flags: string[]): string[] => home.json("sessions", ...flags).map(({ name }) => name);

	assert.deepEqual(names("--project", "."), ["long", "short"]);
	assert.deepEqual(names("--project", "other"), ["elsewhere"]);
	assert.deepEqual(names("--since", "2026-03-10", "--until", "2026-03-11"), ["long"]);
	assert.deepEqual(names("--until", "2026-02-01"), []);
	assert.match(home.run(["sessions", "--project", "none"]).stderr, /no stored session is of the project none/);
});

test("show reads around an entry, on any branch, or just the dialogue", (t) => {
	const home = new Home(t);
	const diary = new Diary(home).prompt("One.").call("bash", { command: "ls" }, "Three.").reply("Four.");
	const forkPoint = diary.leaf;
	diary.prompt("Five, a zebra.").reply("Six.").leaf = forkPoint;
	diary.prompt("Five again.");
	home.pifold("index");
	const texts = (...args: string[]): string[] => home.json("show", ...args).map(({ text }) => text);
	const [{ ref }] = home.json("search", "zebra");

	assert.deepEqual(texts(diary.id, "4", "--around", "1"), ["Three.", "Four.", "Five again."]);
	assert.equal(texts(diary.id, "--around", "4").length, 5);
	assert.deepEqual(texts(ref, "--around", "1"), ["Four.", "Five, a zebra.", "Six."]);
	assert.deepEqual(texts(ref, "--around", "2", "--dialogue"), ["One.", "Four.", "Five, a zebra.", "Six."]);
	assert.deepEqual(texts("--dialogue"), ["One.", "Four.", "Five again."]);
});

test("on a terminal, sessions has a header, show a pager, and no one session fills the hits", async (t) => {
	const home = new Home(t);
	named(home, "quiet").prompt("Once, among a good many other words that make this a long entry, a zebra.");
	const loud = named(home, "loud");
	for (let number = 0; number < 8; number++) loud.prompt(`zebra zebra ${number}`);
	home.pifold("index");
	const shown = async (args: string[], env = {}): Promise<string> => {
		const terminal = new Terminal(home, [PIFOLD, ...args], { rows: 60, env });
		assert.equal(await terminal.ended(), 0);
		return terminal.shows(/\S/);
	};

	assert.match(await shown(["sessions"]), /^SESSION +LAST ENTRY +SIZE +PROJECT +NAME/);
	assert.doesNotMatch(home.pifold("sessions"), /SESSION/);

	const sessionsIn = (text: string): string[] => text.match(/(?<=user {2}in )\w+/g) ?? [];
	const search = ["search", "zebra", "--limit", "5"];
	assert.deepEqual(sessionsIn(await shown(search)), ["loud", "loud", "loud", "quiet", "loud"]);
	assert.deepEqual(sessionsIn(home.pifold(...search)), Array(5).fill("loud"));

	const env = { PAGER: "sed 's/^/paged: /'" };
	assert.match(await shown(["show", "quiet"], env), /^paged: About quiet\./m);
	assert.doesNotMatch(await shown(["show", "quiet", "--no-pager"], env), /paged/);
	assert.doesNotMatch(home.run(["show", "quiet"], { env }).stdout, /paged/);
});

test("with a PAGER that cannot be run, show says so and prints without one", async (t) => {
	const home = new Home(t);
	named(home, "quiet");
	home.pifold("index");
	for (const PAGER of ["no-such-pager", "no-such-pager -R", home.write("not-a-program", "")]) {
		const terminal = new Terminal(home, [PIFOLD, "show", "quiet"], { env: { PAGER } });
		assert.equal(await terminal.ended(), 0, PAGER);
		await terminal.shows(/cannot run the pager that PAGER names.*About quiet\./s);
	}
});

test("sessions, why and stats fit a narrow terminal", async (t) => {
	const home = new Home(t);
	const content =
		"export const attempts = settings.retry.attempts ?? defaults.retry.attempts;\nexport const pause = 250;\n";
	home.write("retry.js", `${content}// Mine.\n`);
	const diary = named(home, "连接 A long name for the session about retries");
	diary.call("write", { path: "retry.js", content }, "Done.");
	const usage = { input: 1200, output: 300, cacheRead: 45_000, cacheWrite: 7000, cost: { total: 1234.5 } };
	diary.message({ role: "assistant", content: [], provider: "a-provider", model: "a-model-with-a-long-name", usage });
	home.pifold("index");

	for (const columns of [40, 60, 72]) {
		for (const [command, wanted] of Object.entries({
			sessions: new RegExp(`${diary.id.slice(0, 13)} +2026.*project.*连接 A long`, "s"),
			"why retry.js --no-pager": /pifold show @\w+ --around 3.*No stored session/s,
			stats: /7\.0k\scache\swrite.*a-provider\/a-mod.* \$1,234\.50/s,
		})) {
			const terminal = new Terminal(home, [PIFOLD, ...command.split(" ")], { columns, rows: 60 });
			const screen = await terminal.shows(wanted);
			assert.equal(await terminal.ended(), 0);
			const trimmed = (lines: string[]): string[] => lines.map((line) => line.trimEnd());
			assert.deepEqual(trimmed(terminal.lines()), trimmed(terminal.screen().split("\n")), screen);
		}
	}
});

test("resume writes a deleted session's file back, and opens it in Pi", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home);
	await pi.prompt("Remember the zebra.", "It has stripes.");
	const file = await pi.file();
	await pi.stop();
	const bytes = readFileSync(file, "utf8");
	home.pifold("index");
	rmSync(dirname(file), { recursive: true });
	home.pifold("index");

	assert.deepEqual(home.json("resume"), [{ path: file, restored: true }]);
	assert.deepEqual([readFileSync(file, "utf8"), home.pifold("resume", "--print")], [bytes, `${file}\n`]);
	home.pifold("index");
	assert.deepEqual(
		home.json("sessions").map(({ deleted }) => deleted),
		[false],
	);

	rmSync(file);
	const env = { PATH: `${dirname(PI)}:${home.env.PATH}` };
	const terminal = new Terminal(home, [PIFOLD, "resume", "--", "--model", pi.provider.model], { env });
	await terminal.shows("It has stripes.");
	assert.ok(existsSync(file));
	terminal.press("C-d");
	assert.equal(await terminal.ended(), 0);

	assert.match(home.run(["resume"], { env: { PATH: "" } }).stderr, /cannot start `pi`: it is not on PATH/);
	assert.match(home.run(["resume", home.write("notes.txt", "Mine.")]).stderr, /notes\.txt/);
});

test("of two projects' sessions with one name, this project's is meant", (t) => {
	const home = new Home(t);
	named(home, "Retry storm").reply("Here.");
	named(home, "Retry storm", { cwd: join(home.path, "other") }).reply("There.");
	home.pifold("index");
	assert.match(home.pifold("show", "retry storm"), /Here\./);
});

test("a session that was written back to another path is still found by its id", (t) => {
	const home = new Home(t);
	const { file } = named(home, "Retry storm");
	home.pifold("index");
	const [{ session }] = home.json("sessions");
	renameSync(named(home, "Intruder").file, file);
	home.pifold("index");
	const restored = home.pifold("resume", "--print", session);
	home.pifold("index");
	assert.equal(home.pifold("resume", "--print", session), restored);
});

test("the shell takes the days that the agent's tool takes", (t) => {
	const home = new Home(t);
	new Diary(home).prompt("zebra", { timestamp: new Date().toISOString() });
	home.pifold("index");
	const count = (...args) => home.json("search", "zebra", ...args).length;
	assert.deepEqual([count("--since", "yesterday"), count("--until", "2020-01")], [1, 0]);
});
