/** Notices and the footer. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CUSTOM_TYPE, type Outlook } from "./protocol.ts";

export function tell(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error" = "info"): void {
	if (ctx.hasUI) ctx.ui.notify(inert(message), level);
	else process.stderr.write(`${inert(message)}\n`);
}

export function showOutlook(ctx: ExtensionContext, { size, cutAt, saved, isOff }: Outlook): void {
	const state = isOff ? "off" : cutAt === null ? tokens(size) : `${tokens(size)}/${tokens(cutAt)}`;
	showFooterItem(ctx, CUSTOM_TYPE, `pifold ${state}${saved > 0 ? ` · saved ${tokens(saved)}` : ""}`);
}

/** With no `text`, the item goes. */
export function showFooterItem(ctx: ExtensionContext, key: string, text: string | undefined): void {
	ctx.ui.setStatus(key, text && ctx.mode === "tui" ? ctx.ui.theme.fg("dim", text) : text);
}

/** A number of tokens, as Pi's footer writes it. */
export function tokens(count: number): string {
	if (count < 1000) return String(count);
	if (count < 9950) return `${(count / 1000).toFixed(1)}k`;
	return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1e6).toFixed(1)}M`;
}

export function counted(count: number, noun: string): string {
	return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `text`, with nothing in it that would steer a terminal, or turn its lines around. */
export function inert(text: string): string {
	return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function oneLine(text: string): string {
	return inert(text.replace(/\s+/g, " ").trim());
}

export function messageOf(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}
