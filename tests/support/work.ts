import { read } from "./provider.ts";

/** The text of a report of about `tokens` tokens. Its first line is found in no other report. */
export function report(number, tokens = 3000) {
	const line = (at) => `row ${at} of report ${number}: the readings stayed within their usual range today`;
	const rows = Array.from({ length: Math.ceil((tokens * 4) / line(0).length) }, (_, at) => line(at));
	return [`opening words of report ${number}, filed under ledger_key_${number}x`, ...rows].join("\n");
}

/** Writes reports `from` to `to` into the project, and gives replies that read them, one a turn. */
export function readReports(home, from, to, tokens) {
	return Array.from({ length: to - from + 1 }, (_, index) => {
		const name = `report-${from + index}.txt`;
		home.write(name, report(from + index, tokens));
		return read(name);
	});
}
