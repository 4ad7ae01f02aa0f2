import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "./home.ts";
import { until } from "./until.ts";

/** Runs the program, notes its exit status in the file `$0`, and keeps the terminal open as the program left it. */
const WRAPPER = 'trap : INT; "$@"; echo $? > "$0"; exec cat > /dev/null';

const SETTINGS = "set -g status off\nset -s escape-time 0\nset -s default-terminal screen-256color\n";

interface Options {
	columns?: number;
	rows?: number;
	cwd?: string;
	env?: Record<string, string>;
}

/** A program in a real terminal: a tmux server of its own, on a socket in the home folder, which ends with the test. */
export class Terminal {
	#socket: string;
	#statusFile: string;
	#env: NodeJS.ProcessEnv;

	/** `command` is a program and its arguments, which no shell reads. */
	constructor(home: Home, command: string[], { columns = 100, rows = 30, cwd = home.project, env }: Options = {}) {
		const folder = mkdtempSync(join(home.path, "tmux-"));
		this.#socket = join(folder, "socket");
		this.#statusFile = join(folder, "status");
		this.#env = { ...home.env, TMUX: undefined, NO_COLOR: undefined, ...env };
		const settings = home.write(join(folder, "tmux.conf"), SETTINGS);
		const window = ["-x", String(columns), "-y", String(rows), "-c", cwd];
		const program = ["sh", "-c", WRAPPER, this.#statusFile, ...command];
		this.#tmux("-f", settings, "new-session", "-d", ...window, ...program);
		home.defer(() => this.#tmux("kill-server"));
	}

	/** Types `text`, letter by letter. */
	type(text: string): void {
		this.#tmux("send-keys", "-l", "--", text);
	}

	/** Presses keys, by tmux's names for them: `Enter`, `Down`, `Escape`, `C-r`, `PageDown`. */
	press(...keys: string[]): void {
		this.#tmux("send-keys", "--", ...keys);
	}

	resize(columns: number, rows: number): void {
		this.#tmux("resize-window", "-x", String(columns), "-y", String(rows));
	}

	/** What is on the screen now. With `styled`, the escape sequences of its colours are in it. */
	screen({ styled = false } = {}): string {
		return this.#tmux("capture-pane", "-p", ...(styled ? ["-e"] : []));
	}

	/** The lines that were printed, each in one piece even if the terminal had to break it. */
	lines(): string[] {
		return this.#tmux("capture-pane", "-p", "-J").split("\n");
	}

	/** Waits until the screen has this text, matches this pattern or passes this check, and gives the screen. */
	async shows(wanted: string | RegExp | ((screen: string) => boolean)): Promise<string> {
		const passes = (screen: string): boolean => {
			if (typeof wanted === "string") return screen.includes(wanted);
			return wanted instanceof RegExp ? wanted.test(screen) : wanted(screen);
		};
		let screen = "";
		const look = (): boolean => {
			screen = this.screen();
			return passes(screen);
		};
		try {
			await until(`the terminal shows ${wanted}`, look, 60_000);
		} catch (cause) {
			throw new Error(`the terminal never showed ${wanted}, but:\n${screen}`, { cause });
		}
		return screen;
	}

	/** Waits until the program has ended, and gives its exit status. */
	async ended(): Promise<number> {
		const read = (): string => (existsSync(this.#statusFile) ? readFileSync(this.#statusFile, "utf8") : "");
		return Number(await until("the program in the terminal ends", read));
	}

	/** One of tmux's variables, such as `alternate_on`, `cursor_flag` or `pane_tty`. */
	variable(name: string): string {
		return this.#tmux("display-message", "-p", `#{${name}}`).trim();
	}

	#tmux(...args: string[]): string {
		// To tmux, a semicolon at the end of an argument starts another command.
		const escaped = args.map((argument) => argument.replace(/;$/, "\\;"));
		return execFileSync("tmux", ["-u", "-S", this.#socket, ...escaped], { env: this.#env, encoding: "utf8" });
	}
}
