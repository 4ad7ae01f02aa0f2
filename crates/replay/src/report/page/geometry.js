// The plot's arithmetic.

import { overview } from "./data.js";

/** Round numbers from 0 to at least `largest`. @type {(largest: number, most: number) => number[]} */
export function ticks(largest, most) {
	const unit = 10 ** Math.floor(Math.log10(Math.max(largest / most, 1)));
	const step = unit * ([1, 2, 5].find((factor) => factor * unit * most >= largest) ?? 10);
	return Array.from({ length: Math.ceil(Math.max(largest, 1) / step) + 1 }, (_, index) => index * step);
}

/**
 * At most `most` columns, each the largest of the turns that it stands for.
 * @type {(start: number, count: number, most: number) => {end: number, size: number, parts: number[]}[]}
 */
export function columns(start, count, most) {
	const each = Math.ceil(count / Math.max(most, 1));
	return Array.from({ length: Math.ceil(count / each) }, (_, column) => {
		const end = Math.min(start + (column + 1) * each, start + count);
		const [, size, , parts] = overview.turns.slice(start + column * each, end).reduce((a, b) => (b[1] > a[1] ? b : a));
		return { end, size, parts };
	});
}

/** @type {(left: number, floor: number, steps: [x: number, y: number][]) => string} */
export const staircase = (left, floor, steps) =>
	`M${left} ${floor}${steps.map(([x, y]) => `V${y.toFixed(1)}H${x.toFixed(1)}`).join("")}V${floor}Z`;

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
