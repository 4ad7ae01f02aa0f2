// Pointers, and the dialog that one opens.

import { entryAt, overview } from "./data.js";
import { button, byId, counted, dotted, fill, html, when } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("entry"));
dialog.onclick = ({ target, clientX, clientY }) => {
	const { left, right, top, bottom } = dialog.getBoundingClientRect();
	const isInside = clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
	if (target === dialog && !isInside) dialog.close();
};

/**
 * `text`, with a button for each pointer in it.
 * @param {string} text
 * @returns {(Node | string)[]}
 */
export function withPointers(text) {
	return text.split(/((?<![\w&])#[1-9]\d*\b|@[0-9a-f]{10}\b)/).map((piece, index) => {
		const leadsSomewhere = index % 2 === 1 && (piece[0] === "#" ? +piece.slice(1) <= overview.entries : entryAt(piece));
		return leadsSomewhere ? button([piece], () => openEntry(piece), { className: "pointer" }) : piece;
	});
}

/** @param {string} pointer */
export function openEntry(pointer) {
	const entry = entryAt(pointer);
	if (!entry) return;
	const [speaker, time, hash, tokens, text, isClipped, recap] = entry;
	/** @type {(label: string, name: string, offset: number) => HTMLElement} */
	const step = (label, name, offset) => {
		const neighbour = `#${Number(pointer.slice(1)) + offset}`;
		const disabled = pointer[0] !== "#" || !entryAt(neighbour);
		const go = () => {
			openEntry(neighbour);
			dialog.querySelectorAll("button")[offset < 0 ? 0 : 1]?.focus();
		};
		return button([label], go, { disabled, ariaLabel: name });
	};
	fill(dialog, [
		html("div", "bar", [
			html("div", "", [
				html("h2", "", [`${pointer} ${speaker}`]),
				html("p", "quiet", [dotted([when(time), counted(tokens, "token"), hash])]),
			]),
			html("div", "group", [
				step("←", "Previous entry", -1),
				step("→", "Next entry", 1),
				button(["✕"], () => dialog.close(), { ariaLabel: "Close", autofocus: true }),
			]),
		]),
		html("div", "text", speaker === "branch summary" ? withPointers(text) : [text]),
		isClipped && html("p", "quiet", [`… To read all of it: pifold show ${hash}`]),
		recap && html("h3", "", ["Pruned to"]),
		recap && html("div", "text", [recap]),
	]);
	if (!dialog.open) dialog.showModal();
	dialog.scrollTop = 0;
}
