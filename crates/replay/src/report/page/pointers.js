// Pointers, as links to their entries.

import { entryAt } from "./data.js";
import { openEntry, placeLink } from "./place.js";

/** @import { Summary } from "./data.js" */

/** @param {number | string} target a position, or a pointer */
export function pointerTo(target) {
	const entry = typeof target === "number" ? `#${target}` : target;
	return placeLink("pointer", [entry], { entry }, () => openEntry(entry));
}

/** @type {(text: string, pattern: RegExp, isPointer: (word: string, at: number) => boolean) => (Node | string)[]} */
function linked(text, pattern, isPointer) {
	const nodes = [];
	let end = 0;
	for (const { 0: word, index } of text.matchAll(pattern)) {
		if (!isPointer(word, index)) continue;
		nodes.push(text.slice(end, index), pointerTo(word));
		end = index + word.length;
	}
	return [...nodes, text.slice(end)];
}

/** A branch summary points by hash, and any `#N` in it is quoted. @param {string} text */
export const withHashLinks = (text) => linked(text, /@[0-9a-f]{10}\b/g, (hash) => Boolean(entryAt(hash)));

/** Gives stretches of a summary, with links for its pointers and for no other `#N`. @param {Summary | null} summary */
export function readerOf(summary) {
	const text = summary?.text ?? "";
	const pointers = new Set(summary?.pointers);
	const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
	return {
		/** The offset at which a line starts, or past the last line the end. @param {number} line */
		startOf: (line) => starts[line] ?? text.length,
		/** @type {(start: number, end: number) => (Node | string)[]} */
		read: (start, end) => linked(text.slice(start, end), /#\d+/g, (_, at) => pointers.has(start + at)),
	};
}
