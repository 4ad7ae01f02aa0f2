// The size and the cost of requests, as the providers count them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
	assertReplays,
	CLAUDE,
	CLAUDE_BY_GATEWAY,
	Diary,
	GPT,
	Home,
	OLDER_CLAUDE,
	OLDER_GPT,
	Pi,
	readReports,
	testOn,
	until,
} from "./support/index.ts";

function assertNear(actual, expected, share) {
	assert.ok(Math.abs(actual - expected) <= expected * share, `${actual} is not near ${expected}`);
}

/** The context's size and its limit, as the footer has them. */
function footerSizes(pi) {
	return /^pifold ([\d.]+)k\/([\d.]+)k/
		.exec(pi.footer)
		.slice(1)
		.map((thousands) => thousands * 1000);
}

const recordOf = (cut) => cut.details.pifold;

/** Stops `pi`, and opens its session again as if `hours` had passed. */
async function resumeLater(home, pi, hours) {
	const file = await pi.file();
	await pi.stop();
	const earlier = (_, time) => `"timestamp":"${new Date(Date.parse(time) - hours * 3_600_000).toISOString()}"`;
	writeFileSync(file, readFileSync(file, "utf8").replace(/"timestamp":"([^"]+)"/g, earlier));
	return Pi.start(home, { provider: pi.provider, args: ["--session", file] });
}

testOn([OLDER_CLAUDE, OLDER_GPT], "a prune rewrites as much of the cache as was foreseen", async (t, model) => {
	const home = new Home(t, { settings: { prune: false, excludeTools: ["bash"] } });
	const pi = await Pi.start(home, { model });
	await pi.prompt("Count.", { calls: [{ name: "bash", args: { command: "seq -f 'line %g of the count' 1500" } }] });
	await pi.prompt("Read all the reports.", readReports(home, 1, 10, 2000));
	await pi.command("/fold prune");
	await pi.prompt("Go on.");

	const { why } = (await pi.entries("custom")).find(({ data }) => data.edits).data.edits;
	const { tokens, cached } = pi.provider.last;
	assertNear(why.rewritten, tokens - cached, 0.05);
	// Anthropic looks back 20 blocks, and so loses the count as well.
	assert.equal(cached > 7000, model === OLDER_GPT);
});

testOn([CLAUDE, GPT, OLDER_CLAUDE], "simulate bills a session as its provider did", async (t, model) => {
	const home = new Home(t, { settings: { cutAtTokens: 20_000 } });
	const pi = await Pi.start(home, { model });
	await pi.prompt("Read the reports.", readReports(home, 1, 9, 2000));
	await pi.prompt("And these.", readReports(home, 10, 18, 2000));

	const read = model === OLDER_CLAUDE ? 0.1 : 0.05;
	const billed = pi.provider.requests.reduce(
		(sum, { tokens, cached }) => sum + cached * read + (tokens - cached) * 1.25,
		0,
	);
	const [{ recorded, simulated }] = home.json("simulate", await pi.file());
	assert.ok(recorded.cuts > 1);
	assertNear(recorded.billed, billed, 0.02);
	assertNear(simulated.billed, billed, 0.02);
});

test("the limit follows the model's prices and the cache's retention, at once and in the footer", async (t) => {
	const limitOf = async (env, ...switches) => {
		const home = new Home(t);
		const pi = await Pi.start(home, { model: CLAUDE, window: 1_000_000, env });
		await pi.prompt("Hello.");
		const limits = [footerSizes(pi)[1]];
		for (const modelId of switches) {
			const shown = pi.footer;
			await pi.request({ type: "set_model", provider: "anthropic", modelId });
			await until("the footer follows", () => pi.footer !== shown);
			limits.push(footerSizes(pi)[1]);
		}
		return limits;
	};
	const [opus, older, fable] = await limitOf({}, "claude-opus-4-6", "claude-fable-5-1");
	const [opusForLong] = await limitOf({ PI_CACHE_RETENTION: "long" });

	assert.ok(older < opus && opus < fable && opus < opusForLong, `${[older, opus, fable, opusForLong]}`);
	assert.ok(opus > 60_000 && opus < 90_000);
});

test("an old session is cut before its first request, and the chat says from what size", async (t) => {
	const home = new Home(t, { settings: { cutAtTokens: 200_000 } });
	const pi = await Pi.start(home, { model: CLAUDE, window: 1_000_000 });
	await pi.prompt("Read all the reports.", readReports(home, 1, 8, 8000));
	const before = pi.provider.last.tokens;
	home.configure({});

	const resumed = await resumeLater(home, pi, 20);
	await resumed.prompt("Go on.");
	const [cut] = await resumed.entries("compaction");
	const [, from, to] = /^Cut: ([\d.]+)k → ([\d.]+)k tokens \(the provider's cache was cold/.exec(resumed.notices[0]);
	assert.equal(resumed.notices.length, 1);
	assertNear(from * 1000, before, 0.03);
	assertNear(cut.tokensBefore, before, 0.05);
	assertNear(to * 1000, pi.provider.last.tokens, 0.05);
	assert.deepEqual(
		home.json("replay", await resumed.file()).map(({ verdict }) => verdict),
		["identical"],
	);
});

test("the edit that corrects such a cut's label keeps no entry from another session", async (t) => {
	const home = new Home(t, { settings: { cutAtTokens: 200_000 } });
	const pi = await Pi.start(home, { model: CLAUDE, window: 1_000_000 });
	await pi.prompt("Read all the reports.", readReports(home, 1, 8, 8000));
	home.configure({});
	const resumed = await resumeLater(home, pi, 20);
	await resumed.prompt("Go on.");
	const [{ replacement }] = await resumed.entries("context_edit");
	home.pifold("index");

	const { ref, text } = home
		.json("show", await resumed.file())
		.find(({ text }) => text === replacement.content[0].text);
	assert.ok((await new Diary(home).prompt("hello").recall({ entry: ref })).text?.endsWith(text));
});

for (const order of ["before", "after"]) {
	test(`an extension that redacts requests, and loads ${order} pifold, sees an old session's summary`, async (t) => {
		const home = new Home(t, { settings: { cutAtTokens: 200_000 } });
		const redactor = `export default (pi) => pi.on("context", ({ messages }) => ({
			messages: JSON.parse(JSON.stringify(messages).replaceAll("quince", "fruit")),
		}));`;
		home.write(join(home.agent, `extensions/${order === "before" ? "a" : "z"}/index.js`), redactor);
		const pi = await Pi.start(home, { model: CLAUDE_BY_GATEWAY, window: 1_000_000 });
		await pi.prompt("Read the quince reports.", readReports(home, 1, 8, 8000));
		home.configure({ cutAtTokens: 40_000 });

		const resumed = await resumeLater(home, pi, 20);
		await resumed.prompt("Go on.", readReports(home, 9, 9, 100));
		assert.equal(Boolean(pi.provider.requests.at(-2).summary), order === "after");
		assert.match(pi.provider.last.summary, /Read the fruit reports/);
		assert.ok(pi.provider.requests.every(({ text }) => !text.includes("quince")));
	});
}

test("a model that an extension registers with a price missing is cut as any other", async (t) => {
	const home = new Home(t);
	const provider = await Pi.prepare(home);
	const cost = { input: 1, output: 1, cacheRead: null };
	const models = [{ id: "odd", name: "odd", input: ["text"], cost, contextWindow: 131_072, maxTokens: 4096 }];
	const entry = JSON.stringify({ baseUrl: provider.url, api: "openai-completions", apiKey: "none", models });
	provider.model = "own/odd";
	const args = ["-e", home.write("own.js", `export default (pi) => pi.registerProvider("own", ${entry});`)];
	const pi = await Pi.start(home, { provider, args });
	await pi.prompt("Read the reports.", readReports(home, 1, 3));
	assert.match(await pi.command("/fold cut"), /^Cut: /);
});

test("a switch of model takes the cut that a warm cache was not worth", async (t) => {
	const home = new Home(t);
	const pi = await Pi.start(home, { model: CLAUDE, window: 1_000_000 });
	await pi.prompt("Read all the reports.", readReports(home, 1, 7, 8000));
	await pi.prompt("Go on.");
	assert.equal(pi.provider.last.summary, undefined);

	await pi.request({ type: "set_model", provider: "anthropic", modelId: "claude-opus-4-6" });
	await pi.prompt("Go on.");
	assert.match(pi.provider.last.summary, /Read all the reports/);
	assert.equal(recordOf((await pi.entries("compaction"))[0]).why.rule, "the cache is cold");
});

test("after a visit to a small model, the full-size summary comes back", async (t) => {
	const home = new Home(t, { settings: { prune: false } });
	const pi = await Pi.start(home, { models: [{ id: "small", contextWindow: 12_000 }] });
	const finding = (site) =>
		`Site ${site} failed because pump_${site}_valve stuck at ${site * 7} bar, so we replaced it. `;
	for (let round = 0; round < 12; round++) {
		const findings = Array.from({ length: 60 }, (_, at) => finding(round * 100 + at)).join("");
		await pi.prompt(`Why did the sites of region ${round} fail?`, findings);
	}
	await pi.request({ type: "set_model", provider: "loopback", modelId: "small" });
	await pi.prompt("Go on.");
	const small = pi.provider.last.summary;
	await pi.request({ type: "set_model", provider: "loopback", modelId: "main" });
	await pi.prompt("Go on.");
	const full = pi.provider.last.summary;
	await pi.prompt("Go on.");

	assert.ok(full.length > 2 * small.length, `${full.length} against ${small.length}`);
	assert.equal(pi.provider.last.summary, full);
	assertReplays(home, await pi.file());
});

testOn([OLDER_CLAUDE, CLAUDE], "a section that is refreshed at each prompt counts as it is sent", async (t, model) => {
	const home = new Home(t);
	const refresher = `let round = 0;
	export default (pi) => pi.on("before_agent_start", ({ systemPromptOptions }) => {
		systemPromptOptions.sections.weather = ("Round " + round++ + " is dry. ").repeat(500);
	});`;
	const pi = await Pi.start(home, { model, args: ["-e", home.write("weather.js", refresher)] });
	for (let round = 0; round < 8; round++) await pi.prompt("Go on.");

	assertNear(footerSizes(pi)[0], pi.provider.last.tokens, 0.05);
	// Only the newer model is sent every version.
	assert.equal(pi.provider.last.tokens > 12_000, model === CLAUDE);
});

testOn([CLAUDE, OLDER_GPT], "hidden thinking counts, and takes nothing from the summary", async (t, model) => {
	const cutWith = async (hiddenTokens) => {
		const home = new Home(t, { settings: { prune: false, summaryTokens: 300, keepTokens: 3000 } });
		const pi = await Pi.start(home, { model });
		pi.provider.hiddenTokens = hiddenTokens;
		await pi.prompt("Read all the reports.", readReports(home, 1, 20, 300));
		const before = pi.provider.last.tokens;
		await pi.command("/fold cut");
		await pi.prompt("Go on.");
		const { why } = recordOf((await pi.entries("compaction"))[0]);
		assertNear(why.before, before + hiddenTokens, 0.03);
		assertNear(why.after, pi.provider.last.tokens, 0.08);
		return why.scalePermille;
	};
	assertNear(await cutWith(800), await cutWith(0), 0.05);
});
