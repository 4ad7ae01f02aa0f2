/** `/fold recall`, with which the person searches for the agent. */

import type { Card } from "../cards.ts";
import { tell } from "../display.ts";
import { CUSTOM_TYPE, type HitList, type ListedHit } from "../protocol.ts";
import { recall } from "../recall.ts";
import { textOf } from "../recall-tool.ts";
import type { Invocation } from "../subcommand.ts";
import { age, type Choices, type Listing, type Scope, type Search } from "./choices.ts";
import { chooseInDialog } from "./dialog.ts";
import { pick } from "./picker.ts";

const BRANCH: Scope = { name: "branch", label: "this branch" };
const PROJECT: Scope = { name: "project", label: "this project" };
const SCOPES = [BRANCH, { name: "session", label: "this session" }, PROJECT, { name: "all", label: "all sessions" }];
/** How many entries on either side of a hit go with it. */
const AROUND = 2;

export async function recallForAgent(invocation: Invocation): Promise<void> {
	const { link, ctx, words } = invocation;
	const [, named, typed = words] = /^scope:(\S+)\s*(.*)$/s.exec(words) ?? [];
	const query = typed || (ctx.mode === "tui" ? "" : await askForQuery(invocation));
	if (query === undefined) return;
	const find = (query: string, scope: string): Promise<HitList> =>
		link.ask(ctx, (caller) => ({ choose: { hits: { caller, query, scope } } }));

	let found = await find(query, named ?? BRANCH.name);
	const scopes = SCOPES.filter(({ name }) => found.scopes.includes(name));
	let scope = scopes.find(({ name }) => name === found.scope) ?? BRANCH;
	if (ctx.mode === "tui" && !named && found.hits.length === 0 && scopes.includes(PROJECT)) {
		[found, scope] = [await find(query, PROJECT.name), PROJECT];
	}
	const choices: Choices<ListedHit> = {
		title: "Recall",
		scopes,
		actions: { main: "Hand over this hit", other: "Hand over the list" },
		isOtherForList: true,
		noun: "hit",
		list: async ({ query, scope }) => listingOf(await find(query, scope.name)),
		preview: ({ pointer }) => link.ask(ctx, (caller) => ({ choose: { surroundings: { caller, pointer } } })),
	};

	const search = { query, scope };
	if (ctx.mode !== "tui" && (!ctx.hasUI || found.hits.length === 0)) return handOverList(invocation, search);
	const chosen = await (ctx.mode === "tui"
		? pick(ctx, choices, search, listingOf(found))
		: chooseInDialog(ctx, choices, search, listingOf(found).rows));
	if (chosen?.action === "other" && chosen.query) await handOverList(invocation, chosen);
	else if (chosen) await handOverHit(invocation, chosen, chosen.value);
}

async function askForQuery({ ctx }: Invocation): Promise<string | undefined> {
	if (!ctx.hasUI) throw new Error("say /fold recall QUERY");
	return (await ctx.ui.input("Search for what?"))?.trim() || undefined;
}

function listingOf({ hits, notes }: HitList): Listing<ListedHit> {
	const rows = hits.map((hit) => {
		const title = [`${hit.pointer} ${hit.who}`, hit.place].filter(Boolean).join(" · ");
		return { value: hit, title, aside: age(hit.time), snippet: hit.snippet, marks: hit.marks };
	});
	return { rows, notes };
}

async function handOverHit(
	invocation: Invocation,
	search: Search,
	{ pointer, who, snippet }: ListedHit,
): Promise<void> {
	const { content } = await recall(invocation.link, invocation.ctx, { entry: pointer, around: AROUND });
	const card = { headline: `${pointer} ${who}, with what stands around it`, hits: [snippet] };
	send(invocation, search, `and chose ${pointer}, given here with around=${AROUND}.\n${textOf(content)}`, card);
}

async function handOverList(invocation: Invocation, search: Search): Promise<void> {
	const { query, scope } = search;
	const { content, headline } = await recall(invocation.link, invocation.ctx, { query, scope: scope.name });
	const text = textOf(content);
	if (/^[#@]/m.test(text)) return send(invocation, search, text, { headline });
	const further = scope === BRANCH ? `/fold recall scope:project ${query}` : "`pifold search`, in a shell";
	tell(invocation.ctx, `${headline}. To look further: ${further}`);
}

function send({ pi }: Invocation, { query, scope }: Search, text: string, details: Card): void {
	const line = ["/fold recall", scope !== BRANCH && `scope:${scope.name}`, query].filter(Boolean).join(" ");
	pi.sendMessage({ customType: CUSTOM_TYPE, content: `The user ran ${line}\n${text}`, details, display: true });
}
