// Getting about in the report, in a real browser: by its address, with the keyboard alone, and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Home } from "./support/index.ts";
import {
	exchange,
	heading,
	isOnScreen,
	longSession,
	numberIn,
	open,
	openGenerated,
	PHONE,
	piCut,
	RECORDED,
	session,
	showTab,
} from "./support/report.ts";

const hashOf = (page) => new URL(page.url()).hash;
const untilHash = (page, hash) => page.waitForURL((url) => url.hash === hash);
const turnOf = async (page) => numberIn(await page.locator("#turn").innerText());
const focused = (page) => page.locator(":focus");

/** Waits until any scrolling has come to rest. */
const settled = (page) => page.waitForTimeout(400);

test("Back, Forward and reload keep the cut, the tab and the entry", async (t) => {
	const page = await openGenerated(new Home(t));
	const atFirst = await heading(page);
	await page.getByRole("option", { name: /^Cut 2 / }).click();
	await showTab(page, "Changes");
	const pointer = await page.locator("#detail h2 .pointer").innerText();
	await page.locator("#detail h2 .pointer").click();
	await page.getByRole("button", { name: "Previous entry" }).click();
	const entry = numberIn(pointer) - 1;
	assert.equal(hashOf(page), `#cut=2&tab=changes&entry=${entry}`);

	await page.reload();
	assert.equal(numberIn(await page.locator("dialog h2").innerText()), entry);
	await page.goBack();
	await page.locator("dialog").waitFor({ state: "hidden" });
	assert.equal(await heading(page), `Cut 2 after ${pointer}`);
	assert.equal(await page.locator("#detail [aria-pressed=true]").innerText(), "Changes");
	await page.goForward();
	await page.getByRole("button", { name: "Close" }).click();
	await untilHash(page, "#cut=2&tab=changes");

	await page.goBack();
	await page.goBack();
	assert.equal(await heading(page), atFirst);
});

test("a link opens on its cut or its entry, and one that names nothing on the last cut", async (t) => {
	const page = await openGenerated(new Home(t), { ...PHONE, hash: "#cut=2&entry=5" });
	assert.match(await page.locator("dialog h2").innerText(), /^#5 /);
	await page.keyboard.press("Escape");
	await untilHash(page, "#cut=2");
	assert.match(await heading(page), /^Cut 2 /);
	assert.ok(await isOnScreen(page.locator("#detail h2")));

	const cuts = page.locator("#events .cut[role=option]");
	await page.goto(await cuts.first().evaluate((link) => link.href));
	assert.match(await heading(page), /^Cut 1 /);
	await page.goto(page.url().replace(/#.*/, "#cut=999&tab=%3Cb%3E&entry=constructor"));
	assert.match(await heading(page), new RegExp(`^Cut ${await cuts.count()} `));
	assert.ok(await page.locator("dialog").isHidden());
});

for (const [screen, options] of Object.entries({ laptop: { viewport: { width: 1280, height: 600 } }, phone: PHONE })) {
	test(`on a ${screen}, choosing a cut shows its start, from above and from far below`, async (t) => {
		const page = await openGenerated(new Home(t), options);
		const start = [page.locator(".facts"), page.locator(".section > summary").first()];
		await page.locator("#chart .mark.cut .target").nth(1).click();
		for (const part of start) assert.ok(await isOnScreen(part));

		await page.evaluate("scrollTo(0, 2500)");
		await page.locator("#events [aria-selected=true] ~ .cut").first().click();
		for (const part of start) assert.ok(await isOnScreen(part));
	});
}

test("scrolling in an entry, or beside it, leaves the page where it was", async (t) => {
	const home = new Home(t);
	const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at}`).join("\n");
	const page = await open(home, session(home, [...exchange("Short.", lines(100)), piCut(lines(500))]));
	await page.evaluate("scrollTo(0, 300)");
	await page.locator("#detail h2 .pointer").click();
	const before = await page.evaluate("scrollY");
	const scrollAround = async () => {
		for (const x of [600, 600, 10]) {
			await page.mouse.move(x, 150);
			await page.mouse.wheel(0, 3000);
			await settled(page);
		}
		await page.keyboard.press("End");
		await settled(page);
		assert.equal(await page.evaluate("scrollY"), before);
	};

	await scrollAround();
	assert.ok((await page.locator("#entry-text").evaluate((text) => text.scrollTop)) > 0);
	await page.keyboard.press("ArrowLeft");
	assert.equal(await page.locator("dialog .text").innerText(), "Short.");
	await scrollAround();
	await page.mouse.click(10, 150);
	await untilHash(page, "");
	assert.equal(await page.evaluate("scrollY"), before);
});

test("the keyboard reads a turn's numbers, and opens its reply", async (t) => {
	const home = new Home(t);
	const counted = (input) => ({ usage: { input, output: 1, cacheRead: 0, cacheWrite: 0 } });
	const entries = [1000, 1234, 1500].flatMap((input) => {
		const [prompt, reply] = exchange("Go on.", `I was sent ${input}.`);
		return [prompt, { ...reply, message: { ...reply.message, ...counted(input) } }];
	});
	const page = await open(home, session(home, entries));
	while ((await page.locator("#chart:focus").count()) === 0) await page.keyboard.press("Tab");
	await page.keyboard.press("Home");
	await page.keyboard.press("ArrowRight");

	assert.match(await page.locator("#turn").innerText(), /^Turn 2 1,234 tokens/);
	assert.match(await focused(page).getAttribute("aria-valuetext"), /^Turn 2 1,234 tokens.*prompts \d/);
	await page.keyboard.press("Enter");
	assert.equal(await page.locator("dialog .text").innerText(), "I was sent 1234.");
	await page.keyboard.press("Escape");
	assert.equal(await focused(page).getAttribute("id"), "chart");
});

test("a list of 400 cuts is one stop for Tab, and its keys are one step for Back", async (t) => {
	const home = new Home(t);
	const page = await open(home, longSession(home, 400, 2));
	await page.locator("#turn-next").focus();
	await page.keyboard.press("Tab");
	assert.match(await focused(page).innerText(), /^Cut 400 /);

	for (const [key, number] of Object.entries({ ArrowUp: 399, Home: 1, PageDown: 2, ArrowDown: 3 })) {
		await page.keyboard.press(key);
		assert.equal(numberIn(await heading(page)), number);
		assert.equal(numberIn(await focused(page).innerText()), number);
		assert.ok(await isOnScreen(focused(page)), key);
	}
	await page.keyboard.press("Tab");
	assert.equal(await page.locator("#detail :focus").count(), 1);
	await page.goBack();
	assert.equal(numberIn(await heading(page)), 400);
});

test("on a phone, a tap shows a turn's numbers, and the buttons step to the next", async (t) => {
	const page = await openGenerated(new Home(t), PHONE);
	await page.getByRole("button", { name: "All", exact: true }).tap();
	const before = await turnOf(page);
	await page.locator("#chart").tap({ position: { x: 100, y: 210 } });
	const tapped = await turnOf(page);

	assert.ok(tapped < before / 2);
	assert.ok(await page.locator("dialog").isHidden());
	await page.getByRole("button", { name: "Next turn" }).tap();
	assert.equal(await turnOf(page), tapped + 1);
});

/** What is too small for a finger, lies over another mark, or sticks out of a phone's screen. */
const faultsForFingers = (page) =>
	page.evaluate(() => {
		const faults = document.documentElement.scrollWidth > 360 ? ["the page is too wide"] : [];
		for (const target of document.querySelectorAll("a, button, summary, .target, #map")) {
			// A pointer stands in running text, where it can have no more than the height of its line.
			const least = target.matches(".pointer") ? 24 : 44;
			const { width, height } = target.getBoundingClientRect();
			if (width > 0 && Math.min(width, height) < least - 0.5) faults.push(`${target.textContent}: ${width}×${height}`);
		}
		for (const kind of ["cut", "prune"]) {
			const boxes = [...document.querySelectorAll(`.mark.${kind} .target`)].map((it) => it.getBoundingClientRect());
			if (boxes.some((box, at) => at > 0 && box.left < boxes[at - 1].right - 0.5)) faults.push(`${kind}s overlap`);
		}
		return faults;
	});

test("on a phone, every target is large enough for a finger, however many cuts there are", async (t) => {
	const home = new Home(t);
	const page = await open(home, RECORDED, [], PHONE);
	for (const hash of ["#cut=2", "#cut=2&tab=changes", "#cut=2&tab=dropped", "#prune=1", "#prune=1&entry=3"]) {
		await page.goto(page.url().replace(/#.*|$/, hash));
		assert.deepEqual(await faultsForFingers(page), [], hash);
	}

	const long = await open(home, longSession(home, 400, 2), [], PHONE);
	await long.getByRole("button", { name: "All", exact: true }).tap();
	assert.deepEqual(await faultsForFingers(long), []);
	const target = long.locator("#chart .target").nth(2);
	const name = await target.textContent();
	await target.tap();
	assert.equal(await heading(long), name);
});
