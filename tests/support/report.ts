// Opening the page that `pifold report` writes, and sessions to make it from.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.ts";
import { ROOT } from "./home.ts";

export const SMALL_WINDOW = ["--window", 32_768];
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
/** The real Pi recorded it, with every kind of decision in it. */
export const RECORDED = join(ROOT, "store-format/decisions/v2.jsonl");

const browser = await launchBrowser();
after(() => browser.close());

/** Opens the report of `file`. The test fails if the page reports an error, or asks for anything but itself. */
export async function open(home, file, args = [], { hash = "", ...options } = {}) {
	const output = join(home.project, "report.html");
	home.pifold("report", file, "-o", output, ...args);
	const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
	const troubles = [];
	page.setDefaultTimeout(120_000);
	page.on("pageerror", (error) => troubles.push(error.message));
	page.on("console", (message) => troubles.push(message.text()));
	page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
	home.defer(async () => {
		await page.close();
		assert.deepEqual(troubles, []);
	});
	await page.goto(pathToFileURL(output).href + hash);
	return page;
}

/** The report of a generated session that is cut several times. */
export const openGenerated = (home, options) =>
	open(home, home.generate({ entries: 250, linear: true })[0], SMALL_WINDOW, options);

/** A session file whose entries follow one another. */
export function session(home, entries, { cwd = "/app", name = "session.jsonl" } = {}) {
	const placed = entries.map((entry, at) => ({ id: `e${at}`, parentId: at > 0 ? `e${at - 1}` : null, ...entry }));
	const lines = [{ type: "session", version: 3, id: "s", cwd }, ...placed].map((entry) => JSON.stringify(entry));
	return home.write(name, lines.join("\n"));
}

export const said = (role, content, rest) => ({ type: "message", message: { role, content, ...rest } });

export const exchange = (prompt, reply = "Done.") => [said("user", prompt), said("assistant", reply)];

/** A cut that pifold did not make. */
export const piCut = (summary, rest) => ({ type: "compaction", summary, ...rest });

/** A session with one of those after every `every` turns. */
export function longSession(home, cuts, every) {
	const cut = (at) => (at % every === every - 1 ? [piCut(`summary ${at}`)] : []);
	return session(
		home,
		Array.from({ length: cuts * every }, (_, at) => [...exchange(`prompt ${at}`), ...cut(at)]).flat(),
	);
}

export const showTab = (page, name) => page.getByRole("button", { name: new RegExp(`^${name}$`, "i") }).click();

export const heading = (page) => page.locator("#detail h2").innerText();

/** Whether all of an element is on the screen, with nothing over its middle. */
export const isOnScreen = (locator) =>
	locator.evaluate((element) => {
		const { left, right, top, bottom } = element.getBoundingClientRect();
		const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
		return isInside && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
	});

export const numberIn = (text) => Number(/\d[\d,]*/.exec(text)[0].replaceAll(",", ""));
