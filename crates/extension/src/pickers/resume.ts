/** `/fold resume`, which finds any session, to switch to or to tell the agent of. */

import type { Card } from "../cards.ts";
import { Refusal } from "../daemon.ts";
import { tell } from "../display.ts";
import { type SessionChoice, SUMMARY_TYPE } from "../protocol.ts";
import { recall } from "../recall.ts";
import { textOf } from "../recall-tool.ts";
import type { Invocation } from "../subcommand.ts";
import { age, type Choices, type Row, type Scope } from "./choices.ts";
import { chooseInDialog, describe } from "./dialog.ts";
import { pick } from "./picker.ts";

const PROJECT: Scope = { name: "project", label: "this project" };
const ALL: Scope = { name: "all", label: "all projects" };
/** The largest page of `fold_recall`, which a summary is made to fill. */
const SUMMARY_CHARS = 16_000;

export async function resumeSession(invocation: Invocation): Promise<void> {
	const { link, ctx, words: query } = invocation;
	const isOwn = ({ spot }: SessionChoice): boolean => spot.session === ctx.sessionManager.getSessionId();
	const choices: Choices<SessionChoice> = {
		title: "Resume",
		scopes: [PROJECT, ALL],
		actions: { main: "Switch to it", other: "Bring its summary in" },
		isOtherForList: false,
		noun: "session",
		async list({ query, scope }) {
			const project = scope === PROJECT ? ctx.cwd : null;
			const { sessions, notes } = await link.ask(ctx, () => ({ choose: { sessions: { query, project } } }));
			return { rows: sessions.filter((session) => !isOwn(session)).map(rowOf), notes };
		},
		preview: ({ spot }) => link.ask(ctx, () => ({ choose: { preview: spot } })),
	};

	const search = { query, scope: ALL };
	const first = await choices.list(search);
	if (ctx.mode !== "tui" && first.rows.length === 0)
		return tell(ctx, ["No other session matches.", ...first.notes].join(" "));
	if (!ctx.hasUI) {
		const rows = first.rows.map((row) => ({ ...row, aside: `${row.aside} · ${row.value.spot.session}` }));
		return tell(ctx, [...describe(rows), "To open one, run `pifold resume ID`, in a shell."].join("\n"));
	}
	const chosen = await (ctx.mode === "tui"
		? pick(ctx, choices, search, first)
		: chooseInDialog(ctx, choices, search, first.rows));
	if (chosen?.action === "main") await switchTo(invocation, chosen.value);
	if (chosen?.action === "other") await bringIn(invocation, chosen.value);
}

function rowOf(session: SessionChoice): Row<SessionChoice> {
	const { title, project, updated, isDeleted, machine, snippet, marks } = session;
	const aside = [isDeleted && "deleted", machine && `on ${machine}`, project, age(updated)].filter(Boolean).join(" · ");
	return { value: session, title: title || "(no prompt)", aside, snippet, marks };
}

async function switchTo({ link, ctx }: Invocation, { spot }: SessionChoice): Promise<void> {
	await ctx.switchSession(await link.ask(ctx, () => ({ choose: { open: { spot, cwd: ctx.cwd } } })));
}

/** The summary goes to the provider, so it is asked for as the agent would, and obeys the same limits. */
async function bringIn({ pi, link, ctx }: Invocation, { spot, isDeleted }: SessionChoice): Promise<void> {
	const refusal = (cause: string): Error =>
		new Error(`the agent may not see that session, since ${cause}. You can still switch to it.`);
	if (isDeleted) throw refusal("it was deleted");
	// By its file, since copies of a session share its id.
	const answer = await recall(link, ctx, { session: spot.path, pageChars: SUMMARY_CHARS }).catch((error) => {
		const isOutOfReach = error instanceof Refusal && error.message.startsWith("there is no session");
		throw isOutOfReach ? refusal("`agentScope` or `exclude` in pifold.json keeps it out") : error;
	});
	const content = `The user ran /fold resume, and brought this in.\n${textOf(answer.content)}`;
	const details: Card = { headline: answer.headline.replace(/^S/, "s"), tokens: Math.ceil(content.length / 4) };
	pi.sendMessage({ customType: SUMMARY_TYPE, content, details, display: true });
}
