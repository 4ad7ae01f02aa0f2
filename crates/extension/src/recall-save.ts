/** Writing an original to a new file. Pi's process does it, so the file has Pi's owner, mode and sandbox. */

import { mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { Recalled } from "./protocol.ts";

export async function save(cwd: string, { path, data, encoding }: NonNullable<Recalled["save"]>): Promise<void> {
	// As in Pi's own tools, a path may start with `@` or `~`.
	const file = resolve(cwd, path.replace(/^@/, "").replace(/^~(?=\/)/, homedir));
	await mkdir(dirname(file), { recursive: true });
	await writeFile(file, data, { encoding, flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
		throw error.code === "EEXIST" ? new Error(`${path} exists, and is left as it is; give a new path`) : error;
	});
}
