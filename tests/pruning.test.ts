// Prunes, early cuts and the commands that steer them, through the real Pi.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import {
	assertReplays,
	EACH_PROTOCOL,
	EACH_THAT_IS_PRUNED,
	Home,
	Pi,
	readReports,
	recall,
	report,
	testOn,
} from "./support/index.ts";

const isRecap = (text) => text.startsWith("[pruned");

testOn(
	EACH_THAT_IS_PRUNED,
	"old results are pruned in a batch, stay pruned after a restart, and are read back",
	async (t, model) => {
		// With a limit of the person's own, a prune need only repay the cache in time.
		const home = new Home(t, { settings: { cutAtTokens: 56_000, paybackTurns: 40 } });
		const pi = await Pi.start(home, { model });
		await pi.prompt("Read all the reports.", readReports(home, 1, 13));

		const batches = (await pi.entries("custom")).filter(({ data }) => data.edits);
		assert.ok(batches.length > 0 && (await pi.entries("context_edit")).length >= 3 * batches.length);
		assert.deepEqual(
			pi.provider.last.results.slice(-5),
			[9, 10, 11, 12, 13].map((number) => report(number)),
		);
		assert.match(await pi.command("/fold status"), /Saved +[\d.]+k tokens a request, by 0 cuts and \d+ pruned results/);
		const file = await pi.file();
		await pi.stop();

		const resumed = await Pi.start(home, { provider: pi.provider, args: ["--session", file] });
		await resumed.prompt("What did the first one say?", ({ results: [recap] }) => {
			assert.match(recap, /report-1\.txt.*Do not rerun.*ledger_key_1x/s);
			return recall({ entry: /fold_recall (#\d+)/.exec(recap)[1] });
		});
		assert.ok(pi.provider.last.results.at(-1).includes(report(1).slice(0, 5000)));
		assertReplays(home, file);
	},
);

test("nothing is pruned when fold_recall is not an active tool", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home, { args: ["--tools", "read"] });
	await pi.prompt("Read all the reports.", readReports(home, 1, 13));
	assert.equal(pi.provider.last.results.filter((text) => text.startsWith("opening words")).length, 13);
});

test("the model's own cache prices decide whether a prune pays", async (t) => {
	const home = new Home(t);
	const cost = { input: 1, output: 1, cacheRead: 0.01, cacheWrite: 2 };
	const pi = await Pi.start(home, { models: [{ id: "main", cost }] });
	await pi.prompt("Read all the reports.", readReports(home, 1, 13));
	assert.deepEqual(await pi.entries("context_edit"), []);
});

testOn(
	EACH_PROTOCOL,
	"/fold prune shows in the next request, is written when its turn ends, and /fold reset undoes it",
	async (t, model) => {
		const home = new Home(t, { settings: { prune: false } });
		const pi = await Pi.start(home, { model });
		await pi.prompt("Read all the reports.", readReports(home, 1, 8));
		assert.match(await pi.command("/fold prune"), /^Pruned 4 results: /);
		assert.deepEqual(await pi.entries("context_edit"), []);

		await pi.prompt("Go on.");
		const shown = pi.provider.last.results;
		assert.equal(shown.filter(isRecap).length, 4);
		assert.equal((await pi.entries("context_edit")).length, 4);
		await pi.prompt("Go on.");
		assert.deepEqual(pi.provider.last.results, shown);

		assert.match(await pi.command("/fold reset"), /^Wrote 4 results back: /);
		for (const _ of ["shown", "written"]) {
			await pi.prompt("Go on.");
			assert.deepEqual(pi.provider.last.results[0], report(1));
		}
		assert.equal(await pi.command("/fold reset"), "No pruned result can be written back.");
		assertReplays(home, await pi.file());
	},
);

testOn(
	EACH_PROTOCOL,
	"a command outlasts Esc and a failed turn, and the next good turn writes it",
	async (t, model) => {
		const home = new Home(t, { settings: { prune: false } });
		const pi = await Pi.start(home, { model });
		await pi.prompt("Read all the reports.", readReports(home, 1, 8));
		await pi.command("/fold prune");
		await pi.prompt("Go on.", () => pi.request({ type: "abort" }).then(() => "Too late."));
		await pi.prompt("Go on.", { status: 400, error: "a bad request" });
		assert.deepEqual(await pi.entries("context_edit"), []);

		await pi.prompt("Go on.");
		assert.ok(pi.provider.requests.slice(-3).every(({ results }) => isRecap(results[0])));
		assert.equal((await pi.entries("context_edit")).length, 4);
		assertReplays(home, await pi.file());
	},
);

test("/fold off, on, threshold and tools steer the branch", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home);
	await pi.command("/fold off");
	await pi.prompt("Read all the reports.", readReports(home, 1, 12));
	assert.equal(pi.footer, "pifold off");
	assert.ok(!pi.provider.last.results.some(isRecap));

	const picks = ["[ ] read", "Done"];
	pi.onDialog = () => picks.shift();
	assert.equal(await pi.command("/fold tools"), "Never pruned: read.");
	await pi.command("/fold on");
	await pi.prompt("Go on.");
	assert.deepEqual(await pi.entries("context_edit"), []);

	assert.match(await pi.command("/fold threshold soon"), /say 10% to 100%/);
	assert.match(await pi.command("/fold threshold 8,5k"), /such as 80k or 8\.5k/);
	assert.equal(await pi.command("/fold threshold 50%"), "This branch is cut at 57k tokens.");
	assert.match(await pi.command("/fold threshold 900k"), /110k tokens, since the model's window/);
	assert.match(await pi.command("/fold threshold 2000"), /nearly every turn/);
	assert.equal(await pi.command("/fold threshold default"), "This branch is cut at 66k tokens.");
	assert.match(await pi.command("/fold cut kep:2"), /say \/fold cut keep:2/);
	assert.equal(await pi.command("/fold cut keep 9"), "There is nothing to cut before the last 9 prompts.");
	assert.equal(await pi.command("/fold threshold 30k"), "This branch is cut at 30k tokens.");
	await pi.prompt("Go on.");
	assert.equal((await pi.entries("compaction")).length, 1);
	assertReplays(home, await pi.file());
});

test("a command says so when the context had to be cut besides", async (t) => {
	const home = new Home(t, { settings: { prune: false } });
	const pi = await Pi.start(home);
	await pi.prompt("Read all the reports.", readReports(home, 1, 10));
	const file = await pi.file();
	await pi.stop();

	const smaller = await Pi.start(home, { window: 16_384, args: ["--session", file] });
	assert.match(await smaller.command("/fold reset"), /^No pruned result.*\nCut: .+ → .* reached the threshold/);
});

testOn(EACH_PROTOCOL, "a command in mid-run takes effect when the turn ends", async (t, model) => {
	const home = new Home(t, { settings: { prune: false } });
	const pi = await Pi.start(home, { model });
	const [last] = readReports(home, 9, 9);
	await pi.prompt("Read all the reports.", readReports(home, 1, 8), () => pi.command("/fold prune").then(() => last));

	assert.match(pi.notices.join("\n"), /^\/fold prune takes effect when this turn ends\.\nPruned \d results: [^\n]+$/);
	assert.ok(isRecap(pi.provider.last.results[0]));
});

test("/fold incident writes the decisions and their reasons, and no text of the conversation", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home, { piSettings: { compaction: { keepRecentTokens: 1000 } } });
	await pi.prompt("Read the quince reports.", readReports(home, 1, 13));
	await pi.request({ type: "compact", customInstructions: "keep the quince" });
	const [, file] = /^Wrote (.*)/.exec(await pi.command("/fold incident"));
	const text = readFileSync(file, "utf8");
	rmSync(dirname(file), { recursive: true });

	const rules = JSON.parse(text).decisions.map(({ record }) => record.why.rule);
	assert.deepEqual([...new Set(rules)], ["the saving repays the cache", "asked for"]);
	assert.doesNotMatch(text, /quince|report-1|ledger_key|readings/);
});
