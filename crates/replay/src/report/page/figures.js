// The figures at the top, and what they leave out.

import { decisions, overview } from "./data.js";
import { byId, counted, exact, fill, html, rough } from "./dom.js";

/**
 * @import { Simulation } from "./data.js"
 * @import { Child } from "./dom.js"
 */

const { simulation, totals } = overview;

/** @param {number} dollars */
const money = (dollars) =>
	dollars > 0 && dollars < 0.005 ? "<$0.01" : dollars.toLocaleString("en", { style: "currency", currency: "USD" });

/** @type {(name: string, figure: Child[], remark: string) => HTMLElement} */
const figureView = (name, figure, remark) =>
	html("div", "card", [html("dt", "quiet", [name]), html("dd", "figure", figure), html("dd", "quiet", [remark])]);

/** @param {number} tokens */
const inTokens = (tokens) => [rough(tokens), html("span", "quiet", [" tokens"])];

/** How far the simulation is from the recording. @param {"meanRequest" | "billed" | "dollars"} key */
function differenceView(key) {
	const recorded = simulation?.recorded[key];
	const percent = recorded ? Math.round((100 * (totals[key] ?? 0)) / recorded - 100) : 0;
	return (
		percent !== 0 && html("span", percent < 0 ? "good" : "bad", [` ${percent < 0 ? "−" : "+"}${Math.abs(percent)}%`])
	);
}

/** @type {(key: "cuts" | "meanRequest" | "billed", otherwise: string) => string} */
const recordedOr = (key, otherwise) => (simulation ? `${rough(simulation.recorded[key])} as recorded` : otherwise);

function billView() {
	const name = "Estimated bill";
	if (totals.dollars === null) {
		const remark = recordedOr("billed", "no prices are recorded");
		return figureView(name, [...inTokens(totals.billed), differenceView("billed")], remark);
	}
	const recorded = simulation?.recorded.dollars;
	const remark = recorded ? `${money(recorded)} as recorded` : `as for ${rough(totals.billed)} uncached tokens`;
	return figureView(name, [money(totals.dollars), differenceView("dollars")], remark);
}

/** What the saving costs, by the names that `pifold simulate` uses. @param {Simulation["losses"]} losses */
function lossesView({ recorded, simulated }) {
	const { namesUnseen, namesUsed, rereads, quotingEdits } = simulated;
	const [names, edits] = [counted(namesUsed, "earlier name"), counted(quotingEdits, "edit")];
	return [
		html("b", "", [`Names unseen: ${exact(namesUnseen)}`]),
		` of ${names} in tool calls had left the context (${exact(recorded.namesUnseen)} as recorded). `,
		html("b", "", [`Rereads: ${exact(rereads)}`]),
		` of ${edits} quoted lines that had left it (${exact(recorded.rereads)} as recorded).`,
	];
}

export function showFigures() {
	const differing = decisions.filter((decision) => decision.replay?.differs).length;
	const verdict = differing > 0 ? `${exact(differing)} differing on replay` : "none differs on replay";
	const hasOwnCut = decisions.some((decision) => decision.cut && decision.why);
	const prunes = decisions.filter((decision) => decision.noun === "prune");
	const mean = [...inTokens(totals.meanRequest), differenceView("meanRequest")];
	fill(byId("figures"), [
		figureView("Turns", [exact(totals.requests)], counted(overview.entries, "entry", "entries")),
		figureView("Cuts", [exact(totals.cuts)], recordedOr("cuts", hasOwnCut || differing ? verdict : "none by pifold")),
		figureView("Prunes", [exact(prunes.length)], counted(prunes.flatMap((prune) => prune.edits).length, "result")),
		figureView("Mean request", mean, recordedOr("meanRequest", `largest ${rough(totals.largestRequest)}`)),
		billView(),
	]);
	fill(byId("caveat"), [
		simulation && html("b", "", ["This is a simulation. "]),
		simulation && "It holds the conversation fixed, so it cannot see the extra turns that a lost detail costs. ",
		"The bill counts input only",
		totals.dollars === null ? ", and a token read from the cache counts as a fraction of one." : ".",
	]);
	if (simulation?.losses.simulated.namesUsed) fill(byId("losses"), lossesView(simulation.losses));
}
