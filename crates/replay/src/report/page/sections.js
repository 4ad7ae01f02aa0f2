// Sections that can be collapsed. What the person does to one holds for its namesake in the next cut.

import { button, html } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @type {Map<string, boolean>} */
const wasLeftOpen = new Map();

/** @type {(key: string, isUsuallyOpen: boolean, heading: Child[], body: Child[]) => HTMLElement} */
export function sectionView(key, isUsuallyOpen, heading, body) {
	const section = /** @type {HTMLDetailsElement} */ (
		html("details", "section", [html("summary", "", heading), ...body])
	);
	let wasOpen = wasLeftOpen.get(key) ?? isUsuallyOpen;
	section.open = wasOpen;
	section.ontoggle = () => {
		if (section.open !== wasOpen) wasLeftOpen.set(key, section.open);
		wasOpen = section.open;
	};
	return section;
}

/**
 * `sections` beneath a line about them, which has buttons for all.
 * @type {(about: Child[], sections: Child[]) => HTMLElement[]}
 */
export function sectionsView(about, sections) {
	const body = html("div", "sections", sections);
	const all = [...body.children].filter((child) => child instanceof HTMLDetailsElement);
	/** @param {boolean} open */
	const setAll = (open) => () => {
		for (const section of all) section.open = open;
	};
	const buttons = [button(["Collapse all"], setAll(false)), button(["Expand all"], setAll(true))];
	return [html("div", "bar about", [html("p", "quiet", about), all.length > 1 && html("div", "links", buttons)]), body];
}
