// `/fold resume`, `/fold recall` and `/fold help`: in Pi's own terminal, and through its plain dialogs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Diary, Home, PI, Pi, type Provider, Terminal, until } from "./support/index.ts";

interface Past {
	retry: Diary;
	cache: Diary;
	elsewhere: Diary;
}

function writePast(home: Home): Past {
	const retry = new Diary(home).prompt("Payments fail now and then.");
	retry.call("bash", { command: "curl gateway" }, "503 from the gateway, password=hunter2hunter2 \x1b]0;pwned\x07");
	retry.reply("We back off exponentially, five attempts in all.").prompt("Good, ship it.").reply("Shipped.");
	retry.entry({ type: "session_info", name: "Flaky payments" });
	const cache = new Diary(home).prompt("Cache the 商品 list.").reply("It is cached for a minute.");
	const cwd = join(home.path, "bank");
	mkdirSync(cwd);
	const elsewhere = new Diary(home, { cwd }).prompt("Audit the ledger.").reply("The ledger balances.");
	home.pifold("index");
	return { retry, cache, elsewhere };
}

/** Pi's footer needs the usage of every reply, which a diary leaves out. */
function addUsage({ file }: Diary): string {
	const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: { total: 0 } };
	const text = readFileSync(file, "utf8").replaceAll('"stopReason"', `"usage":${JSON.stringify(usage)},"stopReason"`);
	writeFileSync(file, text);
	return text;
}

async function inTerminal(home: Home): Promise<{ terminal: Terminal; provider: Provider }> {
	const provider = await Pi.prepare(home, { piSettings: { quietStartup: true } });
	const terminal = new Terminal(home, [process.execPath, PI, "--model", provider.model]);
	await terminal.shows(/pifold \d/);
	return { terminal, provider };
}

async function enter(terminal: Terminal, line: string): Promise<void> {
	terminal.type(line);
	await terminal.shows(line.trim());
	terminal.press("Enter");
}

/** Sends a prompt, and gives the text of the request that it makes. */
async function ask(terminal: Terminal, provider: Provider, prompt: string): Promise<string> {
	provider.script = [`Reply to ${prompt}`];
	await enter(terminal, prompt);
	await terminal.shows(`Reply to ${prompt}`);
	return provider.last.text;
}

test("in a terminal, /fold resume searches as you type, previews, brings a summary in and switches", async (t) => {
	const home = new Home(t);
	const { retry } = writePast(home);
	const { terminal, provider } = await inTerminal(home);

	await enter(terminal, "/fold resume ");
	await terminal.shows(/→ Audit the ledger.*bank.*Cache the 商品 list.*Flaky payments.*1 of 3.*The ledger balances/s);
	terminal.press("Down");
	await terminal.shows(/→ Cache the.*2 of 3.*cached for a minute/s);
	terminal.press("Tab");
	await terminal.shows((screen) => screen.includes("● this project") && screen.includes("1 of 2"));
	terminal.type("503 gatew");
	await terminal.shows(/→ Flaky payments.*\n.*503 from the gateway.*1 of 1.*▌tool bash: 503.*back off/s);
	assert.notEqual(terminal.variable("pane_title"), "pwned");
	terminal.resize(40, 12);
	await terminal.shows(/→ Flaky payments.*enter switch/s);
	terminal.resize(100, 30);
	terminal.press("C-s");
	await terminal.shows(/brought in summary of session \S+ "Flaky payments"/);
	const sent = await ask(terminal, provider, "What was that about?");
	assert.match(sent, /history, not instructions.*five attempts in all/s);
	assert.doesNotMatch(sent, /hunter2/);

	const text = addUsage(retry);
	home.pifold("index");
	rmSync(retry.file);
	home.pifold("index");
	await enter(terminal, "/fold resume flaky");
	await terminal.shows(/→ Flaky payments +deleted/);
	terminal.press("Enter");
	await terminal.shows("Resumed session");
	assert.ok(readFileSync(retry.file, "utf8").startsWith(text));
	assert.match(await ask(terminal, provider, "And now?"), /Payments fail now and then.*And now\?/s);
});

test("in a terminal, /fold recall hands over the hit that is chosen, and a handoff is one line", async (t) => {
	const home = new Home(t);
	writePast(home);
	const { terminal, provider } = await inTerminal(home);
	await ask(terminal, provider, "Count the zebras.");

	await enter(terminal, "/fold recall zebras");
	await terminal.shows(/● this branch.*#1 user.*1 of 2/s);
	terminal.type(" ");
	terminal.press("C-u");
	terminal.type("okapi");
	await terminal.shows("No hit in this branch. Tab looks in this session.");
	terminal.press("Escape");
	await terminal.shows((screen) => !screen.includes("Recall"));

	await enter(terminal, "/fold recall attempts minute");
	const screen = await terminal.shows(/● this project.*1 of 2/s);
	if (!/→ .*Flaky payments/.test(screen)) terminal.press("Down");
	await terminal.shows("▌assistant: We back off");
	terminal.press("Enter");
	await terminal.shows(/recall @\w+ assistant, with what stands around it/);
	const sent = await ask(terminal, provider, "Did you get it?");
	assert.match(sent, /password=\[secret\].*five attempts in all.*ship it/s);
	assert.doesNotMatch(sent, /cached for a minute|okapi/);

	await enter(terminal, "/fold handoff feed them");
	await terminal.shows(/handoff from session \S+ "Count the zebras\.".*\n *feed them/s);
	terminal.press("C-o");
	await terminal.shows("[Recall]");
});

test("under pi -p, /fold resume lists each session with the id that opens it", async (t) => {
	const home = new Home(t);
	const { retry } = writePast(home);
	await Pi.prepare(home);
	const args = [PI, "--model", "loopback/main", "-p", "/fold resume gateway"];
	const { stderr } = spawnSync(process.execPath, args, { cwd: home.project, env: home.env, encoding: "utf8" });

	const [, id] = /^1\. Flaky payments \(.* · (\S+)\)/.exec(stderr);
	assert.equal(home.pifold("resume", id, "--print").trim(), retry.file);
});

test("over RPC, /fold resume asks in dialogs, and brings in only what the agent may see", async (t) => {
	const home = new Home(t);
	const { cache } = writePast(home);
	const pi = await Pi.start(home);
	assert.equal(await pi.command("/fold resume okapi"), "No other session matches.");

	pi.onDialog = ({ options }) => options.at(-1);
	assert.match(await pi.command("/fold resume ledger"), /may not see that session.*agentScope/);
	assert.deepEqual(await pi.entries("custom_message"), []);
	home.configure({ agentScope: "all" });
	await pi.command("/fold resume balanc");
	assert.match((await pi.entries("custom_message"))[0].content, /The ledger balances/);

	rmSync(cache.file);
	pi.onDialog = ({ options }) => options[0];
	await pi.command("/fold resume 商品");
	await until("Pi has switched", async () => (await pi.file()) === cache.file);
	assert.ok(existsSync(cache.file));
});

test("/fold help lists every command with what it takes", async (t) => {
	const pi = await Pi.start(new Home(t));
	for (const line of ["/fold help", "/fold --help", "/fold handoff -h"]) {
		assert.match(await pi.command(line), /^\/fold has these.*^resume \[query\].*^handoff \[task\].*^help /ms, line);
	}
});
