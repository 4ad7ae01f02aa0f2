// What a cut took out of the context.

import { counted, exact, html } from "./dom.js";
import { pointerTo } from "./pointers.js";
import { recapsView } from "./recaps.js";
import { sectionsView, sectionView } from "./sections.js";

/**
 * @import { Decision, Names, Summary } from "./data.js"
 * @import { Child } from "./dom.js"
 */

/** @type {(title: string, count: number, isOpen: boolean, body: Child[]) => HTMLElement | false} */
const countedSection = (title, count, isOpen, body) =>
	count > 0 && sectionView(title, isOpen, [`${title} `, html("span", "quiet", [exact(count)])], body);

/** @type {(words: string, only: Names, isOpen: boolean) => Child[]} */
export const namesSections = (words, { files, names }, isOpen) =>
	Object.entries({ Files: files, Names: names }).map(([what, list]) =>
		countedSection(`${what} ${words}`, list.length, isOpen, [html("div", "text names", [list.join("  ")])]),
	);

/** @type {(cut: Decision, summary: Summary) => HTMLElement[]} */
export function droppedView(cut, { replacedFrom, names }) {
	const last = (cut.cut?.keptFrom ?? 0) - 1;
	const size = ` (${counted(last - replacedFrom + 1, "entry", "entries")})`;
	const entries = last >= replacedFrom ? [pointerTo(replacedFrom), " to ", pointerTo(last), size] : ["no entry"];
	const lines = names.fromEntries.map(([position, list]) =>
		html("div", "", [pointerTo(position), ` ${list.join("  ")}`]),
	);
	const count = names.fromEntries.reduce((sum, [, list]) => sum + list.length, 0);
	const lists = [
		...namesSections(`from the summary of cut ${cut.number - 1}`, names.fromSummary, true),
		countedSection("Files and names from prompts, replies and calls", count, true, [html("div", "text", lines)]),
	];
	const about = [
		"The cut replaced ",
		cut.number > 1 && `the summary of cut ${cut.number - 1} and `,
		...entries,
		lists.some(Boolean)
			? ". Neither the new summary nor the entries that it kept have these:"
			: ". The context still has every file and name from its summaries, prompts, replies and calls.",
	];
	const clipped = countedSection("Results clipped with the cut", cut.edits.length, true, recapsView(cut));
	return sectionsView(about, [...lists, clipped]);
}
