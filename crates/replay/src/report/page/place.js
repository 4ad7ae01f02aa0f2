// What is shown is written in the address, such as `#cut=3&tab=changes&entry=41`. So Back, reload and links work.

import { decisions, entryAt, nextOf } from "./data.js";
import { html, isPlain } from "./dom.js";

/**
 * @import { Child } from "./dom.js"
 * @typedef {{decision: number, tab: string, entry: string}} Place `entry` is a pointer, or empty.
 */

export const TABS = ["summary", "changes", "dropped"];

/** @returns {Place} */
function placeInAddress() {
	const fields = new URLSearchParams(location.hash.slice(1));
	const named = decisions.findIndex(({ noun, number }) => fields.get(noun) === String(number));
	const latest = nextOf("cut", decisions.length, -1) ?? decisions.length - 1;
	const tab = TABS.find((tab) => tab === fields.get("tab")) ?? "summary";
	const entry = (fields.get("entry") ?? "").replace(/^(?=\d)/, "#");
	return { decision: named < 0 ? latest : named, tab, entry: /^[#@]\w+$/.test(entry) && entryAt(entry) ? entry : "" };
}

/** @param {Partial<Place>} place */
function addressOf({ decision = -1, tab = "summary", entry }) {
	const chosen = decisions[decision];
	const fields = [
		chosen && `${chosen.noun}=${chosen.number}`,
		tab !== "summary" && `tab=${tab}`,
		entry && `entry=${entry.replace("#", "")}`,
	];
	return `#${fields.filter(Boolean).join("&")}`;
}

export let place = placeInAddress();

/** @type {(isChoice: boolean) => void} */
let onMove = () => {};

/**
 * @param {Partial<Place>} change
 * @param {string} [run] Moves in a row that give the same word here are one step for Back.
 */
export function go(change, run = "") {
	const before = addressOf(place);
	place = { ...place, ...change };
	const address = addressOf(place);
	try {
		if (address === before || (run && history.state?.run === run)) history.replaceState(history.state, "", address);
		else history.pushState({ run }, "", address);
	} finally {
		// Safari refuses more than a hundred addresses in a row, as when a key is held down.
		onMove(!change.entry);
	}
}

/** @param {string} entry a pointer */
export function openEntry(entry) {
	if (entryAt(entry)) go({ entry }, "entry");
}

/** An open entry is always one step after the page behind it. */
export function closeEntry() {
	if (!place.entry) return;
	place = { ...place, entry: "" };
	history.back();
}

/**
 * A link that can be copied or opened in a new tab, and that calls `follow` when it is simply clicked.
 * @type {(className: string, children: Child[], target: Partial<Place>, follow: () => void) => HTMLElement}
 */
export function placeLink(className, children, target, follow) {
	/** @param {MouseEvent} click */
	const onclick = (click) => {
		if (!isPlain(click) || click.shiftKey) return;
		click.preventDefault();
		follow();
	};
	return Object.assign(html("a", className, children), { href: addressOf(target), onclick });
}

function arrive() {
	const { entry, ...behind } = placeInAddress();
	// An address that was typed or followed has no state. After Back or a reload, the browser scrolls by itself.
	const isNew = history.state === null;
	const namesDecision = /\b(cut|prune|edit)=/.test(location.hash);
	place = { ...behind, entry: isNew ? "" : entry };
	if (isNew) history.replaceState({ run: "" }, "", entry ? addressOf(place) : null);
	onMove(isNew && namesDecision);
	if (isNew && entry) openEntry(entry);
}

/** @param {(isChoice: boolean) => void} show is told whether the person has just chosen a decision or a tab */
export function followAddress(show) {
	onMove = show;
	addEventListener("popstate", arrive);
	arrive();
}
