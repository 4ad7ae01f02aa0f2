// What the page was given. `report/mod.rs` writes it.

/**
 * @typedef {[reply: number, size: number, cached: number, parts: number[]]} Turn
 * @typedef {{requests: number, cuts: number, prunes: number, edits: number, meanRequest: number,
 *   largestRequest: number, billed: number}} Totals
 * @typedef {{kind: "cut" | "prune", after: number, turn: number, from: number, to: number, edits: number[],
 *   time: string, why: {rule: string, limit: number, rewritten: number} | null,
 *   cut: {number: number, keptFrom: number} | null, replay: {differs: boolean, text: string} | null}} Decision
 * @typedef {{title: string, session: string, cwd: string, started: string, entries: number, totals: Totals,
 *   simulation: {window: number, recorded: Totals} | null, parts: string[], turns: Turn[],
 *   events: Decision[]}} Overview
 * @typedef {[sign: number, index: number, ...lengths: number[]]} Line
 * @typedef {{name: string, added: number, removed: number, lines: Line[]}} Section
 * @typedef {{files: string[], names: string[]}} Names
 * @typedef {{text: string, sections: Section[], onlyOld: Names, onlyNew: Names}} Summary
 * @typedef {[speaker: string, time: string, pointer: string, tokens: number, text: string,
 *   isClipped: boolean, recap: string | null]} Entry
 */

/** @param {string} id */
const parse = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {Overview} */
export const overview = parse("overview");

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
	return pointer.startsWith("#") ? entries?.onBranch[Number(pointer.slice(1)) - 1] : entries?.elsewhere[pointer];
}
