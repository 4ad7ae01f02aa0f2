// Vectors travel with their sessions.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ANSWER, OTHERS, QUESTION, SemanticHome } from "./support.ts";

test("a new machine finds by meaning without embedding anything again, also after a purge", (t) => {
	const env = { PIFOLD_SYNC_KEY: "correct horse battery staple" };
	const [laptop, desktop] = [SemanticHome.recording(t, { env }), SemanticHome.recording(t, { env })];
	const [remote, texts] = [join(laptop.path, "remote"), [ANSWER, ...OTHERS]];
	laptop.story();
	const unwanted = laptop.story();
	laptop.pifold("index", "--semantic");
	laptop.pifold("forget", unwanted.id, "--yes");
	laptop.pifold("sync", remote);

	desktop.pifold("sync", remote);
	desktop.pifold("index", "--semantic");
	assert.equal(desktop.best(QUESTION), ANSWER);
	assert.deepEqual([laptop.embedded(texts).length, desktop.embedded(texts).length], [texts.length, 0]);
	desktop.pifold("verify", "--derived");
});
