// Whatever becomes of pifold, Pi goes on.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Home, isRunning, PI, PIFOLD, Pi, readReports, recall, report, until } from "./support/index.ts";

for (const [fate, signal] of [
	["is killed", "SIGKILL"],
	["hangs", "SIGSTOP"],
]) {
	for (const args of [[], ["--no-session"]]) {
		test(`a daemon that ${fate} in mid-session is replaced ${args}`.trim(), async (t) => {
			const home = new Home(t, { settings: { prune: false } });
			const pi = await Pi.start(home, { args });
			await pi.prompt("Read the reports.", readReports(home, 1, 10));
			const { pid } = home.daemon();
			process.kill(pid, signal);
			await pi.prompt("And two more.", readReports(home, 11, 12));
			const { summary } = await pi.request({ type: "compact" });
			await pi.prompt("What was in the first?", recall({ entry: 3 }));

			assert.match(summary, /Read the reports\./);
			assert.ok(pi.provider.last.results.at(-1).includes(report(1).slice(0, 5000)));
			assert.deepEqual(pi.provider.summaryRequests, []);
			const warnings = pi.notices.filter((notice) => !notice.startsWith("Cut: "));
			assert.ok(warnings.length <= 1, warnings.join("\n"));
			await until("the old daemon is gone", () => !isRunning(pid));
		});
	}
}

/** Sets pifold up from a copy of the program, and then has `spoil` at that copy. */
async function prepareSpoilt(home, spoil) {
	home.program = join(home.path, "pifold");
	copyFileSync(PIFOLD, home.program);
	const provider = await Pi.prepare(home);
	spoil(home.program);
	return provider;
}

for (const [fate, spoil, cause] of [
	["missing", (_, program) => rmSync(program), /is missing/],
	["broken", (home, program) => home.write(program, "#!/bin/sh\necho 'out of order' >&2; exit 3\n"), /out of order/],
]) {
	test(`with the program ${fate}, Pi compacts in its own way after one notice`, async (t) => {
		const home = new Home(t);
		const pi = await Pi.start(home, { provider: await prepareSpoilt(home, (program) => spoil(home, program)) });
		await pi.prompt("Read the reports.", readReports(home, 1, 10));
		const { summary } = await pi.request({ type: "compact" });
		await pi.prompt("Go on.");

		assert.match(summary, /A summary that a model wrote/);
		assert.equal(pi.notices.length, 1);
		assert.match(pi.notices[0], cause);
	});
}

test("under pi -p, the notice goes to stderr, and the answer alone to stdout", async (t) => {
	const home = new Home(t);
	const provider = await prepareSpoilt(home, rmSync);
	provider.script = [...readReports(home, 1, 2), "All is well."];
	const args = [PI, "--model", "loopback/main", "-p", "Read the reports."];
	const running = promisify(execFile)(process.execPath, args, { cwd: home.project, env: home.env });
	running.child.stdin.end();
	const { stdout, stderr } = await running;

	assert.equal(stdout, "All is well.\n");
	assert.equal(stderr.match(/pifold is not available/g).length, 1);
});

test("the extension finds the program with no PATH to speak of", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home, { env: { PATH: home.project } });
	await pi.prompt("Say the word.", "Quince.");
	await pi.prompt("Which word?", recall({ entry: 2 }));
	assert.match(pi.provider.last.results.at(-1), /Quince\./);
});

test("a bad setting is named once, and its default is used", async (t) => {
	const home = new Home(t, { settings: { sumaryTokens: 500, cutAt: 60 } });
	const pi = await Pi.start(home);
	await pi.prompt("One.");
	await pi.prompt("Two.");

	assert.equal(pi.notices.length, 2);
	assert.match(pi.notices.join("\n"), /"sumaryTokens" is not a setting; did you mean "summaryTokens"\?/);
	assert.match(pi.notices.join("\n"), /cutAt should be a share of the room/);
	assert.match(pi.footer, /^pifold [\d.]+k?\/[\d.]+k/);
});

test("a file that is replaced by a copy with a line missing is not cut from what follows the gap", async (t) => {
	const home = new Home(t, { settings: { prune: false } });
	const pi = await Pi.start(home);
	await pi.prompt("Survey the quince orchard.", readReports(home, 1, 2));
	const file = await pi.file();
	const lines = readFileSync(file, "utf8").split(/(?<=\n)/);
	renameSync(home.write(`${file}.copy`, lines.slice(0, -1).join("")), file);
	await pi.prompt("Now the pears.", readReports(home, 3, 5));
	await pi.command("/fold cut");
	await pi.prompt("Go on.");

	assert.match(pi.provider.last.summary, /Survey the quince orchard/);
	assert.equal(pi.notices.filter((notice) => /file lacks entries that Pi has/.test(notice)).length, 1);
	assert.match(await pi.command("/fold status"), /Problem +this session's file lacks entries/);

	const resumed = await Pi.start(home, { provider: pi.provider, args: ["--session", file] });
	assert.match(await resumed.command("/fold status"), /Problem +a line is missing from this session's file/);
});
