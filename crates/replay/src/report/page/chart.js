// The plot of the context over the turns, and the map that moves it.

import { overview } from "./data.js";
import { byId, exact, fill, rough, svg } from "./dom.js";
import { openEntry } from "./entry.js";
import { columns, spread, staircase, ticks } from "./geometry.js";
import { turnView } from "./legend.js";

const MARGIN = { left: 38, right: 12, top: 34, bottom: 20 };
const FEWEST_TURNS = 10;
/** A cut's mark has its number if it has this many pixels to itself. */
const MARK_PX = 22;

const { turns } = overview;
const [chart, map, tip] = [byId("chart"), byId("map"), byId("tip")];
const cursor = svg("line", { class: "cursor", y1: MARGIN.top, visibility: "hidden" });

/** The turns in view, and the decision that is chosen. */
const view = { start: 0, count: turns.length, chosen: -1 };
/** @type {(index: number) => void} */
let onChoose = () => {};

const plotWidth = () => chart.clientWidth - MARGIN.left - MARGIN.right;
/** @param {number} turn */
const xOf = (turn) => MARGIN.left + ((turn - view.start) / view.count) * plotWidth();

function draw() {
	const floor = chart.clientHeight - MARGIN.bottom;
	const shown = columns(view.start, view.count, plotWidth());
	const sizes = ticks(Math.max(...shown.map((column) => column.size)), 5);
	/** @param {number} size */
	const yOf = (size) => floor - (size / (sizes.at(-1) ?? 1)) * (floor - MARGIN.top);
	const grid = sizes.flatMap((size) => [
		svg("line", { class: "grid", x1: MARGIN.left, x2: xOf(view.start + view.count), y1: yOf(size), y2: yOf(size) }),
		svg("text", { x: MARGIN.left - 6, y: yOf(size) + 4, "text-anchor": "end" }, [rough(size)]),
	]);
	const [, step = 1] = ticks(view.count, plotWidth() / 90);
	const labels = [svg("text", { x: MARGIN.left - 6, y: floor + 16, "text-anchor": "end" }, ["turn"])];
	for (let turn = (Math.floor(view.start / step) + 1) * step; turn <= view.start + view.count; turn += step) {
		const x = xOf(turn - 0.5);
		if (x > MARGIN.left + 20) labels.push(svg("text", { x, y: floor + 16, "text-anchor": "middle" }, [exact(turn)]));
	}
	// Each layer reaches down to the axis and is painted over by the next, so no seam shows between two.
	const layers = overview.parts.map((_, part) => {
		/** @param {number[]} parts */
		const height = (parts) => parts.slice(0, part + 1).reduce((sum, size) => sum + size);
		const d = staircase(
			MARGIN.left,
			floor,
			shown.map(({ end, parts }) => [xOf(end), yOf(height(parts))]),
		);
		return svg("path", { d, fill: `var(--part-${part})` });
	});
	cursor.setAttribute("y2", String(floor));
	fill(chart, [...grid, ...labels, ...layers.reverse(), cursor, ...marks(floor, yOf)]);
	drawMap();
}

/** @type {(floor: number, yOf: (size: number) => number) => SVGElement[]} */
function marks(floor, yOf) {
	const inView = [...overview.events.entries()].filter(
		([, { turn }]) => turn >= view.start && turn <= view.start + view.count,
	);
	const cuts = inView.filter(([, event]) => event.cut).map(([, event]) => xOf(event.turn));
	const isCrowded = cuts.length * MARK_PX > plotWidth();
	const badges = isCrowded ? cuts : spread(cuts, MARK_PX, xOf(view.start + view.count));
	return inView.map(([index, event]) => {
		const isChosen = index === view.chosen;
		const x = xOf(event.turn);
		const y = Math.max(yOf(turns[event.turn - 1]?.[1] ?? event.from), MARGIN.top) - 3;
		const cx = event.cut ? (badges.shift() ?? x) : x;
		const isSmall = isCrowded && !isChosen;
		const name = event.cut ? `Cut ${event.cut.number}` : `Prune after #${event.after}`;
		const shapes = event.cut
			? [
					!isSmall && svg("path", { class: "stem", d: `M${cx} 21L${x} ${MARGIN.top}V${floor}` }),
					svg("circle", { class: "target", cx, cy: 12, r: isSmall ? 3 : MARK_PX / 2 }),
					svg("circle", { class: "shape", cx, cy: 12, r: isSmall ? 1 : 10 }),
					!isSmall && svg("text", { x: cx, y: 15.5, "text-anchor": "middle" }, [String(event.cut.number)]),
				]
			: [
					!isSmall && svg("circle", { class: "target", cx: x, cy: y - 4, r: 12 }),
					!isSmall && svg("path", { class: "shape", d: `M${x} ${y}l-6 -10h12z` }),
				];
		const classes = ["mark", event.kind, isChosen && "chosen", event.replay?.differs && "differs"];
		const mark = svg("g", { class: classes.filter(Boolean).join(" ") }, [svg("title", {}, [name]), ...shapes]);
		mark.onclick = (click) => {
			click.stopPropagation();
			onChoose(index);
		};
		return mark;
	});
}

function drawMap() {
	if (map.classList.toggle("whole", view.count === turns.length)) return;
	const [width, height] = [plotWidth(), map.clientHeight];
	/** @param {number} turn */
	const x = (turn) => MARGIN.left + (turn / turns.length) * width;
	const all = columns(0, turns.length, width);
	const tallest = overview.totals.largestRequest || 1;
	const d = staircase(
		x(0),
		height,
		all.map(({ end, size }) => [x(end), height * (1 - (0.9 * size) / tallest)]),
	);
	const frame = { x: x(view.start), y: 0.5, width: Math.max(x(view.count) - x(0), 2), height: height - 1, rx: 3 };
	fill(map, [svg("path", { d }), svg("rect", frame)]);
}

/** @type {(middle: number, count: number) => void} */
function look(middle, count) {
	view.count = Math.min(Math.max(Math.round(count), FEWEST_TURNS), turns.length);
	view.start = Math.min(Math.max(Math.round(middle - view.count / 2), 0), turns.length - view.count);
	if (turns.length > 0) draw();
}

/** @type {(event: MouseEvent, element: Element) => number} */
const shareAt = (event, element) => (event.clientX - element.getBoundingClientRect().left - MARGIN.left) / plotWidth();
/** @param {MouseEvent} event */
const turnAt = (event) => view.start + Math.floor(Math.min(Math.max(shareAt(event, chart), 0), 0.9999) * view.count);

/** @param {PointerEvent} event */
function hover(event) {
	const index = turnAt(event);
	const turn = turns[index];
	const isOnMark = event.target instanceof Element && event.target.closest(".mark");
	tip.hidden = !turn || Boolean(isOnMark) || event.type === "pointerleave";
	cursor.setAttribute("visibility", tip.hidden ? "hidden" : "visible");
	if (!turn) return;
	fill(tip, turnView(index, turn));
	const x = xOf(index + 0.5);
	for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(x));
	tip.style.left = `${Math.max(x > chart.clientWidth / 2 ? x - tip.offsetWidth - 12 : x + 12, 0)}px`;
}

/** Marks a decision as chosen, and brings it into view. @param {number} index */
export function reveal(index) {
	view.chosen = index;
	const turn = overview.events[index]?.turn ?? view.start;
	const isInView = turn >= view.start && turn <= view.start + view.count;
	look(isInView ? view.start + view.count / 2 : turn, view.count);
}

/** @param {(index: number) => void} choose is called with the decision that is clicked */
export function startChart(choose) {
	onChoose = choose;
	/** @param {number} factor */
	const zoom = (factor) => () => look(view.start + view.count / 2, view.count * factor);
	byId("zoom-in").onclick = zoom(1 / 2);
	byId("zoom-out").onclick = zoom(2);
	byId("zoom-all").onclick = zoom(turns.length);
	chart.onpointermove = chart.onpointerleave = hover;
	chart.onclick = (event) => openEntry(`#${turns[turnAt(event)]?.[0]}`);
	map.onpointerdown = map.onpointermove = (event) => {
		if (event.buttons !== 1) return;
		map.setPointerCapture(event.pointerId);
		look(shareAt(event, map) * turns.length, view.count);
	};
	// A long session opens on its end, with no more cuts than can be told apart.
	look(turns.length, turns.length * Math.min(plotWidth() / (2 * MARK_PX * overview.totals.cuts), 1));
	new ResizeObserver(zoom(1)).observe(chart);
}
