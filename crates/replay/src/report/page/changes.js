// How a cut's summary differs from the one before it.

import { summaryOf } from "./data.js";
import { counted, html } from "./dom.js";
import { namesSections } from "./dropped.js";
import { readerOf } from "./pointers.js";
import { sectionsView, sectionView } from "./sections.js";

/** @import { Decision, Line, Summary } from "./data.js" */

/** A run of unchanged lines that is longer than this is collapsed. */
const LONGEST_UNCHANGED = 4;
/** So is a section with more changed lines than this. */
const MOST_CHANGES = 12;

/** @type {(cut: Decision, summary: Summary) => HTMLElement[]} */
export function changesView(cut, summary) {
	const [before, now] = [readerOf(summaryOf(cut.number - 1)), readerOf(summary)];
	/** @param {Line} line */
	const lineView = ([sign, index, ...lengths]) => {
		const { startOf, read } = sign < 0 ? before : now;
		let start = startOf(index);
		const pieces = [...lengths, Infinity].flatMap((length, piece) => {
			const end = Math.min(start + length, startOf(index + 1));
			const nodes = read(start, end);
			start = end;
			return piece % 2 === 1 ? [html("mark", "", nodes)] : nodes;
		});
		return html("div", `line ${sign < 0 ? "removed" : sign > 0 ? "added" : ""}`, pieces);
	};
	/** @param {Line[]} run */
	const runView = (run) =>
		run[0]?.[0] === 0 && run.length > LONGEST_UNCHANGED
			? [html("details", "", [html("summary", "", [counted(run.length, "unchanged line")]), ...run.map(lineView)])]
			: run.map(lineView);
	const sections = summary.sections.map(({ name, lines }) => {
		const [added = 0, removed = 0] = [1, -1].map((sign) => lines.filter((line) => line[0] === sign).length);
		const counts =
			added + removed > 0
				? [html("span", "good", [`+${added}`]), " ", html("span", "bad", [`−${removed}`])]
				: ["unchanged"];
		const heading = [`${name || "No heading"} `, html("span", "quiet", counts)];
		const isOpen = added + removed > 0 && added + removed <= MOST_CHANGES;
		return sectionView(`changes ${name}`, isOpen, heading, [html("div", "text", runsOf(lines).flatMap(runView))]);
	});
	const about = cut.number > 1 ? `Against the summary of cut ${cut.number - 1}.` : "The first summary is all new.";
	return sectionsView([about], [...sections, ...namesSections("gained", summary.names.gained, false)]);
}

/** Neighbouring lines with the same sign. @param {Line[]} lines */
function runsOf(lines) {
	/** @type {Line[][]} */
	const runs = [];
	for (const line of lines) {
		const run = runs.at(-1);
		if (run?.[0]?.[0] === line[0]) run.push(line);
		else runs.push([line]);
	}
	return runs;
}
