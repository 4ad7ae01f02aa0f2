// The commands that the page suggests. Each works as it is printed, in any folder.

import { overview, source } from "./data.js";
import { html } from "./dom.js";

/** As one word to a shell. @param {string} word */
const quoted = (word) => (/^[\w@+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(verb: string, rest: string[]) => HTMLElement} */
const commandView = (verb, rest) =>
	html("code", "command", [["pifold", verb, source?.path ?? overview.session, ...rest].map(quoted).join(" ")]);

/** @param {string} hash */
export const showCommand = (hash) => commandView("show", [hash]);

/** For the same branch as this page. @param {string[]} flags */
export function reportCommand(flags) {
	const point = [];
	if (source?.leaf) point.push(`--leaf=${source.leaf}`);
	if (source?.at) point.push(`--at=${source.at}`);
	return commandView("report", [...point, ...flags, "-o", "simulated.html"]);
}
