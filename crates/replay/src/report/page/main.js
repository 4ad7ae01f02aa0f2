// The heading, the figures, and the list of decisions.

import { reveal, startChart } from "./chart.js";
import { overview } from "./data.js";
import { nameOf, showDetail } from "./detail.js";
import { button, byId, counted, dotted, exact, fill, html, rough, when } from "./dom.js";
import { legendView } from "./legend.js";

/** @import { Child } from "./dom.js" */

const { events, simulation, totals } = overview;

function showHeading() {
	document.title = `${overview.title} · pifold report`;
	fill(byId("title"), [overview.title]);
	const origin = simulation && `simulated with a window of ${counted(simulation.window, "token")}`;
	fill(byId("about"), [dotted([overview.cwd, when(overview.started), overview.session.slice(0, 8), origin])]);
	byId("caveat").hidden = !simulation;
}

function showFigures() {
	/** @type {(key: keyof typeof totals, otherwise: string) => string} */
	const note = (key, otherwise) => (simulation ? `${rough(simulation.recorded[key])} as recorded` : otherwise);
	const replayed = events.filter((event) => event.why).length;
	const differing = events.filter((event) => event.replay?.differs).length;
	const verdict = differing > 0 ? `${exact(differing)} differing on replay` : "none differs on replay";
	/** @param {"meanRequest" | "billed"} key */
	const change = (key) => {
		const percent = simulation?.recorded[key] ? Math.round((100 * totals[key]) / simulation.recorded[key] - 100) : 0;
		return (
			percent !== 0 && html("span", percent < 0 ? "good" : "bad", [`${percent < 0 ? "−" : "+"}${Math.abs(percent)}%`])
		);
	};
	/** @type {(name: string, figure: Child[], remark: string) => HTMLElement} */
	const card = (name, figure, remark) =>
		html("div", "card", [html("dt", "quiet", [name]), html("dd", "figure", figure), html("dd", "quiet", [remark])]);
	const largest = `largest ${rough(totals.largestRequest)}`;
	fill(byId("figures"), [
		card("Turns", [exact(totals.requests)], `${exact(overview.entries)} entries`),
		card("Cuts", [exact(totals.cuts)], note("cuts", replayed > 0 ? verdict : "none by pifold")),
		card(
			"Prunes",
			[exact(totals.prunes)],
			counted(events.flatMap((event) => (event.cut ? [] : event.edits)).length, "result"),
		),
		card("Mean request", [rough(totals.meanRequest), change("meanRequest")], note("meanRequest", largest)),
		card("Estimated bill", [rough(totals.billed), change("billed")], note("billed", "input tokens, at cache prices")),
	]);
}

const list = byId("events");

/** @param {number} index */
function choose(index) {
	const [event, row] = [events[index], list.children[index]];
	if (!event || !(row instanceof HTMLElement)) return;
	list.querySelector("[aria-current]")?.removeAttribute("aria-current");
	row.ariaCurrent = "true";
	// `scrollIntoView` would move the page as well.
	const [above, before] = [row.offsetTop - list.scrollTop, row.offsetLeft - list.scrollLeft];
	const isVisible =
		Math.min(
			above,
			before,
			list.clientHeight - above - row.offsetHeight,
			list.clientWidth - before - row.offsetWidth,
		) >= 0;
	if (!isVisible) list.scrollTo(row.offsetLeft - row.offsetWidth / 2, row.offsetTop - 2 * row.offsetHeight);
	reveal(index);
	showDetail(event);
}

function showList() {
	const rows = events.map((event, index) => {
		const name = [html("span", `swatch ${event.kind}`), nameOf(event), html("span", "quiet", [` #${event.after}`])];
		const sizes = html("span", "quiet", [`${rough(event.from)} → ${rough(event.to)}`]);
		const row = html("span", "bar", [html("span", event.replay?.differs ? "bad" : "", name), sizes]);
		return button([row], () => choose(index));
	});
	fill(list, rows);
	const hint = "This branch has no cut or prune. To see those that pifold would make: pifold report --simulate";
	fill(byId("detail"), [html("p", "quiet", [simulation ? "pifold would neither cut nor prune this branch." : hint])]);
}

showHeading();
showFigures();
fill(byId("legend"), legendView());
showList();
startChart(choose);
const lastCut = events.findLastIndex((event) => event.cut);
choose(lastCut < 0 ? events.length - 1 : lastCut);
