import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PROGRAMS = resolve(ROOT, process.env.PIFOLD_TEST_PROGRAMS ?? "target/debug");
export const PIFOLD = join(PROGRAMS, "pifold");

/** A person's scratch home folder, with Pi's agent folder and a project in it. It goes when the test ends. */
export class Home {
	#cleanups = [];

	/** `settings` go into pifold.json, where search by meaning is off unless they say otherwise. */
	constructor(t, { settings = {}, env = {}, agent = ".pi/agent" } = {}) {
		this.path = realpathSync(mkdtempSync(join(tmpdir(), "pifold-")));
		this.agent = join(this.path, agent);
		this.store = join(this.agent, "pifold");
		this.sessions = join(this.agent, "sessions");
		this.project = join(this.path, "project");
		this.program = PIFOLD;
		const inherited = Object.entries(process.env).filter(
			([name]) => !/^(PI_|PIFOLD_|AWS_|NODE_TEST|FORCE_COLOR)/.test(name),
		);
		const own = { HOME: this.path, PI_CODING_AGENT_DIR: this.agent, PI_OFFLINE: "1", HF_HUB_OFFLINE: "1" };
		this.env = { ...Object.fromEntries(inherited), ...own, ...env };
		mkdirSync(this.project);
		this.configure(settings);
		t.after(async () => {
			for (const cleanup of this.#cleanups.reverse()) await cleanup();
			spawnSync(PIFOLD, ["stop"], { env: this.env });
			rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
		});
	}

	/** Has `cleanup` run before the daemon is stopped and the folder removed. */
	defer(cleanup) {
		this.#cleanups.push(cleanup);
	}

	configure(settings) {
		this.write(join(this.agent, "pifold.json"), { semantic: false, ...settings });
	}

	/** Writes text, bytes or JSON. A relative path starts at the project. */
	write(path, content) {
		const file = resolve(this.project, path);
		mkdirSync(dirname(file), { recursive: true });
		writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
		return file;
	}

	/** Generates sessions, by default where Pi keeps its own, and gives their paths. */
	generate({ folder = join(this.sessions, "generated"), files = 1, entries = 100, seed = 1, linear = false } = {}) {
		const flags = ["--files", files, "--entries", entries, "--seed", seed, ...(linear ? ["--linear"] : [])];
		execFileSync(join(PROGRAMS, "pifold-generate"), [folder, ...flags.map(String)]);
		return Array.from({ length: files }, (_, number) => join(folder, `${number}.jsonl`));
	}

	/** Every file under Pi's sessions folder. */
	sessionFiles() {
		const names = readdirSync(this.sessions, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
		return names.sort().map((name) => join(this.sessions, name));
	}

	/** Runs pifold, and gives `{ status, stdout, stderr }`. `options` are those of `spawnSync`. */
	run(args, options = {}) {
		const usual = { cwd: this.project, encoding: "utf8", maxBuffer: 1 << 30, timeout: 600_000 };
		const env = { ...this.env, ...options.env };
		const outcome = spawnSync(this.program, args.map(String), { ...usual, ...options, env });
		if (outcome.error) throw outcome.error;
		return outcome;
	}

	/** Like `run`, while the test's own servers go on answering. */
	async runAsync(args, env = {}) {
		const child = spawn(this.program, args.map(String), { cwd: this.project, env: { ...this.env, ...env } });
		const [stdout, stderr, [status]] = await Promise.all([
			text(child.stdout),
			text(child.stderr),
			once(child, "close"),
		]);
		return { status, stdout, stderr };
	}

	/** Runs pifold, which must succeed, and gives its output. */
	pifold(...args) {
		const { status, stdout, stderr } = this.run(args);
		assert.equal(status, 0, `pifold ${args.join(" ")}: ${stderr}`);
		return stdout;
	}

	/** Runs a command with --json, and gives each line of its output. A finding is no failure here. */
	json(command, ...args) {
		const { status, stdout, stderr } = this.run([command, "--json", ...args]);
		assert.ok(status === 0 || status === 1, `pifold ${command}: ${stderr}`);
		return stdout
			.split("\n")
			.filter(Boolean)
			.map((line) => JSON.parse(line));
	}

	/** Starts the daemon if need be, and gives its `socket` and `pid`. */
	daemon() {
		return JSON.parse(this.pifold("connect"));
	}

	/** Sends the daemon a request, or a raw line, and gives its last reply: `{ ok }` or `{ error }`. */
	async ask(request, socket = this.daemon().socket) {
		const connection = createConnection(socket);
		connection.write(`${typeof request === "string" ? request : JSON.stringify({ v: 1, request })}\n`);
		return JSON.parse((await text(connection)).trimEnd().split("\n").at(-1));
	}
}

/** Whether a process has not ended. One that nobody has waited for has. */
export function isRunning(pid) {
	const state = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim();
	return state !== "" && !state.startsWith("Z");
}
