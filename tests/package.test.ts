// The packed release: its archive, and its npm packages from a registry on loopback.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { Home, PI, PIFOLD, Pi, ROOT, readReports } from "./support/index.ts";

const dist = mkdtempSync(join(tmpdir(), "pifold-dist-"));
const registry = createServer(answerAsRegistry);
const url = () => `http://127.0.0.1:${registry.address().port}`;
let archive = "";
let packages = [];

before(async () => {
	const packed = execFileSync(process.execPath, [join(ROOT, "tools/pack.ts"), dist, PIFOLD], { encoding: "utf8" });
	const [first, ...tarballs] = packed.trim().split("\n");
	const manifest = (file) => JSON.parse(execFileSync("tar", ["-xzOf", file, "package/package.json"]));
	[archive, packages] = [first, tarballs.map((file) => ({ file, manifest: manifest(file) }))];
	await once(registry.listen(0, "127.0.0.1"), "listening");
});

after(() => {
	registry.close();
	rmSync(dist, { recursive: true });
});

function answerAsRegistry(request, response) {
	for (const { file, manifest } of packages) {
		if (request.url === `/-/${basename(file)}`) return response.end(readFileSync(file));
		if (request.url !== `/${manifest.name}`) continue;
		const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url()}/-/${basename(file)}` } } };
		return response.end(JSON.stringify({ name: manifest.name, versions, "dist-tags": { latest: manifest.version } }));
	}
	response.writeHead(404).end("{}");
}

/** Runs a program that may call npm, which is to know no registry but the one on loopback. */
function withRegistry(home, program, ...args) {
	const own = Object.entries(home.env).filter(([name]) => !/^(npm_config_|PI_OFFLINE$|https?_proxy$)/i.test(name));
	const env = { ...Object.fromEntries(own), npm_config_registry: url(), npm_config_update_notifier: "false" };
	return promisify(execFile)(program, args, { cwd: home.project, env });
}

async function assertCuts(home, options) {
	const pi = await Pi.start(home, { window: 48_000, ...options });
	await pi.prompt("Read the reports.", readReports(home, 1, 8));
	await pi.prompt("/fold cut Go on.");

	assert.match(pi.provider.last.summary ?? pi.notices.join("\n"), /^\[Goal\]/);
	assert.deepEqual(pi.provider.summaryRequests, []);
	assert.equal(pi.stderr, "");
	return pi;
}

test("from the archive, through to a cut", async (t) => {
	const home = new Home(t);
	execFileSync("tar", ["-xzf", archive, "-C", home.path]);
	home.program = join(home.path, basename(archive, ".tar.gz"), "pifold");
	await assertCuts(home);
});

test("pi install brings the program, through to a cut; installed both ways, it loads once", async (t) => {
	const home = new Home(t);
	await withRegistry(home, process.execPath, PI, "install", "npm:pi-fold");
	await (await assertCuts(home, { setup: false })).stop();

	home.program = join(home.agent, "npm/node_modules/.bin/pifold");
	assert.equal(home.json("doctor").find(({ check }) => check === "extension").message, "from npm:pi-fold");
	const pi = await assertCuts(home, { setup: true });
	const { commands } = await pi.request({ type: "get_commands" });
	const tools = pi.provider.last.body.tools.map((tool) => tool.function.name);
	assert.deepEqual(
		[...commands.map(({ name }) => name), ...tools].filter((name) => name.startsWith("fold")),
		["fold", "fold_recall"],
	);
});

const ON_LINUX = { skip: process.platform !== "linux" && "only Linux has two C libraries" };

test("npm gives no program to a Linux with another libc, and Pi says to build it", ON_LINUX, async (t) => {
	const home = new Home(t);
	const [libc] = packages[0].manifest.libc;
	home.write(join(home.path, ".npmrc"), `libc=${{ glibc: "musl", musl: "glibc" }[libc]}\n`);
	await withRegistry(home, process.execPath, PI, "install", "npm:pi-fold");
	const pi = await Pi.start(home, { setup: false });
	await pi.prompt("Hello.");

	assert.match(pi.notices.join("\n"), /is not installed; build pifold from source/);
});

test("the example of a host that embeds Pi compacts with the fold", async (t) => {
	const home = new Home(t);
	const piSettings = { defaultProvider: "loopback", defaultModel: "main" };
	const provider = await Pi.prepare(home, { piSettings, setup: false });
	provider.script = readReports(home, 1, 12);
	home.write("package.json", { type: "module" });
	await withRegistry(home, "npm", "install", "--legacy-peer-deps", "--no-audit", "pi-fold");
	mkdirSync(join(home.path, "node_modules"));
	symlinkSync(join(ROOT, "node_modules/@earendil-works"), join(home.path, "node_modules/@earendil-works"));
	copyFileSync(join(ROOT, "crates/extension/examples/host.ts"), join(home.project, "host.ts"));
	const options = { cwd: home.project, env: home.env };
	const { stdout } = await promisify(execFile)(process.execPath, ["host.ts", "Read the reports."], options);

	assert.match(stdout, /^\[Goal\]\n.*Read the reports\./);
	assert.deepEqual(provider.summaryRequests, []);
});
