// The real daemon, killed while it writes, and on a disk that is full.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, Pi, readReports, until } from "./support/index.ts";

const KILLS = 200;
const CLIENTS = 10;

test("after 200 kills under ten writing clients, every export equals its file", async (t) => {
	const home = new Home(t);
	const sources = home.generate({ folder: join(home.path, "sources"), files: CLIENTS, entries: 400 });
	const files = sources.map((_, number) => home.write(join(home.sessions, `${number}.jsonl`), ""));
	const acknowledged = files.map(() => 0);
	let [isKilling, answered] = [true, 0];
	const { socket } = home.daemon();

	// Each appends in bursts that may end within a line, and asks for its file to be stored.
	const clients = files.map(async (file, number) => {
		const bytes = readFileSync(sources[number]);
		for (let end = 0, round = 0; isKilling; round++) {
			const burst = bytes.subarray(end, end + 200 + ((round * 7919) % 1500));
			appendFileSync(file, burst);
			end += burst.length;
			const reply = await home.ask({ intake: { paths: [file], isDefault: false } }, socket).catch(() => undefined);
			if (reply?.ok?.sessions === 1) [acknowledged[number], answered] = [end, answered + 1];
			await sleep(40);
		}
	});
	const assertStored = (number, length) => {
		const stored = Buffer.from(home.run(["export", files[number]], { encoding: "buffer" }).stdout);
		assert.ok(stored.length >= length && stored.equals(readFileSync(files[number]).subarray(0, stored.length)));
	};
	const killed = new Set();
	try {
		while (killed.size < KILLS) {
			const { pid } = JSON.parse((await home.runAsync(["connect"])).stdout);
			const before = answered;
			if (killed.size % 5 === 0) await until("a client is answered", () => answered > before);
			await sleep((killed.size * 37) % 100);
			process.kill(pid, "SIGKILL");
			killed.add(pid);
			assertStored(killed.size % CLIENTS, acknowledged[killed.size % CLIENTS]);
		}
	} finally {
		isKilling = false;
		await Promise.all(clients);
	}

	home.pifold("index");
	for (const [number, file] of files.entries()) assertStored(number, readFileSync(file).length);
	home.pifold("verify", "--sources", "--derived");
	assert.deepEqual(new Set(home.json("sessions").map(({ generation }) => generation)), new Set([1]));
});

const FULL_DISK = "a full disk gives a clear error, Pi goes on, and all resumes when there is room";
const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

// A small file system can be mounted only in a namespace of the test's own, so it runs itself again in one.
test(FULL_DISK, { skip: !canMount && "needs Linux's user namespaces" }, async (t) => {
	if (!process.env.PIFOLD_TEST_IN_NAMESPACE) {
		const again = [process.execPath, `--test-name-pattern=${FULL_DISK}`, import.meta.filename];
		const env = { ...process.env, PIFOLD_TEST_IN_NAMESPACE: "1", NODE_TEST_CONTEXT: undefined };
		const { status, stdout } = spawnSync("unshare", ["-rm", ...again], { env, encoding: "utf8" });
		return assert.ok(status === 0 && /pass 1$/m.test(stdout), stdout);
	}
	const home = new Home(t, { settings: { prune: false } });
	mkdirSync(home.store);
	execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", home.store]);
	home.defer(() => home.pifold("stop") + execFileSync("umount", ["--lazy", home.store]));
	const [earlier] = home.generate({ entries: 20 });
	home.pifold("index");
	const filler = join(home.store, "filler");
	assert.throws(() => writeFileSync(filler, Buffer.alloc(16 << 20)), { code: "ENOSPC" });

	const [later] = home.generate({ folder: join(home.sessions, "later"), seed: 2 });
	for (const _daemon of ["the one that was running", "a new one"]) {
		const { status, stderr } = home.run(["index"]);
		assert.equal(status, 2);
		assert.match(stderr, /No space left on device.*Nothing stored is lost; make room/);
		assert.equal(home.pifold("export", earlier), readFileSync(earlier, "utf8"));
		home.pifold("stop");
	}
	const pi = await Pi.start(home, { window: 48_000 });
	await pi.prompt("Read all the reports.", readReports(home, 1, 14));
	assert.match(pi.provider.last.summary, /Read all the reports\./);
	assert.deepEqual([pi.provider.summaryRequests, pi.provider.refused], [[], []]);
	assert.match(pi.notices.join("\n"), /make room/);

	rmSync(filler);
	await pi.prompt("Go on.");
	const file = await pi.file();
	await until("the session is stored", () => home.run(["export", file]).stdout === readFileSync(file, "utf8"));
	home.pifold("index");
	assert.equal(home.pifold("export", later), readFileSync(later, "utf8"));
	assert.equal(home.json("search", "ledger_key_14x", "--limit", 1).length, 1);
	home.pifold("verify", "--sources", "--derived");
});
