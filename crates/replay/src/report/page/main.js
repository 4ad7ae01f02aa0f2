// Puts the page together, and keeps it in step with the address.

import { showChosenMark, startChart } from "./chart.js";
import { reportCommand } from "./commands.js";
import { decisions, overview } from "./data.js";
import { scrollToDetail, showDetail } from "./detail.js";
import { byId, counted, dotted, fill, html, when } from "./dom.js";
import { showEntry } from "./entry.js";
import { showFigures } from "./figures.js";
import { scrollToRow, showChosenRow, startList } from "./list.js";
import { followAddress, place } from "./place.js";
import { pointerTo } from "./pointers.js";

const SMALL_WINDOW = 32_768;

function showHeading() {
	const { title, cwd, started, session, simulation } = overview;
	fill(byId("title"), [title]);
	const origin = simulation && `simulated with a window of ${counted(simulation.window, "token")}`;
	fill(byId("about"), dotted([cwd, when(started), session.slice(0, 8), origin]));
}

/** What to say of a branch that has nothing of pifold's to show. */
function noticeView() {
	const { turns, entries, simulation } = overview;
	if (turns.length === 0) {
		const has =
			entries > 0 ? ["This session starts at ", pointerTo(1), ", but has no reply yet."] : ["This session is empty."];
		const advice = " Make the report again once the model has answered.";
		return [html("h2", "", ["Nothing to plot yet"]), html("p", "", [...has, advice])];
	}
	if (decisions.some((decision) => decision.why)) return [];
	if (!simulation) {
		const words = "pifold has not cut or pruned this branch. To see what it would have done:";
		return [html("p", "", [words]), reportCommand(["--simulate"])];
	}
	const words = "pifold would neither cut nor prune this branch.";
	if (simulation.window <= SMALL_WINDOW) return [html("p", "", [words])];
	return [html("p", "", [`${words} To try a smaller window:`]), reportCommand(["--window", String(SMALL_WINDOW)])];
}

let shown = { decision: -1, tab: "" };

/** @param {boolean} isChoice */
function show(isChoice) {
	// What has not changed is left alone, so that it keeps its focus and its open sections.
	if (place.decision !== shown.decision || place.tab !== shown.tab) showDetail();
	if (place.decision !== shown.decision) {
		showChosenMark();
		showChosenRow();
	}
	shown = place;
	if (isChoice) {
		scrollToDetail();
		scrollToRow();
	}
	showEntry();
	const subject = place.entry || decisions[place.decision]?.name;
	document.title = dotted([subject, overview.title, "pifold report"]).join("");
}

showHeading();
fill(byId("notice"), noticeView());
byId("decisions").hidden = decisions.length === 0;
byId("numbers").hidden = byId("plot").hidden = overview.turns.length === 0;
if (overview.turns.length > 0) {
	showFigures();
	startChart();
}
startList();
followAddress(show);
