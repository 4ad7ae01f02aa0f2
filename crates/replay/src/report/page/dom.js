// Making elements. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(parent: Element, children: Child[]) => void} */
export function fill(parent, children) {
	parent.replaceChildren();
	for (const child of children) if (child) parent.append(child);
}

/** @type {(tag: string, className: string, children?: Child[]) => HTMLElement} */
export function html(tag, className, children = []) {
	const element = Object.assign(document.createElement(tag), { className });
	fill(element, children);
	return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>, children?: Child[]) => SVGElement} */
export function svg(tag, attributes, children = []) {
	const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
	for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
	fill(element, children);
	return element;
}

/** @type {(children: Child[], onclick: () => void, properties?: Partial<HTMLButtonElement>) => HTMLElement} */
export const button = (children, onclick, properties) =>
	Object.assign(html("button", "", children), { onclick }, properties);

const exactly = new Intl.NumberFormat("en");
const roughly = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export const exact = (number) => exactly.format(number);

/** @param {number} number */
export const rough = (number) => roughly.format(number).replace("K", "k");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} time in ISO 8601 */
export const when = (time) => time && `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;

/** @param {(string | false | null | undefined)[]} facts */
export const dotted = (facts) => facts.filter(Boolean).join(" · ");
