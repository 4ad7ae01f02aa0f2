import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy value that `probe` gives. The limit only turns a hang into a failure, and times nothing. */
export async function until(what, probe, limitMs = 120_000) {
	for (const end = performance.now() + limitMs; performance.now() < end; await sleep(50)) {
		const value = await probe();
		if (value) return value;
	}
	throw new Error(`gave up waiting until ${what}`);
}
