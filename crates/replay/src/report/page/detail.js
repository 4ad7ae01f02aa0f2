// The chosen decision: a cut with its three tabs, or what a prune replaced.

import { changesView } from "./changes.js";
import { decisions, nextOf, summaryOf } from "./data.js";
import { button, byId, counted, dotted, exact, html, refill, stepButton, when } from "./dom.js";
import { droppedView } from "./dropped.js";
import { go, place, TABS } from "./place.js";
import { pointerTo } from "./pointers.js";
import { recapsView } from "./recaps.js";
import { summaryView } from "./summary.js";

/** @import { Decision } from "./data.js" */

/** How much of a decision must be on the screen once it is chosen, in pixels. */
const START_HEIGHT = 380;

const detail = byId("detail");

/** @param {Decision} decision */
function headView({ noun, name, after, from, to, cut, why, time, replay }) {
	const facts = [
		`${exact(from)} → ${counted(to, "token")}`,
		cut && cut.keptFrom <= after && ["keeps from ", pointerTo(cut.keptFrom)],
		// A record's words for its rule never change, so they still have an older name for the threshold.
		why?.rule.replace("the limit", "the threshold"),
		when(time),
		replay && html("span", replay.differs ? "bad" : why ? "good" : "", [`Replay: ${replay.text}`]),
	];
	const tabs = TABS.map((tab) =>
		button([tab], () => go({ tab }, "tab"), { id: `tab-${tab}`, ariaPressed: String(tab === place.tab) }),
	);
	/** @type {(word: string, sign: string, step: number) => HTMLElement} */
	const stepView = (word, sign, step) => {
		const decision = nextOf(noun, place.decision, step);
		return stepButton(`step-${word}`, sign, `${word} ${noun}`, decision !== undefined && (() => go({ decision })));
	};
	return [
		html("div", "head", [
			html("h2", "", after > 0 ? [`${name} after `, pointerTo(after)] : [name]),
			cut && html("div", "group tabs", tabs),
			html("div", "group", [stepView("Previous", "←", -1), stepView("Next", "→", 1)]),
		]),
		html("p", "quiet facts", dotted(facts)),
	];
}

/** @param {Decision} decision */
function bodyView(decision) {
	const summary = decision.cut && summaryOf(decision.number);
	if (!summary) return recapsView(decision);
	if (place.tab === "changes") return changesView(decision, summary);
	if (place.tab === "dropped") return droppedView(decision, summary);
	return summaryView(decision, summary);
}

export function showDetail() {
	const decision = decisions[place.decision];
	if (decision) refill(detail, [...headView(decision), ...bodyView(decision)]);
}

/** Scrolls the page no further than it takes to show how the decision starts. */
export function scrollToDetail() {
	const { top, height } = detail.getBoundingClientRect();
	const highest = Number.parseFloat(getComputedStyle(detail).scrollMarginTop);
	const lowest = Math.max(innerHeight - Math.min(height, START_HEIGHT), highest);
	if (top < highest) scrollBy(0, top - highest);
	else if (top > lowest) scrollBy(0, top - lowest);
}
