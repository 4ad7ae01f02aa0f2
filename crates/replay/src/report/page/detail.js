// One decision: a cut's summary and what it changed, or what a prune replaced.

import { entryAt, summaryOf } from "./data.js";
import { button, byId, counted, dotted, exact, fill, html, when } from "./dom.js";
import { withPointers } from "./entry.js";

/** @import { Decision, Line, Names, Section, Summary } from "./data.js" */

/** A run of unchanged lines that is longer than this is folded away. */
const LONGEST_UNCHANGED = 4;

/** Stays as it is from one cut to the next. */
let tab = "Summary";

/** @param {string} text */
const linesOf = (text) => text.split(/\r?\n/);

/** @param {Decision} event */
export const nameOf = (event) => (event.cut ? `Cut ${event.cut.number}` : event.why ? "Prune" : "Edit");

/** @param {Decision} event */
export function showDetail(event) {
	const { cut, why, replay } = event;
	const tabs = ["Summary", "Changes"].map((name) => {
		const open = () => {
			tab = name;
			showDetail(event);
			byId(`tab-${name}`).focus();
		};
		return button([name], open, { id: `tab-${name}`, ariaPressed: String(name === tab) });
	});
	const facts = [
		`${exact(event.from)} → ${counted(event.to, "token")}`,
		cut && cut.keptFrom <= event.after && `keeps from #${cut.keptFrom}`,
		why?.rule,
		when(event.time),
	];
	const verdict = replay?.differs ? "bad" : why ? "good" : "";
	fill(byId("detail"), [
		html("div", "bar", [
			html("div", "", [
				html("h2", "", withPointers(`${nameOf(event)} after #${event.after}`)),
				html("p", "quiet", withPointers(dotted(facts))),
				replay && html("p", "quiet", [html("span", verdict, [`Replay: ${replay.text}`])]),
			]),
			cut && html("div", "group", tabs),
		]),
		...(cut ? cutView(cut.number) : []),
		...event.edits.flatMap(editView),
	]);
}

/** @param {number} position */
function editView(position) {
	const [speaker, , , tokens = 0, , , recap] = entryAt(`#${position}`) ?? [];
	return [
		html("h3", "", [...withPointers(`#${position} ${speaker} `), html("span", "quiet", [counted(tokens, "token")])]),
		recap && html("div", "text", [recap]),
	];
}

/** @param {number} number */
function cutView(number) {
	const summary = summaryOf(number);
	if (!summary) return [];
	return tab === "Summary" ? summaryView(summary) : changesView(summary, summaryOf(number - 1));
}

/** @param {Summary} summary */
function summaryView({ text, sections }) {
	const lines = linesOf(text);
	return sections.flatMap((section) => {
		const own = section.lines.filter(([sign]) => sign >= 0).map(([, index]) => lines[index]);
		const body = own.join("\n").trimEnd();
		return body ? [html("h3", "", [section.name]), html("div", "text", withPointers(body))] : [];
	});
}

/** @type {(summary: Summary, before: Summary | null) => HTMLElement[]} */
function changesView(summary, before) {
	const [oldLines, newLines] = [linesOf(before?.text ?? ""), linesOf(summary.text)];
	/** @param {Line} line */
	const lineView = ([sign, index, ...lengths]) => {
		let rest = (sign < 0 ? oldLines : newLines)[index] ?? "";
		const pieces = [...lengths, Infinity].flatMap((length, piece) => {
			const nodes = withPointers(rest.slice(0, length));
			rest = rest.slice(length);
			return piece % 2 === 1 ? [html("mark", "", nodes)] : nodes;
		});
		return html("div", `line ${sign < 0 ? "removed" : sign > 0 ? "added" : ""}`, pieces);
	};
	/** @param {Line[]} run */
	const runView = (run) =>
		run[0]?.[0] === 0 && run.length > LONGEST_UNCHANGED
			? [html("details", "", [html("summary", "", [counted(run.length, "unchanged line")]), ...run.map(lineView)])]
			: run.map(lineView);
	return [
		...summary.sections.flatMap((section) => [
			html("h3", "", [`${section.name} `, html("span", "quiet", countsOf(section))]),
			html("div", "text", runsOf(section.lines).flatMap(runView)),
		]),
		...namesView("dropped", "removed", summary.onlyOld),
		...namesView("gained", "added", summary.onlyNew),
	];
}

/** @param {Section} section */
const countsOf = ({ added, removed }) =>
	added + removed > 0
		? [html("span", "good", [`+${added}`]), " ", html("span", "bad", [`−${removed}`])]
		: ["unchanged"];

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

/** @type {(verb: string, className: string, only: Names) => HTMLElement[]} */
const namesView = (verb, className, { files, names }) =>
	Object.entries({ Files: files, Names: names })
		.filter(([, list]) => list.length > 0)
		.flatMap(([what, list]) => [
			html("h3", "", [`${what} ${verb} `, html("span", "quiet", [exact(list.length)])]),
			html("div", `text line ${className}`, [list.join("  ")]),
		]);
