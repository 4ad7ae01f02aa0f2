/** One Pi session's link to the daemon. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "./caller.ts";
import { BRIEF, type Daemon, INSISTENT, type Patience, Refusal } from "./daemon.ts";
import { messageOf, showOutlook, tell } from "./display.ts";
import { Progress } from "./progress.ts";
import {
	type AnswerTo,
	type Caller,
	CUSTOM_TYPE,
	type Decide,
	type HookAnswer,
	type Request,
	type Trigger,
} from "./protocol.ts";

const FEED_BATCH_CHARS = 4 << 20;

export type Standing = Pick<HookAnswer, "shown" | "withoutThinking">;

const NOTHING_STANDS: Standing = { shown: [], withoutThinking: [] };

export class Link {
	readonly progress: Progress;
	readonly #pi: ExtensionAPI;
	readonly #daemon: Daemon;
	readonly #told = new Set<string>();
	#isFailing = false;
	/** Ends when Pi moves to another session, after which a context must not be used. */
	#life = new AbortController();
	/** How many lines of a session with no file the daemon has. */
	#fed = { id: "", lines: 0 };
	#notes: unknown[] = [];
	/** What is wrong with the session's file, if anything. */
	gap: string | undefined;
	/** How requests must differ from the session, by the last answer. It holds on while the daemon gives none. */
	standing: Standing = NOTHING_STANDS;

	constructor(pi: ExtensionAPI, daemon: Daemon) {
		this.#pi = pi;
		this.#daemon = daemon;
		this.progress = new Progress(daemon);
	}

	/** Has the daemon read the current branch before it is needed. */
	async open(ctx: ExtensionContext): Promise<void> {
		this.close();
		this.#life = new AbortController();
		const answer = await this.refresh(ctx);
		if (!answer) return;
		if (this.standing === NOTHING_STANDS) this.standing = answer;
		this.progress.follow(ctx);
	}

	close(): void {
		this.#life.abort();
		this.progress.stop();
		this.#notes = [];
		this.gap = undefined;
		this.standing = NOTHING_STANDS;
	}

	/** Brings the footer up to date, and decides nothing. */
	async refresh(ctx: ExtensionContext): Promise<HookAnswer | undefined> {
		const mayDownload = ctx.mode === "tui" && !process.env.PI_OFFLINE;
		const patience = { ...INSISTENT, signal: this.#life.signal };
		const answer = await this.attempt(ctx, (caller) => ({ open: { caller, mayDownload } }), patience);
		if (answer) this.#show(ctx, answer);
		return answer;
	}

	/** Has an entry written just before the next decision. At any other moment it could slip in after one. */
	note(data: unknown): void {
		this.#notes.push(data);
	}

	/** What should change in the context, or nothing if pifold cannot say. */
	async decide(
		ctx: ExtensionContext,
		trigger: Trigger,
		patience = BRIEF,
		more: Partial<Decide> = {},
	): Promise<HookAnswer | undefined> {
		const asked = { trigger, focus: "", isRequestUntouched: false, ...more };
		for (const data of this.#notes.splice(0)) this.#pi.appendEntry(CUSTOM_TYPE, data);
		const ask = async (): Promise<HookAnswer | undefined> => {
			const answer = await this.attempt(ctx, (caller) => ({ decide: { ...asked, caller } }), patience);
			if (answer && trigger === "request") {
				for (const draft of answer.drafts) if (draft.type === "custom") this.#pi.appendEntry(CUSTOM_TYPE, draft.data);
			}
			return answer;
		};
		const first = await ask();
		const answer = first?.isToAskAgain ? await ask() : first;
		if (!answer) return undefined;
		// An answer that writes nothing leaves what is pending as it is.
		if (trigger === "request" || answer.drafts.length > 0) this.standing = answer;
		this.#show(ctx, answer);
		return answer;
	}

	/** Like `ask`, for a hook: a failure costs one notice, and Pi goes on by itself. */
	async attempt<R extends Request>(
		ctx: ExtensionContext,
		request: (caller: Caller) => R,
		patience: Patience,
	): Promise<AnswerTo<R> | undefined> {
		const life = this.#life.signal;
		try {
			const answer = await this.ask(ctx, request, patience);
			this.#isFailing = false;
			return life.aborted ? undefined : answer;
		} catch (error) {
			if (life.aborted || patience.signal?.aborted || this.#isFailing) return undefined;
			this.#isFailing = true;
			tell(ctx, `pifold is not available, so Pi compacts in its own way: ${messageOf(error)}`, "warning");
			ctx.ui.setStatus(CUSTOM_TYPE, "pifold unavailable");
			return undefined;
		}
	}

	/** Sends a request about the session as it stands. */
	async ask<R extends Request>(
		ctx: ExtensionContext,
		request: (caller: Caller) => R,
		patience = INSISTENT,
	): Promise<AnswerTo<R>> {
		const caller = callerOf(this.#pi, ctx);
		const inMemory = async (): Promise<AnswerTo<R>> => {
			await this.#feed(ctx, patience);
			return this.#daemon.ask(request({ ...caller, file: undefined }), patience);
		};
		if (caller.file) {
			try {
				const answer = await this.#daemon.ask(request(caller), patience);
				this.gap = undefined;
				return answer;
			} catch (error) {
				if (!needsEntries(error)) throw error;
				this.gap ??= describeGap(ctx);
			}
		}
		try {
			return await inMemory();
		} catch (error) {
			if (!needsEntries(error)) throw error;
			// The daemon is a new one.
			this.#fed.lines = 0;
			return inMemory();
		}
	}

	async #feed(ctx: ExtensionContext, patience: Patience): Promise<void> {
		const id = ctx.sessionManager.getSessionId();
		const all = [{ type: "session", version: 3, id, cwd: ctx.cwd }, ...ctx.sessionManager.getEntries()];
		let after = this.#fed.id === id && this.#fed.lines <= all.length ? this.#fed.lines : 0;
		while (after < all.length) {
			let end = after;
			for (let chars = 0; end < all.length && chars < FEED_BATCH_CHARS; end++) chars += JSON.stringify(all[end]).length;
			await this.#daemon.ask({ feed: { id, after, lines: all.slice(after, end) } }, patience);
			after = end;
			this.#fed = { id, lines: end };
		}
	}

	#show(ctx: ExtensionContext, { outlook, notices }: HookAnswer): void {
		showOutlook(ctx, outlook);
		const all = this.gap ? [this.gap, ...notices] : notices;
		for (const notice of all.filter((each) => !this.#told.has(each))) {
			this.#told.add(notice);
			tell(ctx, `pifold: ${notice}`, "warning");
		}
	}
}

function needsEntries(error: unknown): boolean {
	return error instanceof Refusal && error.needsEntries;
}

/** What it means that the session's file lacks entries of the current branch. */
function describeGap({ sessionManager }: ExtensionContext): string {
	const isLostToPiToo = Boolean(sessionManager.getBranch()[0]?.parentId);
	return isLostToPiToo
		? "a line is missing from this session's file, so Pi and the summary have only what comes after it"
		: "this session's file lacks entries that Pi has in memory. Cuts use Pi's; /export whole.jsonl saves them";
}
