// What the plot's colours mean, in all and for one turn.

import { overview } from "./data.js";
import { exact, html } from "./dom.js";

/** @import { Turn } from "./data.js" */

/** @param {number} part */
function labelOf(part) {
	const swatch = html("span", "swatch");
	swatch.style.background = `var(--part-${part})`;
	return [swatch, overview.parts[part]];
}

export function legendView() {
	const used = [...overview.parts.keys()].filter((part) => overview.turns.some(([, , , parts]) => parts[part]));
	const kinds = [...new Set(overview.events.map((event) => event.kind))].sort();
	const labels = [...used.map(labelOf), ...kinds.map((kind) => [html("span", `swatch ${kind}`), kind])];
	return labels.map((label) => html("li", "", label));
}

/** @type {(index: number, turn: Turn) => (HTMLElement | false)[]} */
export const turnView = (index, [reply, size, cached, parts]) => [
	html("div", "bar", [html("b", "", [`Turn ${exact(index + 1)}`]), html("b", "", [exact(size)])]),
	html("div", "quiet", [`#${reply} · ${Math.floor((100 * cached) / (size || 1))}% cached`]),
	...parts
		.map((tokens, part) => tokens > 0 && html("div", "bar", [html("span", "", labelOf(part)), exact(tokens)]))
		.reverse(),
];
