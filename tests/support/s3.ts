import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./home.ts";

/** A real S3 server on loopback, which goes when the test ends. Gives what `tools/s3-server` prints. */
export async function startS3(t): Promise<{ env: Record<string, string>; files: string }> {
	const env = { ...process.env, PATH: `${join(ROOT, ".tools/seaweedfs/bin")}:${process.env.PATH}` };
	const server = spawn(join(ROOT, "tools/s3-server"), { env, stdio: ["pipe", "pipe", "inherit"] });
	const ended = once(server, "close");
	t.after(() => {
		server.stdin.end();
		return ended;
	});
	for await (const line of createInterface({ input: server.stdout })) return JSON.parse(line);
	assert.fail("the S3 server did not start");
}
