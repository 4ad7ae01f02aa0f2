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

/**
 * A button that goes one way through a list. At the end it is dimmed and not disabled, so that it keeps the focus.
 * @type {(id: string, sign: string, name: string, step: (() => void) | false) => HTMLElement}
 */
export const stepButton = (id, sign, name, step) =>
	button([sign], step || (() => {}), { id, title: name, ariaLabel: name, ariaDisabled: String(!step) });

/**
 * Like `fill`, but the focus stays with the element of the same id.
 * @type {(parent: Element, children: Child[]) => void}
 */
export function refill(parent, children) {
	const focused = parent.contains(document.activeElement) && document.activeElement?.id;
	fill(parent, children);
	if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * Whether a key or a click is the page's to answer. With these held, it is the browser's.
 * @param {KeyboardEvent | MouseEvent} event
 */
export const isPlain = (event) => !(event.altKey || event.ctrlKey || event.metaKey);

/** @type {(element: HTMLElement, actions: Record<string, () => void>) => void} */
export function onKeys(element, actions) {
	element.addEventListener("keydown", (event) => {
		const action = actions[event.key];
		if (!action || !isPlain(event)) return;
		event.preventDefault();
		action();
	});
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const exactly = new Intl.NumberFormat("en");
const roughly = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export const exact = (number) => exactly.format(number);

/** @param {number} number */
export const rough = (number) => roughly.format(number).replace("K", "k");

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${exact(count)} ${count === 1 ? one : many}`;

/** @param {string} time in ISO 8601 */
export const when = (time) => time && `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;

/** @param {(Child | Child[])[]} facts */
export const dotted = (facts) =>
	facts.filter(Boolean).flatMap((fact, index) => (index > 0 ? [" · ", fact].flat() : fact));
