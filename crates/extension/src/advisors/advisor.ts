/** One advisor's calls: how many at once, what they cost, and how long it rests after a failure. */

import type { Usage } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { counted, messageOf, tokens } from "../display.ts";

const REST_SECS = { first: 60, longest: 1800 };
const CAUSE_CHARS = 200;

/** What a call is given. */
export interface Call {
	signal: AbortSignal;
	/** Reports what it used, whether or not it succeeds. */
	bill(provider: string, model: string, usage: Usage | undefined): void;
}

export class Advisor {
	readonly #pi: ExtensionAPI;
	readonly #kind: string;
	readonly #atOnce: number;
	readonly #life = new AbortController();
	readonly #total = { calls: 0, stale: 0, tokens: 0, cost: 0 };
	#running = 0;
	#failure: { cause: string; setting: string; restSecs: number; until: number } | undefined;

	/** `kind` names its usage in Pi's accounts. */
	constructor(pi: ExtensionAPI, kind: string, atOnce: number) {
		this.#pi = pi;
		this.#kind = kind;
		this.#atOnce = atOnce;
	}

	/**
	 * Runs `ask`, unless the advisor is busy or rests. A change of `setting` ends the rest. `ask` says whether its
	 * answer still applied. This never rejects.
	 */
	async consult(setting: string, timeoutSecs: number, ask: (call: Call) => Promise<boolean>): Promise<void> {
		if (this.#failure?.setting !== setting) this.#failure = undefined;
		if (this.#running >= this.#atOnce || Date.now() < (this.#failure?.until ?? 0)) return;
		const restSecs = Math.min(this.#failure ? this.#failure.restSecs * 2 : REST_SECS.first, REST_SECS.longest);
		const deadline = AbortSignal.timeout(Math.ceil(timeoutSecs * 1000));
		const signal = AbortSignal.any([this.#life.signal, deadline]);
		this.#running++;
		try {
			const applied = await ask({ signal, bill: (provider, model, usage) => this.#bill(provider, model, usage) });
			this.#total.stale += Number(!applied);
			this.#failure = undefined;
		} catch (error) {
			const cause = deadline.aborted ? `timed out after ${timeoutSecs} s` : messageOf(error);
			this.#failure = { cause, setting, restSecs, until: Date.now() + restSecs * 1000 };
		} finally {
			this.#running--;
			this.#total.calls++;
		}
	}

	/** Ends the calls that are under way. */
	close(): void {
		this.#life.abort();
	}

	get status(): string {
		const { calls, stale, tokens: used, cost } = this.#total;
		const parts = [counted(calls, "call"), `${tokens(used)} tokens`];
		if (cost > 0) parts.push(`$${cost.toFixed(4)}`);
		if (stale > 0) parts.push(`${counted(stale, "answer")} dropped as out of date`);
		if (!this.#failure) return parts.join(", ");
		const cause = this.#failure.cause.replace(/\s+/g, " ").slice(0, CAUSE_CHARS);
		const restSecs = Math.ceil((this.#failure.until - Date.now()) / 1000);
		return `${parts.join(", ")}; the last failed: ${cause}${restSecs > 0 ? `; paused for ${restSecs} s` : ""}`;
	}

	#bill(provider: string, model: string, usage: Usage | undefined): void {
		if (!usage?.totalTokens || this.#life.signal.aborted) return;
		this.#total.tokens += usage.totalTokens;
		this.#total.cost += usage.cost.total;
		// Pi has had this since 1.8.
		this.#pi.appendUsage?.({ kind: this.#kind, provider, model, usage });
	}
}
