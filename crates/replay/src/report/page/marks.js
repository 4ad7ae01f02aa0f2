// The plot's marks for cuts and prunes. Each that can be clicked has a finger's room, or a mouse's, to itself.

import { decisions, overview } from "./data.js";
import { svg } from "./dom.js";
import { spread } from "./geometry.js";
import { go, place } from "./place.js";

/**
 * @import { Decision } from "./data.js"
 * @typedef {{first: number, last: number, top: number, floor: number, room: number,
 *   xOf: (turn: number) => number, yOf: (size: number) => number}} Frame `room` is the size of a target, in pixels.
 * @typedef {{index: number, decision: Decision, x: number}} Mark
 */

/**
 * Those of `marks` that have `room` to themselves. The chosen one has it first.
 * @type {(marks: Mark[], room: number) => Set<Mark>}
 */
function roomy(marks, room) {
	const chosen = marks.find((mark) => mark.index === place.decision);
	const found = new Set(chosen ? [chosen] : []);
	let previous = -Infinity;
	for (const mark of marks) {
		if (mark.x - previous < room || (chosen && Math.abs(mark.x - chosen.x) < room)) continue;
		found.add(mark);
		previous = mark.x;
	}
	return found;
}

/** @type {(mark: Mark, shapes: SVGElement[], target?: {x: number, y: number, room: number}) => SVGElement} */
function markView({ index, decision }, shapes, target) {
	const classes = ["mark", decision.kind, index === place.decision && "chosen", decision.replay?.differs && "differs"];
	const mark = svg("g", { class: classes.filter(Boolean).join(" ") }, shapes);
	if (!target) return mark;
	const { x, y, room } = target;
	const title = svg("title", {}, [`${decision.name} after #${decision.after}`]);
	mark.append(svg("rect", { class: "target", x: x - room / 2, y: y - room / 2, width: room, height: room }, [title]));
	mark.onclick = (click) => {
		click.stopPropagation();
		go({ decision: index });
	};
	return mark;
}

/** @type {(cuts: Mark[], frame: Frame) => SVGElement[]} */
function cutMarks(cuts, { first, last, top, floor, room, xOf }) {
	const allFit = cuts.length * room <= xOf(last) - xOf(first);
	const numbered = allFit ? new Set(cuts) : roomy(cuts, room);
	const places = cuts.map((mark) => mark.x);
	const middles = allFit ? spread(places, room, xOf(last)) : places;
	const y = room / 2;
	return cuts.map((mark, order) => {
		if (!numbered.has(mark)) return markView(mark, [svg("path", { class: "tick", d: `M${mark.x} ${top - 5}v5` })]);
		const x = middles[order] ?? mark.x;
		const shapes = [
			svg("path", { class: "stem", d: `M${x} ${y + 11}L${mark.x} ${top}V${floor}` }),
			svg("circle", { class: "shape", cx: x, cy: y, r: 11 }),
			svg("text", { x, y: y + 3.5, "text-anchor": "middle" }, [String(mark.decision.number)]),
		];
		return markView(mark, shapes, { x, y, room });
	});
}

/** @type {(prunes: Mark[], frame: Frame) => SVGElement[]} */
function pruneMarks(prunes, { top, room, yOf }) {
	const large = roomy(prunes, room);
	return prunes.map((mark) => {
		const { x, decision } = mark;
		const y = Math.max(yOf(overview.turns[decision.turn - 1]?.[1] ?? decision.from), top + 10) - 3;
		if (!large.has(mark)) return markView(mark, [svg("path", { class: "shape small", d: `M${x} ${y}l-2 -4h4z` })]);
		const target = { x, y: Math.max(y - 5, room * 1.5), room };
		return markView(mark, [svg("path", { class: "shape", d: `M${x} ${y}l-6 -10h12z` })], target);
	});
}

/** @param {Frame} frame */
export function marksIn(frame) {
	const all = decisions.map((decision, index) => ({ index, decision, x: frame.xOf(decision.turn) }));
	const inView = all.filter(({ decision }) => decision.turn >= frame.first && decision.turn <= frame.last);
	const { cuts = [], prunes = [] } = Object.groupBy(inView, ({ decision }) => (decision.cut ? "cuts" : "prunes"));
	return [...pruneMarks(prunes, frame), ...cutMarks(cuts, frame)];
}
