// The results that a decision replaced, each beside what took its place.

import { entryAt } from "./data.js";
import { counted, exact, html } from "./dom.js";
import { paneView } from "./entry.js";
import { openEntry, placeLink } from "./place.js";
import { pointerTo } from "./pointers.js";

/** @import { Decision } from "./data.js" */

/** How much of an original stands beside its recap. The dialog has the rest. */
const PREVIEW = { lines: 10, characters: 600 };

/** @param {Decision} decision */
export const recapsView = (decision) => decision.edits.map((position) => resultView(decision, position));

/** @type {(decision: Decision, position: number) => HTMLElement} */
function resultView(decision, position) {
	const entry = `#${position}`;
	const [speaker = "", , , tokens = 0, text = "", , recaps = []] = entryAt(entry) ?? [];
	const [, recapTokens = 0, recap] = recaps.find(([slot]) => slot === decision.slot) ?? [];
	const start = text.slice(0, PREVIEW.characters).split("\n", PREVIEW.lines).join("\n");
	const preview = [
		html("div", "text", [start.length < text.length ? `${start}…` : text]),
		start.length < text.length && placeLink("more", ["Read on"], { entry }, () => openEntry(entry)),
	];
	/** @param {string} note */
	const heading = (note) => html("h3", "", [pointerTo(position), ` ${speaker} `, html("span", "quiet", [note])]);
	if (!recap) {
		const note = recap === null ? "written back in full" : decision.why ? "" : "replaced or hidden, not by pifold";
		return html("article", "result", [heading(note), html("div", "pane", preview)]);
	}
	return html("article", "result", [
		heading(`${exact(tokens)} → ${counted(recapTokens, "token")}`),
		html("div", "pair", [
			paneView("Original", tokens, preview),
			paneView("Recap", recapTokens, [html("div", "text", [recap])]),
		]),
	]);
}
