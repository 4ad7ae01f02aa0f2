// Installing, upgrading, checking and removing.

import assert from "node:assert/strict";
import { appendFileSync, chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Home, isRunning, PI, PIFOLD, Pi, ROOT, readReports, until } from "./support/index.ts";

test("setup says what is stored, and can be run again", (t) => {
	const home = new Home(t);
	const said = home.pifold("setup");

	assert.ok(said.includes("What is stored") && said.includes(home.store));
	assert.equal(home.pifold("setup"), said);
});

test("setup leaves alone a folder that it did not make", (t) => {
	const home = new Home(t);
	const file = home.write(join(home.agent, "extensions/pifold/index.ts"), "// mine");
	for (const args of [["setup"], ["setup", "--remove"]]) assert.match(home.run(args).stderr, /move it away/);
	assert.equal(readFileSync(file, "utf8"), "// mine");
});

test("after setup --remove, Pi is as it was, and goes on with a session that pifold cut and pruned", async (t) => {
	const home = new Home(t);
	const before = readdirSync(home.agent);
	home.pifold("setup");
	home.pifold("setup", "--remove");
	assert.deepEqual(readdirSync(home.agent), before);

	const first = await Pi.start(home);
	await first.prompt("Read the reports.", readReports(home, 1, 12));
	await first.command("/fold prune");
	await first.prompt("And these.", readReports(home, 13, 22));
	await first.prompt("/fold cut Go on.");
	const [file, { summary }, { pid }] = [await first.file(), first.provider.last, home.daemon()];
	assert.notDeepEqual(await first.entries("context_edit"), []);
	await first.stop();
	home.pifold("setup", "--remove");

	const second = await Pi.start(home, { provider: first.provider, args: ["--session", file] });
	await second.prompt("Still there?");
	assert.match(summary, /\[Goal\]/);
	assert.equal(second.provider.last.summary, summary);
	assert.doesNotMatch(JSON.stringify(second.provider.last.body.tools), /fold_recall/);
	await until("the daemon has ended", () => !isRunning(pid));
});

test("after an upgrade of the program, the extension and the daemon follow", async (t) => {
	const home = new Home(t);
	home.program = join(home.path, "pifold");
	copyFileSync(PIFOLD, home.program);
	utimesSync(home.program, 1e9, 1e9);
	const provider = await Pi.prepare(home);
	const { pid } = home.daemon();
	const installed = join(home.agent, "extensions/pifold/index.ts");
	const current = readFileSync(installed, "utf8");
	appendFileSync(installed, "// as the older program wrote it\n");

	rmSync(home.program);
	copyFileSync(PIFOLD, home.program);
	const pi = await Pi.start(home, { provider });
	await pi.prompt("Hello.");

	await until("the older daemon has ended", () => !isRunning(pid));
	assert.equal(readFileSync(installed, "utf8"), current);
	assert.deepEqual(pi.notices, []);
});

test("if the extension's core does not load, Pi says so once, and goes on without it", async (t) => {
	const home = new Home(t);
	const provider = await Pi.prepare(home);
	rmSync(join(home.agent, "extensions/pifold/core.ts"));
	const pi = await Pi.start(home, { provider });
	await pi.prompt("Hello.");
	await pi.prompt("Still there?");

	assert.equal(pi.notices.length, 1);
	assert.match(pi.notices[0], /^pifold is off until \/reload/);
});

test("a Pi that is given no prompt still reaches the daemon", async (t) => {
	const pi = await Pi.start(new Home(t));
	await until("the footer shows the context's size", () => /^pifold \d/.test(pi.footer));
});

function doctor(home) {
	const { status, stdout } = home.run(["doctor", "--json"]);
	const checks = stdout.trim().split("\n").map(JSON.parse);
	const flaws = checks.filter(({ state }) => state !== "ok");
	return { status, ...Object.fromEntries(flaws.map(({ check, state, message }) => [check, `${state}: ${message}`])) };
}

test("doctor finds nothing wrong after setup, and else says how to mend each thing", (t) => {
	const home = new Home(t);
	home.env.PATH = `${dirname(PI)}:${home.env.PATH}`;
	assert.deepEqual(doctor(home), { status: 1, extension: "problem: not installed; run `pifold setup`" });
	home.pifold("setup");
	assert.deepEqual(doctor(home), { status: 0 });

	const packages = ["npm:pi-tuck@1.3.3", { source: "npm:@someone/pi-vcc" }, "npm:pi-weather"];
	home.write(join(home.agent, "settings.json"), { packages, compaction: { enabled: false } });
	home.write(".pi/extensions/mine.ts", 'export default (pi) => pi.on("session_before_compact", () => {});');
	home.configure({ semantic: true, keepToken: 5 });
	chmodSync(home.store, 0o755);
	chmodSync(home.write("bin/pi", "#!/bin/sh\necho 0.87.1\n"), 0o755);
	home.env.PATH = join(home.project, "bin");
	const found = doctor(home);

	assert.equal(found.status, 1);
	assert.match(found.pi, /^problem: 0\.87\.1 is too old/);
	assert.match(
		found.rivals,
		/`pi remove npm:pi-tuck@1\.3\.3`; `pi remove npm:@someone\/pi-vcc`; move \S+mine\.ts away$/,
	);
	assert.match(found.cuts, /compaction\.enabled/);
	assert.match(found.settings, /did you mean "keepTokens"/);
	assert.match(found.store, /chmod 700/);
	assert.match(found.embedder, /^warning: .*pifold-embed/);
});

test("doctor finds a changed byte in the log", (t) => {
	const home = new Home(t);
	home.generate();
	home.pifold("index");
	home.pifold("stop");
	const segment = join(home.store, "log", readdirSync(join(home.store, "log"))[0]);
	const bytes = readFileSync(segment);
	bytes[bytes.length >> 1] ^= 1;
	home.write(segment, bytes);

	assert.match(doctor(home).store, /^problem: .*`pifold repair`/);
});

test("on a Pi that is too old, the extension stays off and says so once", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home, { program: join(ROOT, ".tools/pi-0.87.1/node_modules/.bin/pi") });
	await pi.request({ type: "prompt", message: "Hello." });
	await until("the model is asked", () => pi.provider.last);

	assert.equal(pi.notices.length, 1);
	assert.match(pi.notices[0], /pifold is off: it needs Pi 1\.0 or later, and this is 0\./);
	assert.doesNotMatch(JSON.stringify(pi.provider.last.body.tools), /fold_recall/);
});
