/** Models that advise the pruner. They run beside the agent, and nothing waits for them. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { INSISTENT } from "../daemon.ts";
import type { Link } from "../link.ts";
import type { BranchStatus, Questions, Said } from "../protocol.ts";
import { Advisor, type Call } from "./advisor.ts";
import { LastRequest } from "./last-request.ts";
import { recaps } from "./recaps.ts";
import { scores } from "./scores.ts";

const AT_ONCE = { recaps: 4, scores: 1 };
const RECAP_TIMEOUT_SECS = 120;

export class Advisors {
	readonly #pi: ExtensionAPI;
	readonly #link: Link;
	readonly #lastRequest: LastRequest;
	#recapper: Advisor;
	#scorer: Advisor;

	constructor(pi: ExtensionAPI, link: Link) {
		this.#pi = pi;
		this.#link = link;
		this.#lastRequest = new LastRequest(pi);
		[this.#recapper, this.#scorer] = fresh(pi);
	}

	/** Ends the calls of a session that is over, and counts anew. */
	reset(): void {
		this.#recapper.close();
		this.#scorer.close();
		[this.#recapper, this.#scorer] = fresh(this.#pi);
	}

	/** Puts the daemon's questions, and returns at once. */
	consult(ctx: ExtensionContext, { leaf, recap, score }: Questions): void {
		const pass = async (results: number[], said: Said, { signal }: Call): Promise<boolean> => {
			signal.throwIfAborted();
			const patience = { ...INSISTENT, signal };
			const verdict = await this.#link.ask(ctx, (caller) => ({ advise: { caller, leaf, results, said } }), patience);
			if (verdict.is === "nonsense") throw new Error("its reply does not answer the question");
			if (verdict.is === "taken") this.#link.note(verdict.note);
			return verdict.is === "taken";
		};
		if (recap) {
			const sent = this.#lastRequest.sent;
			void this.#recapper.consult(recap.model, RECAP_TIMEOUT_SECS, async (call) =>
				pass(recap.results, { recaps: await recaps(ctx, recap, sent, call) }, call),
			);
		}
		if (score) {
			void this.#scorer.consult(JSON.stringify(score.scorer), score.scorer.timeoutSecs, async (call) =>
				pass(score.results, { scores: await scores(ctx, score, call) }, call),
			);
		}
	}

	/** The rows of `/fold status`. */
	status({ recapModel, scorer }: Pick<BranchStatus, "recapModel" | "scorer">): string[][] {
		return [
			["Recaps", recapModel ? `${recapModel}: ${this.#recapper.status}` : "by rule, with no model"],
			["Scorer", scorer ? `${scorer}: ${this.#scorer.status}` : "off"],
		];
	}
}

function fresh(pi: ExtensionAPI): [Advisor, Advisor] {
	return [new Advisor(pi, "pifold_recap", AT_ONCE.recaps), new Advisor(pi, "pifold_score", AT_ONCE.scores)];
}
