// `pifold simulate`: what is lost beside what is saved, and other models, on sessions that the real Pi wrote.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { bash, CLAUDE, call, Home, OLDER_CLAUDE, Pi, read, readReports } from "./support/index.ts";

const OPUS = ["--model", CLAUDE, "--prices", "4,0.2,5", "--window", "1000000"];

function losses({ namesUnseen, namesUsed, rereads, quotingEdits }: Record<string, number>): number[] {
	return [namesUnseen, namesUsed, rereads, quotingEdits];
}

test("what Pi's own summary lost is counted, for a session and in total", async (t) => {
	const home = new Home(t);
	const oldText = "const retryLimit = 3;";
	home.write("limits.ts", `${oldText}\nconst waitMillis = 200;\n`);
	const pi = await Pi.start(home, { setup: false, piSettings: { compaction: { keepRecentTokens: 1000 } } });
	await pi.prompt("Read the code.", read("limits.ts"));
	await pi.prompt("And the reports.", readReports(home, 1, 2));
	await pi.prompt("Say when you are ready.");
	await pi.request({ type: "compact" });
	const edit = call("edit", { path: "limits.ts", edits: [{ oldText, newText: "const retryLimit = 5;" }] });
	await pi.prompt("Try more often.", edit, bash("echo retryLimit"));
	const file = await pi.file();

	// Pi's summary lists the files that were read, so of limits.ts, retryLimit and retryLimit again, one is unseen.
	const [{ recorded, simulated, piAlone }] = home.json("simulate", file);
	assert.deepEqual([losses(recorded), losses(simulated), piAlone], [[1, 3, 1, 1], [0, 3, 0, 1], null]);
	const text = home.pifold("simulate", file);
	assert.match(text, /names unseen +33\.3% +0% +0 of 3\nrereads +100\.0% +0% +0 of 1\n/);
	assert.match(text, /Names unseen: .*look it up.*Rereads: .*read the file again/s);

	cpSync(file, join(home.sessions, "copy.jsonl"));
	assert.match(home.pifold("simulate", home.sessions), /bill +names unseen +rereads.*% +0% +0% +\S+copy\.jsonl/s);
	const [total, ...rest] = home.json("simulate", home.sessions, "--total");
	assert.deepEqual([total.sessions, losses(total.recorded), rest], [2, [2, 6, 2, 2], []]);
	assert.equal(total.simulated.billed, 2 * simulated.billed);
});

test("a session of one model is simulated as Pi runs it on another, alone and with pifold", async (t) => {
	const work = async (model: string, setup: boolean): Promise<{ home: Home; dollars: number; cuts: number }> => {
		const home = new Home(t, { settings: { cutAtTokens: 20_000 } });
		const pi = await Pi.start(home, { model, window: 1_000_000, setup });
		await pi.prompt("Read all the reports.", readReports(home, 1, 18, 2000));
		const costs = (await pi.entries("message")).flatMap(({ message }) => message.usage?.cost ?? []);
		const dollars = costs.reduce((sum, cost) => sum + cost.input + cost.cacheRead + cost.cacheWrite, 0);
		return { home, dollars, cuts: (await pi.entries("compaction")).length };
	};
	const [older, alone, folded] = [await work(OLDER_CLAUDE, true), await work(CLAUDE, false), await work(CLAUDE, true)];

	const [result] = older.home.json("simulate", ...OPUS);
	assert.ok(Math.abs(result.piAloneDollars / alone.dollars - 1) < 0.05, `${result.piAloneDollars}, ${alone.dollars}`);
	assert.ok(
		Math.abs(result.simulatedDollars / folded.dollars - 1) < 0.05,
		`${result.simulatedDollars}, ${folded.dollars}`,
	);
	assert.deepEqual([result.piAlone.cuts, result.simulated.cuts, result.simulated.prunes], [0, folded.cuts, 0]);
	assert.match(older.home.pifold("simulate", ...OPUS), /Pi alone +pifold\n.*in dollars/s);
});

function generated(t: TestContext): [Home, string] {
	const home = new Home(t);
	return [home, home.generate({ entries: 200, linear: true })[0]];
}

test("where Pi alone would cut, what it loses is not made up", (t) => {
	const [home, file] = generated(t);
	const args = [file, "--pi-alone", "--window", "48000"];
	const [{ piAlone, simulated }] = home.json("simulate", ...args);
	assert.ok(piAlone.cuts > 0 && piAlone.largestRequest <= 48_000 && simulated.namesUsed > 0);
	assert.equal(piAlone.namesUnseen, undefined);
	assert.match(home.pifold("simulate", ...args), /names unseen +unknown.*what it loses is unknown/s);
});

test("--text-only bills the same text the same, whatever its provider counted", (t) => {
	const [home, file] = generated(t);
	const text = readFileSync(file, "utf8");
	const counted = home.write("counted.jsonl", text.replace(/"input":\d+/g, '"input":50000'));
	const billed = (...args: string[]): number => home.json("simulate", ...OPUS, ...args)[0].piAlone.billed;
	assert.notEqual(billed(counted), billed(file));
	assert.equal(billed(counted, "--text-only"), billed(file, "--text-only"));
});

test("a model needs its window and three sound prices", (t) => {
	const [home, file] = generated(t);
	const priced = (prices: string): string[] => ["--model", "m", "--window", "200k", `--prices=${prices}`];
	const cases: [string[], RegExp][] = [
		[["--model", "m"], /--prices.*--window|--window.*--prices/s],
		[["--prices", "4,0.2,5"], /--model/],
		[["--text-only"], /--model/],
		[priced("4,0.2"), /three prices/],
		[priced("4,cheap,5"), /three prices/],
		[priced("0,0,0"), /first price/],
		[priced("NaN,1,1"), /first price/],
		[priced("4,5,0.2"), /second price/],
		[priced("4,0.2,-1"), /third price/],
	];
	for (const [args, cause] of cases) {
		const { status, stderr } = home.run(["simulate", file, ...args]);
		assert.equal(status, 2, args.join(" "));
		assert.match(stderr, cause);
	}
});
