// An upgrade from the last release, in the middle of work. tools/check-install builds both programs, and runs this.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Home, isRunning, PIFOLD, Pi, ROOT, readReports, recall, until } from "../support/index.ts";

const RELEASED = process.env.PIFOLD_TEST_RELEASED ?? assert.fail("run tools/check-install");
const TO_RELOAD = "pifold: it has been upgraded; run /reload, so that cuts suit this model";

/** Puts `program` in place as cargo does, and does nothing else. */
function install(home, program) {
	home.program = join(home.path, "pifold");
	copyFileSync(program, `${home.program}.new`);
	renameSync(`${home.program}.new`, home.program);
}

/** Has `pi` read so much that it must be cut, and then recall report `earlier`, from before the upgrade. */
async function assertGoesOn(home, pi, { from, goal, earlier, warnings }) {
	const cuts = (await pi.entries("compaction")).length;
	await pi.prompt("Read on.", readReports(home, from, from + 15));
	assert.ok((await pi.entries("compaction")).length > cuts);
	assert.match(pi.provider.last.summary, goal);

	await pi.prompt("Look back.", recall({ query: `ledger_key_${earlier}x` }));
	assert.match(pi.provider.last.results.at(-1), RegExp(`opening words of report ${earlier},`));
	assert.match(await pi.command("/fold status"), /^Context +\d/);
	assertUntroubled(pi, warnings);
}

/** Nothing was sent but the system prompt, a summary and the new prompt. */
function assertAllIsCut(request) {
	assert.match(request.summary, /^\[Goal\]/);
	assert.deepEqual(
		request.messages.map(({ role }) => role),
		["system", "user", "user"],
	);
}

function assertUntroubled(pi, warnings) {
	assert.deepEqual(
		pi.events.filter(({ notifyType }) => ["warning", "error"].includes(notifyType)).map(({ message }) => message),
		warnings,
	);
	assert.deepEqual(pi.provider.summaryRequests, []);
	assert.equal(pi.stderr, "");
}

test("sessions that are half done go on through an upgrade, with no step by the person", async (t) => {
	const home = new Home(t, { settings: { excludeTools: ["read"] } });
	install(home, RELEASED);
	const provider = await Pi.prepare(home, { window: 48_000 });
	const resume = (file) => Pi.start(home, { provider, args: ["--session", file] });

	// One session is closed, with a cut that was asked for and not yet written.
	const closed = await Pi.start(home, { provider });
	await closed.prompt("Audit the ledgers.", readReports(home, 1, 18));
	await closed.command("/fold cut keep:0");
	const closedFile = await closed.file();
	await closed.stop();

	// The other stays open, and the upgrade comes between two of its turns.
	const open = await Pi.start(home, { provider });
	await open.prompt("Compare the readings.", readReports(home, 101, 118));
	const openFile = await open.file();
	home.pifold("index");
	const oldDaemon = home.daemon().pid;
	const upgraded = Promise.withResolvers();
	const [next, ...rest] = readReports(home, 119, 122);
	async function upgrade() {
		install(home, PIFOLD);
		upgraded.resolve(await resume(closedFile));
		await until("the old daemon has ended", () => !isRunning(oldDaemon));
		return next;
	}
	await open.prompt("And these.", upgrade, rest);
	const resumed = await upgraded.promise;

	await t.test("the Pi that was open goes on, with the old extension and the new daemon", async () => {
		await assertGoesOn(home, open, { from: 131, goal: /Compare the readings\./, earlier: 101, warnings: [TO_RELOAD] });
		await open.prompt("/fold cut keep:0 Go on.");
		assertAllIsCut(provider.last);
		assertUntroubled(open, [TO_RELOAD]);
	});

	await t.test("the closed session gets the cut that it asked for, and goes on", async () => {
		await resumed.prompt("Where were we?");
		assertAllIsCut(provider.last);
		// Without `pifold setup`, the first Pi loads the old extension, which runs the program that then replaces it.
		await assertGoesOn(home, resumed, { from: 21, goal: /Audit the ledgers\./, earlier: 1, warnings: [TO_RELOAD] });
	});

	await t.test("the next Pi has the new extension, and goes on too", async () => {
		await open.stop();
		const extension = (folder) => readFileSync(join(folder, "register.ts"), "utf8");
		assert.equal(extension(join(home.agent, "extensions/pifold")), extension(join(ROOT, "crates/extension/src")));
		const reopened = await resume(openFile);
		await assertGoesOn(home, reopened, { from: 151, goal: /Compare the readings\./, earlier: 102, warnings: [] });
	});

	await t.test("the old store is whole and searched, and no decision replays differently", () => {
		home.pifold("index");
		home.pifold("verify");
		assert.match(home.pifold("search", "ledger_key_2x"), /opening words of report 2,/);
		for (const file of [openFile, closedFile]) home.pifold("replay", file);
	});
});
