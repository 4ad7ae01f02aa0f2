// The list of decisions. It is one stop for Tab, and the arrow keys move within it.

import { decisions, nextOf } from "./data.js";
import { byId, clamp, fill, html, onKeys, rough } from "./dom.js";
import { go, place, placeLink } from "./place.js";

const list = byId("events");

const rows = decisions.map(({ kind, name, after, from, to, replay }, decision) => {
	const label = [html("span", `swatch ${kind}`), name, html("span", "quiet", [` #${after}`])];
	const sizes = html("span", "quiet sizes", [` ${rough(from)} → ${rough(to)}`]);
	const children = [html("span", replay?.differs ? "bad" : "", label), sizes];
	const row = placeLink(kind, children, { decision }, () => go({ decision }));
	return Object.assign(row, { role: "option", ariaSelected: "false", tabIndex: -1 });
});

export function showChosenRow() {
	const row = rows[place.decision];
	if (!row) return;
	const previous = list.querySelector('[aria-selected="true"]');
	if (previous) Object.assign(previous, { ariaSelected: "false", tabIndex: -1 });
	Object.assign(row, { ariaSelected: "true", tabIndex: 0 });
	if (list.contains(document.activeElement)) row.focus({ preventScroll: true });
	scrollToRow();
}

/** Brings the chosen row into the part of the list that is on the screen. `scrollIntoView` would move the page too. */
export function scrollToRow() {
	const row = rows[place.decision]?.getBoundingClientRect();
	if (!row) return;
	const box = list.getBoundingClientRect();
	const bottom = clamp(innerHeight, box.top + 3 * row.height, box.bottom);
	if (row.top < box.top || row.bottom > bottom) list.scrollTop += (row.top + row.bottom - box.top - bottom) / 2;
	if (row.left < box.left || row.right > box.right)
		list.scrollLeft += (row.left + row.right - box.left - box.right) / 2;
}

export function startList() {
	fill(list, rows);
	/** @param {() => number | undefined} target */
	const goTo = (target) => () => go({ decision: clamp(target() ?? place.decision, 0, rows.length - 1) }, "keys");
	const [previous, next] = [goTo(() => place.decision - 1), goTo(() => place.decision + 1)];
	onKeys(list, {
		ArrowUp: previous,
		ArrowLeft: previous,
		ArrowDown: next,
		ArrowRight: next,
		PageUp: goTo(() => nextOf("cut", place.decision, -1)),
		PageDown: goTo(() => nextOf("cut", place.decision, 1)),
		Home: goTo(() => 0),
		End: goTo(() => rows.length - 1),
	});
}
