// The plot of the context over the turns, and the map that moves it.

import { decisions, overview } from "./data.js";
import { byId, clamp, exact, fill, onKeys, rough, svg } from "./dom.js";
import { columns, staircase, stepLine, ticks } from "./geometry.js";
import { marksIn } from "./marks.js";
import { openEntry, place } from "./place.js";
import { showTurn } from "./turn.js";

/** @import { Column } from "./geometry.js" */

const MARGIN = { left: 38, right: 14, bottom: 20 };
const FEWEST_TURNS = 10;
/** A threshold that is this many times the largest request would flatten the plot, so it is left above it. */
const FURTHEST_THRESHOLD = 5;

const { turns } = overview;
const [chart, map] = [byId("chart"), byId("map")];
const cursor = svg("line", { class: "cursor" });

/** The turns in view, and the one whose numbers are shown. */
const view = { start: 0, count: turns.length, turn: turns.length - 1 };

const plotWidth = () => chart.clientWidth - MARGIN.left - MARGIN.right;
const targetSize = () => Number.parseFloat(getComputedStyle(chart).getPropertyValue("--target"));
/** @param {number} turn */
const xOf = (turn) => MARGIN.left + ((turn - view.start) / view.count) * plotWidth();

function draw() {
	const room = targetSize();
	const [top, floor] = [room + 8, chart.clientHeight - MARGIN.bottom];
	const shown = columns(view.start, view.count, plotWidth());
	const largest = Math.max(...shown.map((column) => column.size));
	const near = shown.map((column) => column.threshold ?? 0).filter((size) => size <= FURTHEST_THRESHOLD * largest);
	const highest = Math.max(largest, ...near, 1) * 1.08;
	/** @param {number} size */
	const yOf = (size) => floor - (size / highest) * (floor - top);
	const grid = ticks(highest, 5)
		.filter((size) => size <= highest)
		.flatMap((size) => [
			svg("path", { class: "grid", d: `M${MARGIN.left} ${yOf(size)}h${plotWidth()}` }),
			svg("text", { x: MARGIN.left - 6, y: yOf(size) + 4, "text-anchor": "end" }, [rough(size)]),
		]);
	cursor.setAttribute("y1", String(top));
	cursor.setAttribute("y2", String(floor));
	fill(chart, [
		...grid,
		...turnLabels(floor + 16),
		...layers(shown, floor, yOf),
		cursor,
		...thresholdLine(shown, top, yOf),
		...marksIn({ first: view.start, last: view.start + view.count, top, floor, room, xOf, yOf }),
	]);
	drawMap();
}

/** @param {number} y */
function turnLabels(y) {
	const [, step = 1] = ticks(view.count, plotWidth() / 80);
	const labels = [svg("text", { x: MARGIN.left - 6, y, "text-anchor": "end" }, ["turn"])];
	for (let turn = (Math.floor(view.start / step) + 1) * step; turn <= view.start + view.count; turn += step) {
		const [x, label] = [xOf(turn - 0.5), exact(turn)];
		const fits = x > MARGIN.left + 20 && x + label.length * 3.5 < chart.clientWidth;
		if (fits) labels.push(svg("text", { x, y, "text-anchor": "middle" }, [label]));
	}
	return labels;
}

/**
 * Each layer reaches down to the axis and is painted over by the next, so no seam shows between two.
 * @type {(shown: Column[], floor: number, yOf: (size: number) => number) => SVGElement[]}
 */
function layers(shown, floor, yOf) {
	const lowestFirst = overview.parts.map((_, part) => {
		/** @type {(column: Column) => [number, number]} */
		const step = ({ end, parts }) => [xOf(end), yOf(parts.slice(0, part + 1).reduce((sum, size) => sum + size))];
		return svg("path", { class: `layer part-${part}`, d: staircase(MARGIN.left, floor, shown.map(step)) });
	});
	return lowestFirst.reverse();
}

/** @type {(shown: Column[], top: number, yOf: (size: number) => number) => SVGElement[]} */
function thresholdLine(shown, top, yOf) {
	const first = shown.findIndex((column) => column.threshold);
	const size = shown[first]?.threshold;
	if (!size) return [];
	/** @type {(column: Column) => [number, number | null]} */
	const step = ({ end, threshold }) => [xOf(end), threshold && yOf(threshold) >= top ? yOf(threshold) : null];
	const x = Math.min(xOf(shown[first - 1]?.end ?? view.start) + 4, chart.clientWidth - 110);
	const label = `threshold ${rough(size)}${yOf(size) < top ? " ↑" : ""}`;
	return [
		svg("path", { class: "threshold", d: stepLine(MARGIN.left, shown.map(step)) }),
		svg("text", { class: "threshold", x, y: Math.max(yOf(size) - 5, top + 6) }, [label]),
	];
}

function drawMap() {
	if (map.classList.toggle("whole", view.count === turns.length)) return;
	const [width, height] = [plotWidth(), map.clientHeight];
	/** @param {number} turn */
	const x = (turn) => MARGIN.left + (turn / turns.length) * width;
	const tallest = overview.totals.largestRequest || 1;
	/** @type {(column: Column) => [number, number]} */
	const step = ({ end, size }) => [x(end), height * (1 - (0.9 * size) / tallest)];
	const d = staircase(x(0), height, columns(0, turns.length, width).map(step));
	const frame = { x: x(view.start), y: 0.5, width: Math.max(x(view.count) - x(0), 4), height: height - 1, rx: 3 };
	fill(map, [svg("path", { d }), svg("rect", frame)]);
}

/** @type {(middle: number, count: number) => void} */
function look(middle, count) {
	view.count = clamp(Math.round(count), FEWEST_TURNS, turns.length);
	view.start = clamp(Math.round(middle - view.count / 2), 0, turns.length - view.count);
	draw();
	pointAt(clamp(view.turn, view.start, view.start + view.count - 1));
	byId("zoom-in").ariaDisabled = String(view.count <= FEWEST_TURNS);
	byId("zoom-out").ariaDisabled = byId("zoom-all").ariaDisabled = String(view.count === turns.length);
}

const redraw = () => look(view.start + view.count / 2, view.count);

/** Shows the numbers of a turn, and brings it into view. @param {number} turn */
function pointAt(turn) {
	view.turn = clamp(turn, 0, turns.length - 1);
	if (view.turn < view.start || view.turn >= view.start + view.count) return look(view.turn, view.count);
	for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(xOf(view.turn + 0.5)));
	chart.ariaValueNow = String(view.turn + 1);
	chart.ariaValueText = showTurn(view.turn);
}

/** @param {MouseEvent} event */
const shareAt = (event) => (event.clientX - chart.getBoundingClientRect().left - MARGIN.left) / plotWidth();

/** @param {MouseEvent} event */
function pointUnder(event) {
	const isOnMark = event.target instanceof Element && event.target.closest(".mark");
	if (!isOnMark) pointAt(view.start + clamp(Math.floor(shareAt(event) * view.count), 0, view.count - 1));
}

/** Marks the chosen decision, and shows the last turn before it. */
export function showChosenMark() {
	const decision = decisions[place.decision];
	if (!decision || turns.length === 0) return;
	pointAt(decision.turn - 1);
	redraw();
}

export function startChart() {
	/** @param {number} factor */
	const zoom = (factor) => () => look(view.turn + 0.5, view.count * factor);
	/** @param {number} offset */
	const move = (offset) => () => pointAt(view.turn + offset);
	const openReply = () => openEntry(`#${turns[view.turn]?.[0]}`);
	byId("zoom-in").onclick = zoom(1 / 2);
	byId("zoom-out").onclick = zoom(2);
	byId("zoom-all").onclick = zoom(turns.length);
	byId("turn-previous").onclick = move(-1);
	byId("turn-next").onclick = move(1);
	chart.ariaValueMax = String(turns.length);
	onKeys(chart, {
		ArrowLeft: move(-1),
		ArrowRight: move(1),
		PageUp: () => pointAt(view.turn - Math.ceil(view.count / 10)),
		PageDown: () => pointAt(view.turn + Math.ceil(view.count / 10)),
		Home: move(-turns.length),
		End: move(turns.length),
		"+": zoom(1 / 2),
		"=": zoom(1 / 2),
		"-": zoom(2),
		Enter: openReply,
	});
	chart.onpointermove = pointUnder;
	chart.onpointerdown = (event) => {
		pointUnder(event);
		// A finger cannot hover, so its tap only shows the numbers.
		chart.onclick = event.pointerType === "mouse" ? openReply : null;
	};
	map.onpointerdown = map.onpointermove = (event) => {
		if (event.buttons !== 1) return;
		map.setPointerCapture(event.pointerId);
		look(shareAt(event) * turns.length, view.count);
	};
	// A long session opens on its end, with no more cuts than can be told apart.
	look(turns.length, turns.length * Math.min(plotWidth() / ((targetSize() + 12) * overview.totals.cuts), 1));
	new ResizeObserver(redraw).observe(chart);
}
