import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Headless Chromium: the one that `PIFOLD_TEST_BROWSER` names, or else `chromium` on PATH. */
export function launchBrowser() {
	const executablePath =
		process.env.PIFOLD_TEST_BROWSER ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
	return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
