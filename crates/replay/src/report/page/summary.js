// A cut's summary, with every character as it was written.

import { html } from "./dom.js";
import { readerOf } from "./pointers.js";
import { sectionsView, sectionView } from "./sections.js";

/** @import { Decision, Summary } from "./data.js" */

/** @type {(cut: Decision, summary: Summary) => HTMLElement[]} */
export function summaryView(cut, summary) {
	const { startOf, read } = readerOf(summary);
	/** @type {(first: number, end?: number) => HTMLElement} */
	const linesView = (first, end = Infinity) => html("div", "text", read(startOf(first), startOf(end)));
	const sections = summary.headings.map((line, order) => {
		const heading = summary.text.slice(startOf(line), startOf(line + 1));
		const body = linesView(line + 1, summary.headings[order + 1]);
		return sectionView(`summary ${heading}`, true, [html("span", "text", [heading])], [body]);
	});
	const author = cut.why ? "A pointer opens its entry." : "pifold did not write it, so it has no pointers.";
	const about = summary.text ? `What the model read in place of the older entries. ${author}` : "The summary is empty.";
	return sectionsView([about], [linesView(0, summary.headings[0]), ...sections]);
}
