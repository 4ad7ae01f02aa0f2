// The plot's arithmetic.

import { overview } from "./data.js";

/** @typedef {{end: number, size: number, parts: number[], threshold: number | null}} Column */

/** Round numbers from 0 to at least `largest`. @type {(largest: number, most: number) => number[]} */
export function ticks(largest, most) {
	const unit = 10 ** Math.floor(Math.log10(Math.max(largest / most, 1)));
	const step = unit * ([1, 2, 5].find((factor) => factor * unit * most >= largest) ?? 10);
	return Array.from({ length: Math.ceil(Math.max(largest, 1) / step) + 1 }, (_, index) => index * step);
}

/**
 * At most `most` columns, each the largest of the turns that it stands for.
 * @type {(start: number, count: number, most: number) => Column[]}
 */
export function columns(start, count, most) {
	const each = Math.ceil(count / Math.max(most, 1));
	return Array.from({ length: Math.ceil(count / each) }, (_, column) => {
		const end = Math.min(start + (column + 1) * each, start + count);
		const within = overview.turns.slice(start + column * each, end);
		const [, size, , parts, threshold] = within.reduce((a, b) => (b[1] > a[1] ? b : a));
		return { end, size, parts, threshold };
	});
}

/** @type {(left: number, floor: number, steps: [x: number, y: number][]) => string} */
export const staircase = (left, floor, steps) =>
	`M${left} ${floor}${steps.map(([x, y]) => `V${y.toFixed(1)}H${x.toFixed(1)}`).join("")}V${floor}Z`;

/**
 * A line of steps, with a gap where one has no height.
 * @type {(left: number, steps: [x: number, y: number | null][]) => string}
 */
export function stepLine(left, steps) {
	let path = "";
	for (const [index, [x, y]] of steps.entries()) {
		if (y === null) continue;
		const [from, before] = steps[index - 1] ?? [left, null];
		if (before === null) path += `M${from.toFixed(1)} ${y.toFixed(1)}`;
		else if (before !== y) path += `V${y.toFixed(1)}`;
		if (steps[index + 1]?.[1] !== y) path += `H${x.toFixed(1)}`;
	}
	return path;
}

/**
 * Rising `places`, moved apart until each has `gap` to itself and none is past `last`.
 * @type {(places: number[], gap: number, last: number) => number[]}
 */
export function spread(places, gap, last) {
	let previous = -Infinity;
	return places.map((place, index) => {
		previous = Math.min(Math.max(place, previous + gap), last - gap * (places.length - 1 - index));
		return previous;
	});
}
