/** The shapes that `crates/daemon/src/advise` defines. */

export interface Questions {
	leaf: string;
	recap: RecapQuestion | null;
	score: ScoreQuestion | null;
}

export interface RecapQuestion {
	model: string;
	results: number[];
	prompt: string;
}

export interface ScoreQuestion {
	scorer: { url: string | null; model: string; apiKeyEnv: string | null; timeoutSecs: number };
	results: number[];
	state: string;
	instructions: string[];
}

export type Said = { recaps: string } | { scores: number[] };

export type Verdict = { is: "taken"; note: unknown } | { is: "stale" | "nonsense" };

/** The models that the settings name. */
export interface Configured {
	recapModel: string | null;
	scorer: string | null;
}
