/** Writing an original to a new file. Pi's process does it, so the file has Pi's owner, mode and sandbox. */

import { mkdir, realpath, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Recalled } from "./protocol.ts";

export async function save(cwd: string, { path, data, encoding }: NonNullable<Recalled["save"]>): Promise<void> {
	// As in Pi's own tools, a path may start with `@` or `~`.
	const file = await real(resolve(cwd, path.replace(/^@/, "").replace(/^~(?=\/)/, homedir)));
	// Guards that look at the `write` tool never see this, so it keeps out of settings, hooks and extensions.
	const isPlainlyBelow = (folder: string): boolean =>
		relative(folder, file)
			.split(sep)
			.every((name) => !name.startsWith("."));
	if (![await real(cwd), await real(tmpdir())].some(isPlainlyBelow)) {
		throw new Error(`saveTo must be below the working directory or ${tmpdir()}, with no hidden name on the way`);
	}
	await mkdir(dirname(file), { recursive: true });
	await writeFile(file, data, { encoding, flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
		throw error.code === "EEXIST" ? new Error(`${path} exists, and is left as it is; give a new path`) : error;
	});
}

/** `path` with the links resolved in that part of it which exists. */
function real(path: string): Promise<string> {
	return realpath(path).catch(async () => join(await real(dirname(path)), basename(path)));
}
