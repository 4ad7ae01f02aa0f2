// The program that `cargo install --git` built, in a home that has nothing. tools/check-install runs this.

import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Home, PI, Pi, readReports, recall } from "../support/index.ts";

test("from a git URL and an empty home, through to a cut and a recall", async (t) => {
	const home = new Home(t);
	rmSync(join(home.path, ".pi"), { recursive: true });
	delete home.env.PI_CODING_AGENT_DIR;
	assert.deepEqual(readdirSync(home.path), ["project"]);
	home.pifold("setup");

	const pi = await Pi.start(home, { window: 48_000, setup: false });
	await pi.prompt("Read the reports.", readReports(home, 1, 20));
	assert.doesNotMatch(pi.provider.last.text, /row 20 of report 1:/);
	await pi.prompt("/fold cut keep:0 Go on.");
	await pi.prompt("What was in the first?", recall({ query: "ledger_key_1x" }));

	assert.match(pi.provider.last.summary, /^\[Goal\]\n.*Read the reports\./);
	assert.match(pi.provider.last.results.at(-1), /opening words of report 1,/);
	assert.deepEqual(pi.provider.summaryRequests, []);
	assert.equal(pi.stderr, "");
	const doctor = home.run(["doctor"], { env: { PATH: `${dirname(PI)}:${home.env.PATH}` } });
	assert.equal(doctor.status, 0, doctor.stdout);
});
