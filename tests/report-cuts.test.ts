// What the report shows of one cut or prune, in a real browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Home } from "./support/index.ts";
import {
	exchange,
	isOnScreen,
	numberIn,
	open,
	openGenerated,
	PHONE,
	piCut,
	RECORDED,
	SMALL_WINDOW,
	said,
	session,
	showTab,
} from "./support/report.ts";

const markdown = (second) => `Words before any heading, on pull request #2.

# Checkpoint
## Progress
### Done
- the parser

## Notes
First notes 🙂.
\`\`\`sh
# install it
~~~
[section]
\`\`\`

## Notes
${second}

<read-files>
src/parser.ts
</read-files>`;

const texts = (page, selector) => page.locator(selector).allTextContents();
const trimmed = async (page, selector) => (await texts(page, selector)).map((text) => text.trim());
const linesOf = (file) => readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);

test("a summary in Markdown is shown as it was written, and compared section by section", async (t) => {
	const home = new Home(t);
	const [old, summary] = [markdown("🙂 The second notes say yes."), markdown("🙂 The second notes say no.")];
	const page = await open(home, session(home, [...exchange("One."), piCut(old), ...exchange("Two."), piCut(summary)]));

	assert.equal(await page.locator(".sections").textContent(), summary);
	const headings = ["# Checkpoint", "## Progress", "### Done", "## Notes", "## Notes", "<read-files>"];
	assert.deepEqual(await trimmed(page, ".section > summary"), headings);
	assert.equal(await page.locator(".sections .pointer").count(), 0);

	await showTab(page, "Changes");
	const unchanged = ["No heading", "Checkpoint", "Progress", "Done", "Notes"].map((name) => `${name} unchanged`);
	assert.deepEqual(await texts(page, ".section > summary"), [...unchanged, "Notes +1 −1", "read-files unchanged"]);
	assert.deepEqual(await texts(page, "mark"), ["yes", "no"]);
});

test("each of pifold's summaries is shown as it was written, with every pointer", async (t) => {
	const home = new Home(t);
	const page = await open(home, RECORDED);
	const written = linesOf(RECORDED).filter((entry) => entry.type === "compaction");

	assert.equal(await page.locator("#events .cut[role=option]").count(), written.length);
	for (const [index, { summary }] of written.entries()) {
		await page.locator("#events .cut[role=option]").nth(index).click();
		assert.equal(await page.locator(".sections").textContent(), summary);
		assert.deepEqual(await texts(page, ".sections .pointer"), summary.match(/#\d+/g) ?? []);
	}
});

test("a number that is only quoted, as in `Merge pull request #2`, is no pointer", async (t) => {
	const home = new Home(t);
	const command = "git commit -m 'Merge pull request #2'";
	const entries = [
		...exchange("Thanks.", "Sure."),
		said("user", "🙂 Always squash, and merge this:\n#2 is the pull request"),
		said("assistant", [{ type: "toolCall", id: "c", name: "bash", arguments: { command } }]),
		said("toolResult", "[main 9f3c2ab] Merge pull request #2", { toolCallId: "c", toolName: "bash" }),
		said("assistant", "I merged pull request #2 into main."),
		{ type: "branch_summary", summary: "That branch closed #2 too." },
		...Array.from({ length: 12 }, (_, at) => exchange(`Go on ${at}?`, "Filler text. ".repeat(500))).flat(),
	];
	const page = await open(home, session(home, entries), SMALL_WINDOW, { hash: "#cut=1" });

	for (const tab of ["Summary", "Changes"]) {
		await showTab(page, tab);
		assert.match(await page.locator(".sections").textContent(), /\] Merge pull request #2/);
		const afterPointers = await page
			.locator(".sections .pointer", { hasText: /^#2$/ })
			.evaluateAll((links) => links.map((link) => link.nextSibling.textContent));
		assert.deepEqual(
			afterPointers.filter((words) => !words.startsWith(" assistant: Sure.")),
			[],
		);
		assert.ok((await texts(page, ".sections .pointer")).includes("#3"));
	}
	await page.goto(page.url().replace(/#.*/, "#entry=7"));
	assert.equal(await page.locator("dialog .text").innerText(), "That branch closed #2 too.");
	assert.equal(await page.locator("dialog .pointer").count(), 0);
});

test("what a cut dropped has a tab of its own, and leaves out what the context still has", async (t) => {
	const home = new Home(t);
	const entries = [
		...exchange("Mend parseHeader and parseFooter in reader.ts.", "They call splitFrames."),
		piCut("We mend parseHeader in reader.ts, with keptHelper and tailHelper."),
		...exchange("Now use joinFrames and keptHelper."),
		...exchange("And then tailHelper."),
		piCut("We use keptHelper.", { firstKeptEntryId: "e5" }),
	];
	const page = await open(home, session(home, entries));
	await showTab(page, "Dropped");

	assert.match(await page.locator(".about").innerText(), /replaced the summary of cut 1 and #3 to #4 \(2 entries\)/);
	assert.deepEqual(await texts(page, ".section .text"), ["reader.ts", "parseHeader", "#3 joinFrames"]);
	assert.ok(await isOnScreen(page.locator(".section").first()));
	await page.getByRole("button", { name: "Previous cut" }).click();
	assert.deepEqual(await texts(page, ".section .text > div"), ["#1 parseFooter", "#2 splitFrames"]);
});

test("a long diff starts collapsed, and a section stays as it was left from cut to cut", async (t) => {
	const page = await openGenerated(new Home(t), { hash: "#cut=2&tab=changes" });
	const height = async () => (await page.locator("#detail").boundingBox()).height;
	const atFirst = await height();
	await page.getByRole("button", { name: "Expand all" }).click();
	assert.ok((await height()) > 2 * atFirst);

	await page.getByRole("button", { name: "Collapse all" }).click();
	await page.locator(".section > summary", { hasText: "Dialogue" }).click();
	await page.locator(".section[open] .line").first().waitFor({ state: "attached" });
	await page.getByRole("button", { name: "Next cut" }).click();
	const stillOpen = await texts(page, ".section[open] > summary");
	assert.ok(
		stillOpen.some((name) => name.startsWith("Dialogue")) && !stillOpen.some((name) => name.startsWith("Goal")),
	);
});

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
	test(`on a ${screen}, a recap is seen with its original, and each has its own size`, async (t) => {
		const home = new Home(t);
		const page = await open(home, RECORDED, [], { ...options, hash: "#prune=1" });
		const result = page.locator(".result").first();
		const [entry] = home.json("show", RECORDED, await result.locator(".pointer").innerText());
		const recap = linesOf(RECORDED).find((line) => line.type === "context_edit").replacement.content[0].text;
		const sizes = [entry.text, recap].map((text) => Math.ceil(text.length / 4));

		assert.equal(await result.locator(".recap .text").textContent(), recap);
		assert.ok((await result.locator(".original .text").textContent()).startsWith(entry.text.slice(0, 100)));
		assert.deepEqual((await result.locator("h4").allTextContents()).map(numberIn), sizes);

		// The last prune's result was not written back later.
		await page.locator("#events .prune[role=option]").last().click();
		await page.getByRole("link", { name: "Read on" }).first().click();
		for (const pane of ["original", "recap"]) assert.ok(await isOnScreen(page.locator(`dialog .${pane} .scroller`)));
	});
}

test("results that /fold reset wrote back are not shown as recaps", async (t) => {
	const page = await open(new Home(t), RECORDED);
	await page.getByRole("option", { name: /^Prune 3/ }).click();
	assert.match(await page.locator("#detail").innerText(), /asked to reset.*written back in full/s);
	assert.equal(await page.locator("#detail .recap").count(), 0);
});
