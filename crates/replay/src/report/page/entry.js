// The dialog that shows one entry, and its recap beside it.

import { showCommand } from "./commands.js";
import { entryAt } from "./data.js";
import { button, byId, counted, dotted, html, onKeys, refill, stepButton, when } from "./dom.js";
import { closeEntry, openEntry, place } from "./place.js";
import { withHashLinks } from "./pointers.js";

/** @import { Child } from "./dom.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("entry"));

/** @type {(name: string, tokens: number, children: Child[]) => HTMLElement} */
export const paneView = (name, tokens, children) =>
	html("div", `pane ${name.toLowerCase()}`, [
		html("h4", "", [`${name} `, html("span", "quiet", [counted(tokens, "token")])]),
		...children,
	]);

/** @param {number} offset */
function toNeighbour(offset) {
	const neighbour = `#${Number(place.entry.slice(1)) + offset}`;
	return place.entry.startsWith("#") && entryAt(neighbour) ? () => openEntry(neighbour) : false;
}

/** Keys scroll it once it has the focus. @type {(id: string, children: Child[]) => HTMLElement} */
const scroller = (id, children) => Object.assign(html("div", "scroller", children), { id, tabIndex: 0 });

/** Opens the dialog on the entry of `place`, or closes it. */
export function showEntry() {
	const entry = place.entry && entryAt(place.entry);
	if (!entry) return dialog.close();
	const [speaker, time, hash, tokens, text, isClipped, recaps] = entry;
	const [, recapTokens = 0, recap] = recaps.at(-1) ?? [];
	const original = scroller("entry-text", [
		html("div", "text", speaker === "branch summary" ? withHashLinks(text) : [text]),
		isClipped && html("p", "quiet more", ["To read all of it:", showCommand(hash)]),
	]);
	original.autofocus = true;
	const title = Object.assign(html("h2", "", [`${place.entry} ${speaker}`]), { id: "entry-title" });
	refill(dialog, [
		html("div", "bar", [
			html("div", "", [title, html("p", "quiet", dotted([when(time), !recap && counted(tokens, "token"), hash]))]),
			html("div", "group", [
				stepButton("entry-previous", "←", "Previous entry", toNeighbour(-1)),
				stepButton("entry-next", "→", "Next entry", toNeighbour(1)),
				button(["✕"], () => dialog.close(), { id: "entry-close", ariaLabel: "Close" }),
			]),
		]),
		recap
			? html("div", "pair", [
					paneView("Original", tokens, [original]),
					paneView("Recap", recapTokens, [scroller("entry-recap", [html("div", "text", [recap])])]),
				])
			: original,
	]);
	if (!dialog.open) dialog.showModal();
	if (!dialog.contains(document.activeElement)) original.focus();
}

dialog.onclose = () => {
	if (!dialog.open) closeEntry();
};
// The dialog's children cover it, so only its backdrop is ever the target. A drag that selects text is no click on that.
dialog.onpointerdown = ({ target }) => {
	dialog.onclick = target === dialog ? () => dialog.close() : null;
};
/** @param {number} offset */
const stepBy = (offset) => () => {
	const step = toNeighbour(offset);
	if (step) step();
};
onKeys(dialog, { ArrowLeft: stepBy(-1), ArrowRight: stepBy(1) });
