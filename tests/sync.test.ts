// Several machines, each a home with a daemon of its own, through a folder and through a real S3 server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { Diary, Home, Pi, readReports, recall, until } from "./support/index.ts";
import { startS3 } from "./support/s3.ts";

const KEY = { PIFOLD_SYNC_KEY: "correct horse battery staple" };
const SECRET = "sk-live-Zk9fQ2mXv7L0aB3cD4eF";

/** Two homes, and a folder that is to be their remote. */
function machines(t, { settings = {}, env = {} } = {}) {
	const [laptop, desktop] = ["laptop", "desktop"].map(
		(machineName) => new Home(t, { settings: { machineName, ...settings }, env: { ...KEY, ...env } }),
	);
	return { laptop, desktop, remote: join(laptop.path, "remote") };
}

function sync(home, ...args) {
	return home.json("sync", ...args)[0];
}

/** Each file under `folder`, by its path in there. */
function contents(folder) {
	const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
	return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "latin1")]));
}

test("through S3 a new machine gets everything, also from a listing's second page", async (t) => {
	const s3 = await startS3(t);
	const { laptop, desktop } = machines(t, { env: s3.env });
	const remote = "s3://test/people/me";
	laptop.generate({ files: 3 });
	assert.match(laptop.pifold("sync", remote), /^Set up s3:\/\/test\/people\/me\.\nSent 3 sessions/);

	// These sort before all of pifold's own.
	for (let hundred = 0; hundred < 11; hundred++) {
		const put = (_, at) => fetch(`${s3.files}/people/me/a-${hundred}-${at}`, { method: "PUT", body: "x" });
		for (const response of await Promise.all(Array.from({ length: 100 }, put))) assert.ok(response.ok);
	}
	const { receivedSessions, skipped } = sync(desktop, `${remote}/`);
	assert.deepEqual([receivedSessions, skipped.length], [3, 1100]);
	desktop.pifold("export", "--all", "out");
	assert.deepEqual(contents(join(desktop.project, "out")), contents(laptop.sessions));

	const [{ session }] = desktop.json("sessions");
	desktop.pifold("forget", session, "--yes");
	assert.equal(sync(desktop).cleanedPacks, 1);
	assert.equal(sync(laptop).forgottenSessions, 1);
	for (const home of [laptop, desktop])
		assert.match(home.pifold("verify", "--sources", "--derived"), /^2 sessions.*sound/);

	const failure = (where, env) => desktop.run(["sync", where], { env }).stderr;
	assert.match(failure(remote, { AWS_SECRET_ACCESS_KEY: "mistyped" }), /does not accept the AWS keys/);
	assert.match(failure(remote, { PIFOLD_SYNC_KEY: "mistyped" }), /wrong key/);
});

test("a decision made on one machine is recalled on another, in a clone at another path, and resumed there", async (t) => {
	const { laptop, desktop, remote } = machines(t);
	const git = (cwd, ...args) => execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd });
	git(laptop.project, "init", "-q");
	git(laptop.project, "commit", "-q", "--allow-empty", "-m", "Start");
	git(desktop.project, "clone", "-q", laptop.project, "shop");
	desktop.project = join(desktop.project, "shop");

	const first = await Pi.start(laptop);
	await first.prompt("Which queue shall we use?", "We use pelican queues, since they keep the order.");
	const { sessionId } = await first.request({ type: "get_state" });
	await first.stop();
	sync(laptop, remote);
	sync(desktop, remote);

	const provider = await Pi.prepare(desktop);
	const other = await Pi.start(desktop, { provider });
	await other.prompt("What did we decide?", recall({ query: "pelican", scope: "project" }), "That.");
	assert.match(JSON.stringify(await other.entries("message")), /since they keep the order/);
	await other.stop();

	const file = desktop.pifold("resume", sessionId, "--print").trim();
	assert.equal(desktop.pifold("resume", sessionId, "--print").trim(), file);
	const resumed = await Pi.start(desktop, { provider, args: ["--session", file] });
	await resumed.prompt("Go on.", "The heron is next.");
	assert.match(JSON.stringify(await resumed.entries("message")), /keep the order.*heron/);
	assert.equal((await resumed.request({ type: "bash", command: "pwd" })).output.trim(), desktop.project);
	await resumed.stop();

	// Back on the laptop it is still one session, and goes on from where the desktop left it.
	sync(desktop);
	sync(laptop);
	assert.equal(laptop.json("search", '"which queue shall"').filter((hit) => hit.session === sessionId).length, 1);
	const [header, ...lines] = readFileSync(laptop.pifold("resume", sessionId, "--print").trim(), "utf8").split("\n");
	assert.deepEqual([JSON.parse(header).cwd, JSON.parse(header).id], [laptop.project, sessionId]);
	assert.match(lines.join("\n"), /heron/);
});

test("another machine's sessions are not deleted ones, and one that both have is one hit", async (t) => {
	const { laptop, desktop, remote } = machines(t, { settings: { keepDeleted: false, eraseAfterSecs: 0 } });
	const [only, both] = [new Diary(laptop).prompt("a zebra"), new Diary(laptop).prompt("an okapi")];
	desktop.write(join(desktop.sessions, "copied", basename(both.file)), readFileSync(both.file));
	const doomed = new Diary(desktop).prompt("a dodo");
	for (const home of [laptop, desktop, laptop]) sync(home, remote);

	// Once the desktop has erased a file of its own, it has looked at all the others.
	rmSync(doomed.file);
	await until("its own file is erased", () => desktop.json("search", "dodo").length === 0);
	const listed = desktop.json("sessions").map(({ session, machine, deleted }) => [session, machine, deleted]);
	assert.deepEqual(listed, [
		[both.id, undefined, false],
		[only.id, "laptop", false],
	]);
	assert.deepEqual(
		desktop.json("search", "zebra").map(({ machine }) => machine),
		["laptop"],
	);
	assert.equal(desktop.json("search", "okapi").length, 1);
	assert.equal(desktop.pifold("export", both.id), readFileSync(both.file, "utf8"));
	assert.equal(desktop.pifold("forget", "--deleted", "--yes"), "");
});

test("deleting a resumed copy does not hide the other machine's session from the agent", async (t) => {
	const { laptop, desktop, remote } = machines(t, { settings: { agentScope: "all" } });
	const [theirs, asking] = [new Diary(laptop).prompt("a zebra"), new Diary(desktop).prompt("hello")];
	for (const home of [laptop, desktop]) sync(home, remote);
	const copy = desktop.pifold("resume", theirs.id, "--print").trim();
	desktop.pifold("index");
	rmSync(copy);
	await until("the copy counts as deleted", () => desktop.json("sessions").some(({ deleted }) => deleted));
	assert.equal((await asking.hits({ query: "zebra", scope: "all" })).length, 1);
});

test("a scrub reaches the other machine's log and caches, and its decisions still replay", async (t) => {
	const { laptop, desktop, remote } = machines(t, { settings: { prune: false } });
	const pi = await Pi.start(laptop, { window: 48_000 });
	await pi.prompt(`Deploy with ${SECRET}.`, "Done.");
	sync(laptop, remote);
	sync(desktop, remote);
	// The desktop does not hear of this cut before it scrubs.
	await pi.prompt("Read the reports.", readReports(laptop, 1, 14));
	const { sessionId } = await pi.request({ type: "get_state" });
	await pi.stop();

	assert.match(desktop.run(["scrub", "--yes"], { input: SECRET }).stderr, /run `pifold sync`/);
	sync(desktop);
	assert.match(laptop.run(["sync"]).stderr, /pifold scrub --files/);
	sync(desktop);
	for (const home of [laptop, desktop]) {
		assert.match(home.pifold("export", sessionId), /Deploy with \[scrubbed\]/);
		assert.ok(!Object.values(contents(home.store)).join().includes(SECRET));
		assert.ok(home.json("replay", sessionId).some(({ scrubbed }) => scrubbed));
		home.pifold("verify", "--replay", "--derived");
	}
});

test("a scrub of a text that has not arrived yet says that it reaches nothing", (t) => {
	const { laptop, desktop, remote } = machines(t);
	new Diary(laptop).prompt(`Deploy with ${SECRET}.`);
	for (const home of [desktop, laptop]) sync(home, remote);
	assert.match(desktop.run(["scrub", "--yes"], { input: SECRET }).stderr, /nothing is scrubbed on other machines/);
});

test("with the setting the daemon syncs by itself, and a remote that is away is no problem", async (t) => {
	const { laptop, desktop } = machines(t, { env: { PIFOLD_SYNC_KEY: "" } });
	const drive = join(laptop.path, "drive");
	new Diary(laptop).prompt("a zebra");
	laptop.configure({ machineName: "laptop", sync: "~/drive/pifold" });
	const status = () => laptop.json("status")[0];
	await until("it asks for a key", () => /PIFOLD_SYNC_KEY/.test(status().problems.join()));
	assert.equal(laptop.json("doctor").find(({ check }) => check === "sync").state, "warning");

	const keyFile = laptop.write(join(laptop.agent, "pifold-sync.key"), `${KEY.PIFOLD_SYNC_KEY}\n`);
	chmodSync(keyFile, 0o600);
	laptop.pifold("stop");
	await until("it finds the drive missing", () => status().sync.offline);
	assert.deepEqual([status().problems, existsSync(drive)], [[], false]);
	mkdirSync(drive);
	await until("it has synced", () => status().sync.machines.length === 1);

	assert.equal(sync(desktop, join(drive, "pifold"), "--key-file", keyFile).receivedSessions, 1);
	assert.match(
		desktop.pifold("status"),
		/on request\n +desktop \(this one\): last exchange 20.*\n +laptop: last exchange 20/,
	);
	assert.match(desktop.json("doctor").find(({ check }) => check === "sync").message, /laptop: last exchange/);
});

test("a folder that was in use and is gone is set up anew only when it is named", (t) => {
	const { laptop, remote } = machines(t);
	new Diary(laptop).prompt("a zebra");
	sync(laptop, remote);
	rmSync(remote, { recursive: true });
	const { status, stderr } = laptop.run(["sync"]);
	assert.deepEqual([status, existsSync(remote)], [2, false]);
	assert.match(stderr, /Is its drive mounted/);
	assert.match(laptop.run(["sync", remote]).stderr, /has used that remote before/);
	assert.equal(sync(laptop).setUp, false);
});

test("export --all writes every generation, and replaces only what it continues", (t) => {
	const home = new Home(t);
	const diary = new Diary(home, { name: "a.jsonl" }).prompt("before");
	const text = () => readFileSync(diary.file, "latin1");
	const [out, first] = [join(home.project, "out/written"), text()];
	home.write("out/written/a.jsonl", "mine");
	home.pifold("index");
	home.write(diary.file, first.replace("before", "after"));
	home.pifold("index");
	home.pifold("export", "--all", "out");
	diary.prompt("more");
	home.pifold("index");
	assert.equal(home.pifold("export", "--all", "out"), "Wrote 1 session into out.\n");
	assert.deepEqual(contents(out), { "a.jsonl": "mine", "a.2.jsonl": text(), "a.jsonl.generation-1": first });
});

test("export --all has an earlier generation that only another machine's copy knows", (t) => {
	const { laptop, desktop, remote } = machines(t);
	const diary = new Diary(laptop, { name: "a.jsonl" }).prompt("before");
	const first = readFileSync(diary.file, "latin1");
	const second = first.replace("before", "after");
	laptop.pifold("index");
	laptop.write(diary.file, second);
	desktop.write(join(desktop.sessions, "written/a.jsonl"), second);
	for (const home of [laptop, desktop]) sync(home, remote);
	assert.equal(desktop.pifold("export", "--all", "out"), "Wrote 1 session into out.\n");
	assert.deepEqual(contents(join(desktop.project, "out/written")), {
		"a.jsonl": second,
		"a.jsonl.generation-1": first,
	});
});
