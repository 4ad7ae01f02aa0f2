/** Finding the `pifold` program and having it start the daemon. Pi's PATH plays no part. */

import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { promisify } from "node:util";

export interface Options {
	/** The `pifold` program. By default, the one that installed the extension or came with it. */
	program?: string;
	/** The folder of `pifold.json` and of the store. By default, Pi's agent folder. */
	agentDir?: string;
	/** The store's folder, unless `PIFOLD_STORE` names one. */
	store?: string;
}

const CONNECT_DEADLINE_MS = 20_000;

/** Starts the daemon, or replaces one that is hung or old, and gives its socket. */
export async function connect(given: Options): Promise<string> {
	const { program = packagedProgram(), agentDir, store } = { ...receipt(), ...given };
	if (!existsSync(program)) throw new Error(`${program} is missing; install pifold and run \`pifold setup\``);
	const env = {
		PIFOLD_STORE: store,
		...process.env,
		...(agentDir && { PI_CODING_AGENT_DIR: agentDir }),
	};
	try {
		const options = { env, timeout: CONNECT_DEADLINE_MS, killSignal: "SIGKILL" } as const;
		const { stdout } = await promisify(execFile)(program, ["connect"], options);
		return (JSON.parse(stdout) as { socket: string }).socket;
	} catch (error) {
		const { stderr, killed, message } = error as Error & { stderr?: string; killed?: boolean };
		throw new Error(killed ? `${program} hangs` : stderr?.trim().replace(/^pifold: /, "") || message.trim());
	}
}

/** What `pifold setup` left beside this file. */
function receipt(): Options {
	const file = new URL("installed.json", import.meta.url);
	return existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Options) : {};
}

function packagedProgram(): string {
	if (!existsSync(new URL(import.meta.url))) throw new Error("it has been removed; run /reload");
	const name = `pi-fold-${process.platform}-${process.arch}`;
	try {
		return createRequire(import.meta.url).resolve(`${name}/bin/pifold`);
	} catch {
		throw new Error(`the package ${name} is not installed; build pifold from source and run \`pifold setup\``);
	}
}
