// One turn's numbers, beneath the plot. They are its legend too.

import { overview } from "./data.js";
import { byId, counted, dotted, exact, fill, html, refill } from "./dom.js";
import { pointerTo } from "./pointers.js";

const usedParts = [...overview.parts.entries()].filter(([part]) => overview.turns.some((turn) => turn[3][part]));
const hasThreshold = overview.turns.some((turn) => turn[4]);

/** @type {(swatch: string, name: string, value: string) => HTMLElement} */
const legendItem = (swatch, name, value) =>
	html("li", "", [html("span", `swatch ${swatch}`), `${name} `, html("b", "", [value])]);

/** Shows a turn's numbers, and gives them in words. @param {number} index */
export function showTurn(index) {
	const [reply = 0, size = 0, cached = 0, parts = [], threshold] = overview.turns[index] ?? [];
	const link = Object.assign(pointerTo(reply), { id: "turn-reply" });
	refill(byId("turn"), [
		html("b", "", [`Turn ${exact(index + 1)} `]),
		html(
			"span",
			"quiet",
			dotted([counted(size, "token"), `${Math.floor((100 * cached) / (size || 1))}% cached`, ["reply ", link]]),
		),
	]);
	const items = usedParts.map(([part, name]) => legendItem(`part-${part}`, name, exact(parts[part] ?? 0)));
	const unknown = overview.simulation || hasThreshold ? "none" : "not recorded";
	items.push(legendItem("threshold", "threshold", threshold ? exact(threshold) : unknown));
	fill(byId("legend"), items);
	return [byId("turn"), ...items].map((element) => element.textContent).join(", ");
}
