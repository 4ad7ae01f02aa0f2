import assert from "node:assert/strict";

/** Asserts that the session in `file` records decisions, and that each comes out the same again. */
export function assertReplays(home, file) {
	const verdicts = home.json("replay", file).map(({ verdict }) => verdict);
	assert.deepEqual(new Set(verdicts.filter((verdict) => verdict !== "foreign")), new Set(["identical"]));
}
