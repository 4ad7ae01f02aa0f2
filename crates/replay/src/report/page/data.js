// What the page was given. `report/mod.rs` writes it.

/**
 * @typedef {[reply: number, size: number, cached: number, parts: number[], threshold: number | null]} Turn
 * @typedef {{requests: number, cuts: number, prunes: number, edits: number, meanRequest: number,
 *   largestRequest: number, billed: number, dollars: number | null}} Totals
 * @typedef {{namesUsed: number, namesUnseen: number, quotingEdits: number, rereads: number}} Losses
 * @typedef {{window: number, recorded: Totals, losses: {recorded: Losses, simulated: Losses}}} Simulation
 * @typedef {{kind: "cut" | "prune", after: number, turn: number, from: number, to: number, edits: number[],
 *   slot: number, time: string, why: {rule: string} | null, cut: {number: number, keptFrom: number} | null,
 *   replay: {differs: boolean, text: string} | null}} Recorded
 * @typedef {Recorded & {noun: "cut" | "prune" | "edit", number: number, name: string}} Decision
 * @typedef {{title: string, session: string, cwd: string, started: string, entries: number, totals: Totals,
 *   simulation: Simulation | null, parts: string[], turns: Turn[], events: Recorded[]}} Overview
 * @typedef {[sign: number, index: number, ...lengths: number[]]} Line
 * @typedef {{files: string[], names: string[]}} Names
 * @typedef {{text: string, headings: number[], pointers: number[], sections: {name: string, lines: Line[]}[],
 *   replacedFrom: number,
 *   names: {fromSummary: Names, fromEntries: [position: number, names: string[]][], gained: Names}}} Summary
 * @typedef {[slot: number, tokens: number, text: string | null]} Recap
 * @typedef {[speaker: string, time: string, hash: string, tokens: number, text: string, isClipped: boolean,
 *   recaps: Recap[]]} Entry
 */

/** @param {string} id */
const parse = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {Overview} */
export const overview = parse("overview");

/**
 * Where the session is, if `pifold report` made the page.
 * @type {{path: string, leaf: string | null, at: number | null} | null}
 */
export const source = parse("source");

const counts = { cut: 0, prune: 0, edit: 0 };

/** The cuts and prunes, and the edits that others made, each numbered among its kind. @type {Decision[]} */
export const decisions = overview.events.map((event) => {
	const noun = event.cut ? "cut" : event.why ? "prune" : "edit";
	counts[noun] += 1;
	const number = event.cut?.number ?? counts[noun];
	return { ...event, noun, number, name: `${noun.charAt(0).toUpperCase()}${noun.slice(1)} ${number}` };
});

/**
 * The index of the next decision with this noun, going from the index `from` in steps of 1 or -1.
 * @type {(noun: string, from: number, step: number) => number | undefined}
 */
export function nextOf(noun, from, step) {
	for (let index = from + step; index in decisions; index += step) {
		if (decisions[index]?.noun === noun) return index;
	}
	return undefined;
}

/** @type {(cut: number) => Summary | null} */
export const summaryOf = (cut) => parse(`summary-${cut}`);

/** @type {{onBranch: Entry[], elsewhere: Record<string, Entry>} | undefined} */
let entries;

/**
 * @param {string} pointer `#N` or `@hash`
 * @returns {Entry | undefined}
 */
export function entryAt(pointer) {
	entries ??= parse("entries");
	if (pointer.startsWith("#")) return entries?.onBranch[Number(pointer.slice(1)) - 1];
	return entries?.elsewhere[pointer];
}
