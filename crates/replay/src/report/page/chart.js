// The plot of the context over the turns, and the map that moves it.

import { overview } from "./data.js";
import { byId, exact, fill, html, rough, svg } from "./dom.js";
import { openEntry } from "./entry.js";

const MARGIN = { left: 38, right: 12, top: 30, bottom: 20 };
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

/** Round numbers from 0 to at least `largest`. @type {(largest: number, most: number) => number[]} */
function ticks(largest, most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(largest / most, 1)));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit * most >= largest) ?? 10);
  return Array.from({ length: Math.ceil(Math.max(largest, 1) / step) + 1 }, (_, index) => index * step);
}

/** At most `most` columns, each the largest of the turns that it stands for. */
/** @type {(start: number, count: number, most: number) => {end: number, size: number, parts: number[]}[]} */
function columns(start, count, most) {
  const each = Math.ceil(count / Math.max(most, 1));
  return Array.from({ length: Math.ceil(count / each) }, (_, column) => {
    const end = Math.min(start + (column + 1) * each, start + count);
    const [, size, , parts] = turns.slice(start + column * each, end).reduce((a, b) => (b[1] > a[1] ? b : a));
    return { end, size, parts };
  });
}

/** @type {(left: number, floor: number, steps: [x: number, y: number][]) => string} */
const staircase = (left, floor, steps) =>
  `M${left} ${floor}${steps.map(([x, y]) => `V${y.toFixed(1)}H${x.toFixed(1)}`).join("")}V${floor}Z`;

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
    const d = staircase(MARGIN.left, floor, shown.map(({ end, parts }) => [xOf(end), yOf(height(parts))]));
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
  const isCrowded = inView.filter(([, event]) => event.cut).length * MARK_PX > plotWidth();
  return inView.map(([index, event]) => {
    const isChosen = index === view.chosen;
    const x = xOf(event.turn);
    const y = Math.max(yOf(turns[event.turn - 1]?.[1] ?? event.from), MARGIN.top) - 3;
    const isSmall = isCrowded && !isChosen;
    const name = event.cut ? `Cut ${event.cut.number}` : `Prune after #${event.after}`;
    const shapes = event.cut
      ? [
          !isSmall && svg("line", { x1: x, x2: x, y1: 20, y2: floor }),
          svg("circle", { class: "target", cx: x, cy: 12, r: isSmall ? 3 : 15 }),
          svg("circle", { class: "shape", cx: x, cy: 12, r: isSmall ? 1 : 10 }),
          !isSmall && svg("text", { x, y: 15.5, "text-anchor": "middle" }, [String(event.cut.number)]),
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
  map.classList.toggle("whole", view.count === turns.length);
  const [width, height] = [plotWidth(), map.clientHeight];
  /** @param {number} turn */
  const x = (turn) => MARGIN.left + (turn / turns.length) * width;
  const all = columns(0, turns.length, width);
  const tallest = overview.totals.largestRequest || 1;
  const d = staircase(x(0), height, all.map(({ end, size }) => [x(end), height * (1 - (0.9 * size) / tallest)]));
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

/** @param {number} part */
export function swatch(part) {
  const element = html("span", "swatch");
  element.style.background = `var(--part-${part})`;
  return element;
}

/** @param {PointerEvent} event */
function hover(event) {
  const index = turnAt(event);
  const turn = turns[index];
  const isOnMark = event.target instanceof Element && event.target.closest(".mark");
  tip.hidden = !turn || Boolean(isOnMark) || event.type === "pointerleave";
  cursor.setAttribute("visibility", tip.hidden ? "hidden" : "visible");
  if (!turn) return;
  const [reply, size, cached, parts] = turn;
  const rows = parts.map(
    (tokens, part) =>
      tokens > 0 && html("div", "bar", [html("span", "", [swatch(part), overview.parts[part]]), exact(tokens)]),
  );
  fill(tip, [
    html("div", "bar", [html("b", "", [`Turn ${exact(index + 1)}`]), html("b", "", [exact(size)])]),
    html("div", "quiet", [`#${reply} · ${Math.floor((100 * cached) / (size || 1))}% cached`]),
    ...rows.reverse(),
  ]);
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
