// `pifold report`, in a real browser: its figures, its plot, and what it suggests.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Home, PROGRAMS } from "./support/index.ts";
import {
	exchange,
	heading,
	isOnScreen,
	longSession,
	numberIn,
	open,
	openGenerated,
	piCut,
	RECORDED,
	SMALL_WINDOW,
	said,
	session,
	showTab,
} from "./support/report.ts";

const MARKUP = '</script><img src=x onerror="window.wasRun = true"><!--<script>';
const KEY = `ghp_${"a1B2".repeat(9)}`;

const figure = (page, name) => page.locator("#figures .card", { hasText: name }).innerText();
const threshold = (page) => page.locator("#legend li", { hasText: "threshold" }).innerText();

/** Runs a command that the page printed, in a shell, in a folder that has nothing to do with the session. */
function runAsPrinted(home, command) {
	const cwd = join(home.path, "elsewhere");
	mkdirSync(cwd, { recursive: true });
	const env = { ...home.env, PATH: `${PROGRAMS}:${home.env.PATH}` };
	return {
		cwd,
		stdout: execFileSync("sh", ["-c", command], { cwd, env, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" }),
	};
}

test("a click on a cut shows its summary and its changes, and a pointer opens its entry", async (t) => {
	const home = new Home(t);
	const [file] = home.generate({ entries: 250, linear: true });
	const page = await open(home, file, SMALL_WINDOW);
	const [{ simulated }] = home.json("simulate", file, ...SMALL_WINDOW);
	assert.equal(await page.locator("#chart .mark.cut").count(), simulated.cuts);
	assert.match(await page.locator("#legend").innerText(), /summary.*prompts.*tool results/s);

	await page.locator("#chart .mark.cut .target").nth(1).click();
	assert.match(await page.locator("#detail").innerText(), /^Cut 2 after #\d+.*Goal.*Files/s);
	await showTab(page, "Changes");
	assert.ok((await page.locator("#detail .line.added").count()) > 0);
	assert.ok((await page.locator("#detail .line.removed mark").count()) > 0);

	await showTab(page, "Summary");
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
		piCut(`## ${MARKUP}\n${MARKUP} ${KEY}`, { timestamp: MARKUP }),
		said("assistant", "Done."),
	];
	const page = await open(home, session(home, entries, { cwd: MARKUP, name: `${MARKUP}.jsonl` }));

	assert.equal(await page.locator("h1").innerText(), `${MARKUP} [secret]`);
	assert.ok((await page.locator(".command").innerText()).includes(MARKUP));
	for (const tab of ["Changes", "Summary"]) {
		await showTab(page, tab);
		assert.ok((await page.locator("#detail").innerText()).includes(`${MARKUP} [secret]`));
	}
	await showTab(page, "Dropped");
	await page.locator("#detail .about .pointer").first().click();
	for (const number of [1, 2, 3]) {
		const shown = await page.locator("dialog").innerText();
		assert.ok(shown.startsWith(`#${number} `) && shown.includes(MARKUP), shown);
		assert.equal(await page.locator("img").count(), 0);
		await page.getByRole("button", { name: "Next entry" }).click();
	}
	assert.equal(await page.evaluate("window.wasRun"), undefined);
	assert.ok(!readFileSync(join(home.project, "report.html"), "utf8").includes(KEY.slice(0, 12)));
});

test("the page follows the system's colours", async (t) => {
	const page = await open(new Home(t), RECORDED);
	for (const colorScheme of ["light", "dark"]) {
		await page.emulateMedia({ colorScheme });
		const [red] = (await page.evaluate("getComputedStyle(document.body).backgroundColor")).match(/\d+/);
		assert.equal(red < 128, colorScheme === "dark");
	}
});

test("a long session opens on its end, and can be zoomed out to the whole", async (t) => {
	const home = new Home(t);
	const page = await open(home, longSession(home, 400, 50));
	const marks = page.locator("#chart .mark.cut");

	assert.match(await page.locator("#detail").innerText(), /^Cut 400 after #40000.*summary 19999/s);
	assert.ok((await marks.count()) < 50);
	await page.getByRole("button", { name: "All", exact: true }).click();
	assert.equal(await marks.count(), 400);
	await page.getByRole("option").first().click();
	assert.equal(await heading(page), "Cut 1 after #100");
});

test("a simulation's threshold is a line at its height in the plot", async (t) => {
	const home = new Home(t);
	const [file] = home.generate({ entries: 250, linear: true });
	const page = await open(home, file, ["--set", "cutAtTokens=20000"]);
	const heightOf = (locator) => locator.evaluate((element) => element.getBBox().y);
	const row = (await page.locator("#chart > text").allTextContents()).indexOf("20k");

	assert.equal(numberIn(await threshold(page)), 20_000);
	assert.equal(await page.locator("#chart text.threshold").textContent(), "threshold 20k");
	const [line, grid] = [page.locator("#chart path.threshold"), page.locator("#chart .grid").nth(row)];
	assert.ok(Math.abs((await heightOf(line)) - (await heightOf(grid))) < 0.1);
});

test("a recording's threshold follows /fold threshold and /fold off, and none is made up", async (t) => {
	const home = new Home(t);
	const page = await open(home, RECORDED);
	const entries = home.json("show", RECORDED);
	const afterPrompt = async (words) => {
		const reply = entries.find((entry) => entry.text.startsWith(words)).number + 1;
		await page.locator("#chart").press("Home");
		while (numberIn(await page.locator("#turn-reply").innerText()) < reply) await page.keyboard.press("ArrowRight");
		return threshold(page);
	};
	const [, explained] = /asked to reset: .* threshold of ([\d,]+)/.exec(home.pifold("replay", RECORDED, "--explain"));

	assert.equal(await afterPrompt("Read the reports"), `threshold ${explained}`);
	assert.equal(await afterPrompt("Go on, past the limit."), "threshold 3,500");
	assert.equal(await afterPrompt("Go on, past Pi's threshold."), "threshold none");

	const plain = await open(home, session(home, exchange("Hello.")));
	assert.equal(await threshold(plain), "threshold not recorded");
	assert.equal(await plain.locator("#chart .threshold").count(), 0);
});

test("the bill is in dollars, or else in tokens, and its caveat is on the first screen", async (t) => {
	const home = new Home(t);
	const unpriced = await openGenerated(home);
	assert.match(await figure(unpriced, "Estimated bill"), /[\d.]+[kM] tokens/);
	assert.match(await unpriced.locator("#caveat").innerText(), /simulation.*extra turns.*input only/);
	assert.ok(await isOnScreen(unpriced.locator("#caveat")));

	execFileSync(join(PROGRAMS, "pifold-generate"), [home.project, "--priced"]);
	const priced = await open(home, "0.jsonl", SMALL_WINDOW);
	const [{ simulatedDollars, recordedDollars }] = home.json("simulate", "0.jsonl", ...SMALL_WINDOW);
	const shown = (await figure(priced, "Estimated bill")).match(/\$[\d.]+/g);
	assert.deepEqual(shown, [`$${simulatedDollars.toFixed(2)}`, `$${recordedDollars.toFixed(2)}`]);
});

test("a simulation shows what it loses beside what it saves, and a recording does not", async (t) => {
	const home = new Home(t);
	const [file] = home.generate({ entries: 600, linear: true });
	const page = await open(home, file, SMALL_WINDOW);
	const [{ recorded, simulated }] = home.json("simulate", file, ...SMALL_WINDOW);
	const { namesUnseen, namesUsed, rereads, quotingEdits } = simulated;

	assert.ok(namesUnseen > recorded.namesUnseen);
	assert.deepEqual((await page.locator("#losses").innerText()).match(/\d[\d,]*/g).map(numberIn), [
		...[namesUnseen, namesUsed, recorded.namesUnseen],
		...[rereads, quotingEdits, recorded.rereads],
	]);
	assert.ok(await (await open(home, file)).locator("#losses").isHidden());
});

test("a session with no reply says so, and shows no empty plot", async (t) => {
	const home = new Home(t);
	const empty = await open(home, session(home, []));
	assert.match(await empty.locator("main").innerText(), /^Nothing to plot yet\s+This session is empty\.[^\n]*$/);

	const unanswered = await open(home, session(home, [said("user", "Is anyone there?")]));
	assert.ok(await unanswered.locator("#plot").isHidden());
	await unanswered.locator("#notice .pointer").click();
	assert.equal(await unanswered.locator("dialog .text").innerText(), "Is anyone there?");
});

test("each command that the page suggests works as printed, for a file that is in no store", async (t) => {
	const home = new Home(t);
	const name = "it's a $HOME session.jsonl";
	session(home, [...exchange("First."), ...exchange("Second."), ...exchange("Third.")], { name });

	const page = await open(home, name, ["--leaf", "e3"]);
	for (const expected of [/window of 131,072/, /window of 32,768/]) {
		const { cwd } = runAsPrinted(home, await page.locator("#notice .command").innerText());
		await page.goto(`file://${cwd}/simulated.html`);
		assert.match(await page.locator("#about").innerText(), expected);
		assert.match(await figure(page, "Turns"), /4 entries/);
	}

	const long = "More than a page holds.\n".repeat(360_000).trim();
	session(home, exchange("Go.", long), { name });
	const clipped = await open(home, name, [], { hash: "#entry=2" });
	assert.ok(runAsPrinted(home, await clipped.locator("dialog .command").textContent()).stdout.includes(long));
});
