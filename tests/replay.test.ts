// `pifold replay`, `context`, `diff` and `simulate`, on one session that the real Pi wrote.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bash, Home, Pi, readReports } from "./support/index.ts";

const GO = `export default (pi) => pi.registerCommand("go", {
	handler: async (id, ctx) => void (await ctx.navigateTree(id, { summarize: true })),
});`;
const SETTINGS = {
	excludeTools: ["read"],
	cutAtTokens: 24_000,
	summaryTokens: 3000,
	keepTokens: 4000,
	protectTokens: 0,
	pruneAfterTurns: 1,
};

/** Has Pi leave a branch, and pifold cut and prune in each way: unasked, between runs, and for /compact. */
async function record(home) {
	const pi = await Pi.start(home, {
		window: 48_000,
		piSettings: { compaction: { keepRecentTokens: 1000 } },
		args: ["-e", home.write("go.js", GO)],
	});
	await pi.prompt("Say hello.", "Hello.");
	const [forkPoint] = (await pi.entries("message")).slice(-1);
	await pi.prompt("Try the first reports.", readReports(home, 1, 11));
	const [left] = (await pi.entries()).slice(-1);
	await pi.command(`/go ${forkPoint.id}`);
	await pi.prompt("Lies die Berichte. 请读完。", readReports(home, 12, 24));
	await pi.command("/fold cut keep:0");
	await pi.prompt("Count twice.", bash("seq 1000 1900"), bash("seq 2000 2900"), bash("true"));
	await pi.command("/fold prune");
	await pi.prompt("And the last.", readReports(home, 29, 36));
	await pi.request({ type: "compact", customInstructions: "the ledger keys" });
	await pi.prompt("Go on.");
	const [file, shownDiff] = [await pi.file(), await pi.command("/fold diff")];
	await pi.request({ type: "clone" });
	const fork = await pi.file();
	await pi.stop();
	return { file, fork, left: left.id, shownDiff, requests: pi.provider.requests };
}

test("a session that pifold compacted inside Pi", async (t) => {
	const home = new Home(t, { settings: SETTINGS });
	const { file, fork, left, shownDiff, requests } = await record(home);
	const text = readFileSync(file, "utf8");
	const findings = home.json("replay", file);
	const cuts = findings.filter((each) => each.kind === "cut" && each.onLastBranch);
	const verdicts = (all) => all.map(({ verdict }) => verdict);
	const diff = (...args) => home.json("diff", ...args)[0];

	/** A copy of the session, with the first `before` on `line` changed to `after`. */
	function altered(line, before, after) {
		const lines = text.split("\n");
		assert.ok(lines[line - 1].includes(before));
		return home.write("altered.jsonl", lines.with(line - 1, lines[line - 1].replace(before, after)).join("\n"));
	}

	await t.test("replays as identical, on every branch", () => {
		assert.deepEqual(new Set(findings.map(({ kind }) => kind)), new Set(["cut", "prune", "branchSummary"]));
		assert.deepEqual(new Set(findings.map(({ onLastBranch }) => onLastBranch)), new Set([true, false]));
		assert.ok(["request", "manual", "turn"].every((moment) => cuts.some(({ record }) => record.trigger === moment)));
		assert.deepEqual(new Set(verdicts(findings)), new Set(["identical"]));
		assert.match(home.pifold("replay", file, "--explain"), /[\d,]+ → [\d,]+ tokens, against a threshold of [\d,]+/);
	});

	await t.test("replays the same on another path, with another locale, time zone and settings", (t) => {
		const env = { LC_ALL: "tr_TR.UTF-8", LANG: "tr_TR.UTF-8", TZ: "Asia/Kathmandu" };
		const elsewhere = new Home(t, { env, settings: { summaryTokens: 500 } });
		assert.deepEqual(
			verdicts(elsewhere.json("replay", elsewhere.write("başka yer/a.jsonl", text))),
			verdicts(findings),
		);
	});

	await t.test("in a fork, lacks only the source of its branch summary", () => {
		const kept = findings.filter(({ onLastBranch }) => onLastBranch);
		const expected = kept.map(({ kind }) => (kind === "branchSummary" ? "missingSource" : "identical"));
		assert.deepEqual(verdicts(home.json("replay", fork)), expected);
		assert.equal(home.run(["replay", fork]).status, 0);
	});

	await t.test("with one character of a message changed, differs from the next decision on", () => {
		const line = text.split("\n").findIndex((each) => each.includes('"Count twice."')) + 1;
		const { status, stdout } = home.run(["replay", altered(line, "twice", "twine")]);
		const next = findings.find((each) => each.line > line);
		assert.equal(status, 1);
		assert.match(stdout, new RegExp(`first that is affected is on line ${next.line}, .*history before it was altered`));
	});

	await t.test("with one character of a summary changed, differs at that cut", () => {
		const { line, cut } = cuts.at(-1);
		const { status, stdout } = home.run(["replay", altered(line, "[Goal]", "[Goat]")]);
		assert.equal(status, 1);
		assert.match(stdout, new RegExp(`first that is affected is on line ${line}, cut ${cut} .*its summary was altered`));
	});

	await t.test("replays from a read-only copy of the log, which it leaves alone", (t) => {
		home.pifold("index", file, fork);
		home.pifold("stop");
		const other = new Home(t);
		cpSync(join(home.store, "log"), join(other.store, "log"), { recursive: true });
		execFileSync("chmod", ["-R", "a-w", other.store]);
		other.defer(() => execFileSync("chmod", ["-R", "u+w", other.store]));
		assert.match(other.pifold("replay", "--all"), /^2 sessions, \d+ decisions: \d+ identical, 1 missing the source$/m);
		assert.deepEqual(readdirSync(other.store), ["log"]);
	});

	await t.test("has, at each reply, the context that the provider received", () => {
		const replies = home.json("show", file).filter(({ role }) => role === "assistant");
		// The first reply came before the branch that was left.
		const received = requests.slice(1 - replies.length);
		for (const [index, { number }] of replies.slice(1).entries()) {
			const context = home.json("context", file, "--at", number);
			const messages = received[index].messages.filter(({ role }) => !["system", "developer"].includes(role));
			assert.equal(context.length, messages.length, `at #${number}`);
			for (const [at, { role, text }] of context.entries()) {
				assert.ok(role === "tool" ? messages[at].text === text : messages[at].text.includes(text), `at #${number}`);
			}
		}
	});

	await t.test("shows the last two cuts' diff, whole on the command line and in brief in Pi", () => {
		const { status, stdout } = home.run(["diff", file]);
		assert.equal(status, 1);
		assert.match(stdout, new RegExp(`^--- cut ${cuts.length - 1} .*\n\\+\\+\\+ cut ${cuts.length} `));
		const headings = (diff) => diff.split("\n").filter((line) => /^(\[|--- |\+\+\+ )/.test(line));
		assert.deepEqual(headings(shownDiff), headings(stdout));
		assert.ok(shownDiff.endsWith(`pifold diff ${JSON.parse(text.split("\n")[0]).id}`));
		assert.ok(diff(file).onlyNew.files.length > 0);
	});

	await t.test("gives a unified diff with which patch turns one summary into the other", () => {
		const sides = [file, "--cut", 1, "--cut", 3];
		const { old, new: wanted } = diff(...sides);
		const summary = home.write("summary.txt", `${old.text}\n`);
		execFileSync("patch", [summary], { input: home.run(["diff", "--unified", ...sides]).stdout });
		assert.equal(readFileSync(summary, "utf8"), `${wanted.text}\n`);
	});

	await t.test("compares a cut with the fold, two settings, two branches and two forks", () => {
		for (const { cut } of cuts) assert.match(home.pifold("diff", file, "--fold", "--cut", cut), /identical/);
		const settings = diff(file, "--old-set", "summaryTokens=900", "--set", "summaryTokens=300");
		assert.ok(settings.new.text.length <= 1200 && settings.old.text.length > 1200 && settings.old.text.length <= 3600);
		const branches = diff(file, "--leaf", left, "--leaf", cuts.at(-1).id);
		assert.match(branches.old.text, /now: Try the first reports/);
		assert.ok(branches.onlyNew.files.includes("report-30.txt"));
		assert.match(home.pifold("diff", file, fork), /identical/);
	});

	await t.test("has a recorded bill within 10% of what the provider's requests come to", () => {
		const [{ recorded }] = home.json("simulate", file, "--leaf", left);
		const expected = bill(requests.slice(0, recorded.requests));
		assert.ok(recorded.cuts > 0 && Math.abs(recorded.billed / expected - 1) < 0.1, `${recorded.billed}, ${expected}`);
	});

	await t.test("is simulated as it went, where nobody stepped in", () => {
		const [{ recorded, simulated }] = home.json("simulate", file, "--leaf", left);
		assert.deepEqual([simulated.cuts, simulated.prunes], [recorded.cuts, recorded.prunes]);
		assert.ok(Math.abs(simulated.billed / recorded.billed - 1) < 0.02);
	});
});

/** What `requests` cost with a prefix cache: 0.1 for a read, and 1.25 for a write. */
function bill(requests) {
	const cost = ({ messages, tokens }, index) => {
		const before = requests[index - 1]?.messages ?? [];
		const fresh = messages.slice(messages.findIndex(({ text }, at) => text !== before[at]?.text));
		const written = index === 0 ? tokens : fresh.reduce((sum, { text }) => sum + text.length / 4, 0);
		return (tokens - written) * 0.1 + written * 1.25;
	};
	return requests.map(cost).reduce((sum, each) => sum + each);
}

test("a summary of Pi's own is not judged, and can be compared with the fold", (t) => {
	const home = new Home(t);
	const text = readFileSync(home.generate({ linear: true })[0], "utf8");
	const { id } = JSON.parse(text.trimEnd().split("\n").at(-1));
	const summary = "## Goal\nMend legacyImporter in importer.py";
	const cut = { type: "compaction", id: "cut", parentId: id, firstKeptEntryId: id, summary };
	const file = home.write("cut.jsonl", `${text}${JSON.stringify(cut)}\n`);

	assert.match(home.pifold("replay", file), /cut 1 after #\d+ +not pifold's/);
	const [{ old, sections, onlyOld, onlyNew }] = home.json("diff", file, "--fold");
	assert.equal(old.text, summary);
	assert.equal(sections.filter(({ name }) => name === "Goal").length, 1);
	assert.deepEqual(onlyOld, { files: ["importer.py"], names: ["legacyImporter"] });
	assert.ok(onlyNew.files.length > 0);
});

test("a folder is simulated whole, and what is no session in it is passed over", (t) => {
	const home = new Home(t);
	home.generate({ files: 2, entries: 200 });
	home.write(join(home.sessions, "notes.jsonl"), '{"note":1}\n');
	const [usual, early] = [[], ["--set", "cutAtTokens=12000"]].map((args) =>
		home.json("simulate", home.sessions, ...args),
	);
	assert.equal(usual.length, 2);
	assert.equal(early[0].cutAtTokens, 12_000);
	assert.equal(early[0].decisions.filter(({ kind }) => kind === "cut").length, early[0].simulated.cuts);
	for (const [index, { recorded, simulated }] of early.entries()) {
		assert.ok(recorded.cuts === 0 && simulated.cuts > usual[index].simulated.cuts);
	}
	assert.match(home.pifold("simulate", home.sessions), /2 sessions.*an estimate.*cannot see the extra turns/s);
	assert.deepEqual(readdirSync(home.agent).sort(), ["pifold.json", "sessions"]);
});

test("one file that cannot be read fails the run, and does not stop it", (t) => {
	const home = new Home(t);
	const { status, stdout, stderr } = home.run([
		"simulate",
		"--json",
		home.write("bad.jsonl", "{}"),
		home.generate()[0],
	]);
	assert.equal(status, 2);
	assert.match(stderr, /bad\.jsonl: not a Pi session/);
	assert.ok(JSON.parse(stdout).recorded.requests > 0);
});

test("what cannot be done is refused, with the cause", (t) => {
	const home = new Home(t);
	const [file] = home.generate();
	for (const [args, cause] of [
		[["diff", file], /has no cut/],
		[["diff", file, "--cut", 4], /there is no cut 4: the branch has 0 cuts/],
		[["diff", file, file, "--fold"], /--fold takes one cut/],
		[["diff", file, "--cut", 1, "--cut", 2, "--cut", 3], /two sides/],
		[["simulate", file, "--set", "cutAtToken=9000"], /did you mean "cutAtTokens"/],
		[["simulate", file, "--set", "cutAt=60"], /a share of the room/],
		[["simulate", file, "--set", "prune"], /KEY=VALUE/],
		[["simulate", home.project], /no Pi session/],
		[["replay", "--all"], /no session is stored/],
		[["report", file, "-o", file], /is a Pi session/],
	]) {
		const { status, stderr } = home.run(args);
		assert.equal(status, 2, args.join(" "));
		assert.match(stderr, cause);
	}
});
