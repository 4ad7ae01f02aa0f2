// Without the program or the model, search goes by keywords and says why.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createReadStream, globSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Pi, until } from "../support/index.ts";
import { ANSWER, GRANITE, QUESTION, SemanticHome } from "./support.ts";

const MODEL = dirname(
	globSync(join(process.env.HF_HOME, "assets/pifold", GRANITE.replace("/", "--"), "*/config.json"))[0],
);

/** A home with no model, and a hub on loopback that has it. */
async function homeWithHub(t) {
	const hub = { requests: 0, isUp: true };
	const server = createServer((request, response) => {
		hub.requests++;
		if (hub.isUp) createReadStream(join(MODEL, ...request.url.split("/").slice(5))).pipe(response);
		else response.writeHead(503).end();
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	t.after(() => server.close());
	const env = { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, NO_PROXY: "127.0.0.1" };
	const home = new SemanticHome(t, { env: { ...env, HF_HUB_OFFLINE: "", PI_OFFLINE: "" } });
	home.env.HF_HOME = join(home.path, "models");
	home.story();
	return { home, hub };
}

test("without pifold-embed, search is by keyword and says so once", (t) => {
	const home = new SemanticHome(t, { script: "" });
	home.story();
	home.pifold("index");
	const [first, second] = [1, 2].map(() => home.run(["search", "backoff", "loop"]));
	assert.match(first.stderr, /keywords alone.*pifold-embed is not installed/);
	assert.deepEqual([second.stdout, second.stderr, second.status], [first.stdout, "", 0]);
	assert.match(home.run(["index", "--semantic"]).stderr, /not installed/);

	home.install('exec "$real" "$@"');
	home.pifold("index", "--semantic");
	assert.equal(home.best(QUESTION), ANSWER);
});

test("a program that always crashes is reported, not restarted for ever", (t) => {
	const home = new SemanticHome(t, { script: "exit 3" });
	home.story();
	const { status, stderr } = home.run(["index", "--semantic"]);
	assert.deepEqual([status, home.best("backoff loop")], [2, ANSWER]);
	assert.match(stderr, /ended without an answer \(exit status: 3\)/);
});

test("a search, a Pi with no terminal and PI_OFFLINE start no download, and asking for it does", async (t) => {
	const { home, hub } = await homeWithHub(t);
	const pi = await Pi.start(home, { env: { PI_OFFLINE: "1" } });
	await pi.prompt("Hello there.", "Hello.");
	assert.match((await home.runAsync(["search", QUESTION])).stderr, /model has not been downloaded/);
	const offline = await home.runAsync(["index", "--semantic"], { PI_OFFLINE: "1" });
	assert.equal(offline.status, 2);
	assert.match(offline.stderr, /PI_OFFLINE is set/);
	assert.equal(hub.requests, 0);

	assert.equal((await home.runAsync(["index", "--semantic"])).status, 0);
	assert.equal(home.best(QUESTION), ANSWER);
});

test("a download that fails is tried again by itself", async (t) => {
	const { home, hub } = await homeWithHub(t);
	hub.isUp = false;
	assert.match((await home.runAsync(["index", "--semantic"])).stderr, /cannot download .*503/);
	assert.equal(home.best("backoff loop"), ANSWER);
	hub.isUp = true;
	await until("it is ready", () => home.semantic.state === "ready");
});

test("a model can be a folder, and one that is no model is named", (t) => {
	const home = new SemanticHome(t, { settings: { embeddingModel: "~/project" } });
	home.story();
	assert.match(home.run(["index", "--semantic"]).stderr, /cannot read .*project\/config\.json/);
	home.configure({ embeddingModel: MODEL });
	home.pifold("index", "--semantic");
	assert.equal(home.best(QUESTION), ANSWER);
});

test("a query whose program hangs is answered by keyword", (t) => {
	const home = new SemanticHome(t);
	home.story();
	home.pifold("index", "--semantic");
	home.install("exec sleep 600");
	const { stdout, stderr } = home.run(["search", "backoff", "loop"]);
	assert.match(stdout, /auth renewal/);
	assert.match(stderr, /keywords alone.*too long/);
});
