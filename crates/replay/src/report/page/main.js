// The heading, the figures, and the list of decisions.

import { reveal, startChart, swatch } from "./chart.js";
import { overview } from "./data.js";
import { nameOf, showDetail } from "./detail.js";
import { button, byId, counted, dotted, exact, fill, html, rough, when } from "./dom.js";

const { events, simulation, totals } = overview;

function showHeading() {
  document.title = `${overview.title} · pifold report`;
  fill(byId("title"), [overview.title]);
  const origin = simulation && `simulated with a window of ${counted(simulation.window, "token")}`;
  fill(byId("about"), [dotted([overview.cwd, when(overview.started), overview.session.slice(0, 8), origin])]);
  if (simulation) fill(byId("plot-title"), ["What the model would have been sent"]);
}

function showFigures() {
  /** @type {(key: keyof typeof totals, otherwise: string) => string} */
  const note = (key, otherwise) => (simulation ? `${rough(simulation.recorded[key])} as recorded` : otherwise);
  const replayed = events.filter((event) => event.why).length;
  const differing = events.filter((event) => event.replay?.differs).length;
  const verdict = differing > 0 ? `${exact(differing)} differ on replay` : `${exact(replayed)} checked by replay`;
  const figures = [
    ["Turns", exact(totals.requests), `${exact(overview.entries)} entries`],
    ["Cuts", exact(totals.cuts), note("cuts", replayed > 0 ? verdict : "none by pifold")],
    ["Prunes", exact(totals.prunes), counted(totals.edits, "result")],
    ["Mean request", rough(totals.meanRequest), note("meanRequest", `largest ${rough(totals.largestRequest)}`)],
    ["Estimated bill", rough(totals.billed), note("billed", "input tokens, at cache prices")],
  ];
  const card = (/** @type {string[]} */ [name, figure, remark]) =>
    html("div", "card", [html("dt", "quiet", [name]), html("dd", "figure", [figure]), html("dd", "quiet", [remark])]);
  fill(byId("figures"), figures.map(card));
}

function showLegend() {
  /** @param {number} part */
  const isUsed = (part) => overview.turns.some(([, , , parts]) => parts[part]);
  const parts = overview.parts.map((name, part) => isUsed(part) && html("li", "", [swatch(part), name]));
  const kinds = [...new Set(events.map((event) => event.kind))].sort();
  fill(byId("legend"), [...parts, ...kinds.map((kind) => html("li", "", [html("span", `swatch ${kind}`), kind]))]);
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
    Math.min(above, before, list.clientHeight - above - row.offsetHeight, list.clientWidth - before - row.offsetWidth) >= 0;
  if (!isVisible) list.scrollTo(row.offsetLeft - row.offsetWidth / 2, row.offsetTop - 2 * row.offsetHeight);
  reveal(index);
  showDetail(event);
}

function showList() {
  const rows = events.map((event, index) => {
    const name = [html("span", `swatch ${event.kind}`), nameOf(event)];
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
showLegend();
showList();
startChart(choose);
const lastCut = events.findLastIndex((event) => event.cut);
choose(lastCut < 0 ? events.length - 1 : lastCut);
