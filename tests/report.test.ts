// `pifold report`, in a real browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./support/browser.ts";
import { Home } from "./support/index.ts";

const MARKUP = '</script><img src=x onerror="window.wasRun = true"><!--<script>';
const KEY = `ghp_${"a1B2".repeat(9)}`;
const SMALL_WINDOW = ["--window", 32_768];

const browser = await launchBrowser();
after(() => browser.close());

/** Opens the report of `file`. The test fails if the page reports an error, or asks for anything but itself. */
async function open(home, file, args = [], options = {}) {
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
	await page.goto(pathToFileURL(output).href);
	return page;
}

/** A session file whose entries follow one another. */
function session(home, entries, cwd = "/app") {
	const placed = entries.map((entry, at) => ({ id: `e${at}`, parentId: at > 0 ? `e${at - 1}` : null, ...entry }));
	const lines = [{ type: "session", version: 3, id: "s", cwd }, ...placed].map((entry) => JSON.stringify(entry));
	return home.write("session.jsonl", lines.join("\n"));
}

const said = (role, content, rest) => ({ type: "message", message: { role, content, ...rest } });

test("a click on a cut shows its summary and its changes, and a pointer opens its entry", async (t) => {
	const home = new Home(t);
	const [file] = home.generate({ entries: 250, linear: true });
	const page = await open(home, file, SMALL_WINDOW);
	const [{ simulated }] = home.json("simulate", file, ...SMALL_WINDOW);
	assert.equal(await page.locator("#chart .mark.cut").count(), simulated.cuts);
	assert.match(await page.locator("#legend").innerText(), /summary.*prompts.*tool results/s);

	await page.locator("#chart .mark.cut .shape").nth(1).click({ force: true });
	assert.match(await page.locator("#detail").innerText(), /^Cut 2 after #\d+.*Goal.*Files/s);
	await page.getByRole("button", { name: "Changes" }).click();
	assert.ok((await page.locator("#detail .line.added").count()) > 0);
	assert.ok((await page.locator("#detail .line.removed mark").count()) > 0);

	await page.getByRole("button", { name: "Summary" }).click();
	const pointer = page.locator("#detail .text .pointer").first();
	const [entry] = home.json("show", file, await pointer.innerText());
	await pointer.click();
	assert.equal(await page.locator("dialog .text").first().innerText(), entry.text);
	await page.keyboard.press("Escape");
	assert.ok(await page.locator("dialog").isHidden());
});

test("session text is never markup, and secrets are masked", async (t) => {
	const home = new Home(t);
	const call = { type: "toolCall", id: "c", name: MARKUP, arguments: { [MARKUP]: MARKUP } };
	const entries = [
		said("user", `${MARKUP} ${KEY}`),
		said("assistant", [call]),
		said("toolResult", MARKUP, { toolCallId: "c", toolName: MARKUP }),
		{ type: "compaction", summary: `## ${MARKUP.slice(1, 30)}\n#1 #2 #3 ${MARKUP} ${KEY}`, timestamp: MARKUP },
		said("assistant", "Done."),
	];
	const page = await open(home, session(home, entries, MARKUP));

	assert.equal(await page.locator("h1").innerText(), `${MARKUP} [secret]`);
	for (const tab of ["Changes", "Summary"]) {
		await page.getByRole("button", { name: tab }).click();
		assert.ok((await page.locator("#detail").innerText()).includes(`${MARKUP} [secret]`));
	}
	await page.locator("#detail .text .pointer").first().click();
	for (const number of [1, 2, 3]) {
		const shown = await page.locator("dialog").innerText();
		assert.ok(shown.startsWith(`#${number} `) && shown.includes(MARKUP), shown);
		assert.equal(await page.locator("img").count(), 0);
		await page.getByRole("button", { name: "Next entry" }).click();
	}
	assert.equal(await page.evaluate("window.wasRun"), undefined);
	assert.ok(!readFileSync(join(home.project, "report.html"), "utf8").includes(KEY.slice(0, 12)));
});

test("the page follows the system's colours, and fits a phone", async (t) => {
	const home = new Home(t);
	const page = await open(home, home.generate({ entries: 250 })[0], SMALL_WINDOW, {
		viewport: { width: 360, height: 740 },
	});
	for (const [colorScheme, isDark] of [
		["light", false],
		["dark", true],
	]) {
		await page.emulateMedia({ colorScheme });
		const [red] = (await page.evaluate("getComputedStyle(document.body).backgroundColor")).match(/\d+/);
		assert.equal(red < 128, isDark);
	}
	for (const tab of ["Summary", "Changes"]) {
		await page.getByRole("button", { name: tab }).click();
		assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
	}
});

test("a long session opens on its end, and can be zoomed out to the whole", async (t) => {
	const home = new Home(t);
	const turn = (at) => [said("user", `prompt ${at}`), said("assistant", "Done.")];
	const cut = (at) => (at % 50 === 49 ? [{ type: "compaction", summary: `summary ${at}` }] : []);
	const entries = Array.from({ length: 20_000 }, (_, at) => [...turn(at), ...cut(at)]).flat();
	const page = await open(home, session(home, entries));
	const marks = page.locator("#chart .mark.cut");

	assert.match(await page.locator("#detail").innerText(), /^Cut 400 after #40000.*summary 19999/s);
	assert.ok((await marks.count()) < 50);
	await page.getByRole("button", { name: "All", exact: true }).click();
	assert.equal(await marks.count(), 400);
	await page.locator("#events button").first().click();
	assert.match(await page.locator("#detail").innerText(), /^Cut 1 after #100\b/);
});

test("a session with no reply yet has a page that says what to try", async (t) => {
	const home = new Home(t);
	const page = await open(home, session(home, []));
	assert.match(await page.locator("#detail").innerText(), /pifold report --simulate/);
});
