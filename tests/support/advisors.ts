import { until } from "./until.ts";

/** The row of `/fold status` that has this label. */
export async function statusRow(pi, label) {
	return new RegExp(`^${label} +(.*)$`, "m").exec(await pi.command("/fold status"))[1];
}

/** Waits until the row of `/fold status` that has this label matches, and gives it. */
export function untilRow(pi, label, pattern) {
	return until(`${label} says ${pattern}`, async () => pattern.exec(await statusRow(pi, label))?.input);
}

/** Everything that advisors have said, as the session records it. */
export async function adviceIn(pi) {
	return (await pi.entries("custom")).flatMap(({ data }) => data.advice ?? []);
}
