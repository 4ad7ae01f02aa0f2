/** The sub-commands that steer a branch. Each is written to the session, so that it can be replayed. */

import { announce } from "./announcements.ts";
import { INSISTENT } from "./daemon.ts";
import { counted, tell, tokens } from "./display.ts";
import type { Command, Made, Outlook } from "./protocol.ts";
import type { Invocation, Subcommand } from "./subcommand.ts";

const LOW_THRESHOLD_TOKENS = 8000;

export const cut: Subcommand = {
	name: "cut",
	takes: "[keep:N] [prompt]",
	about: "Cut now, keep the last N prompts, then send the prompt",
	async run(invocation) {
		const { pi, ctx, words } = invocation;
		const [, keep, prompt = ""] = /^(?:keep(?:[:=]\s*|\s+(?=\d+$))(\S*)\s*)?(.*)$/is.exec(words) ?? [];
		const isMistyped = keep === undefined ? /^(keep\s+|\w+[:=])\d+(\s|$)/i.test(words) : !/^\d{1,6}$/.test(keep);
		if (isMistyped) {
			ctx.ui.setEditorText(`/fold cut ${words}`);
			throw new Error("to keep the last two prompts, say /fold cut keep:2");
		}
		const command: Command = { name: "cut", keep: keep === undefined ? null : Number(keep) };
		const nothing = `There is nothing to cut${command.keep ? ` before the last ${counted(command.keep, "prompt")}` : ""}.`;
		await steer(invocation, command, (made) => (made ? undefined : nothing));
		if (prompt) pi.sendUserMessage(prompt, { deliverAs: "steer" });
	},
};

export const prune: Subcommand = {
	name: "prune",
	about: "Shrink old tool results to recaps now",
	run: (invocation) =>
		steer(invocation, { name: "prune" }, (made) => (made ? undefined : "There is nothing to prune.")),
};

export const reset: Subcommand = {
	name: "reset",
	about: "Write the pruned results back",
	run: (invocation) =>
		steer(invocation, { name: "reset" }, (made) => (made ? undefined : "No pruned result can be written back.")),
};

export const on: Subcommand = {
	name: "on",
	about: "Prune and cut early on this branch",
	run: (invocation) => steer(invocation, { name: "on" }, () => "Pruning and early cuts are on."),
};

export const off: Subcommand = {
	name: "off",
	about: "Stop pruning and early cuts on this branch",
	run: (invocation) =>
		steer(invocation, { name: "off" }, () => "Pruning and early cuts are off. A full context is still cut."),
};

export const threshold: Subcommand = {
	name: "threshold",
	takes: "N|default",
	about: "Set the size at which this branch is cut, such as 80k or 60%",
	question: "Cut at what size? For example 60%, 80k, or default",
	async run(invocation) {
		const command = await invocation.link.ask(invocation.ctx, () => ({ parseThreshold: invocation.words }));
		const value = command.name === "threshold" ? command.value : null;
		await steer(invocation, command, (_, { cutAt }) => {
			if (cutAt === null) return "Noted, though early cuts are off.";
			const cut = `This branch is cut at ${tokens(cutAt)} tokens`;
			if (value !== null && value > cutAt) return `${cut}, since the model's window has room for no more.`;
			const isLow = value !== null && cutAt < LOW_THRESHOLD_TOKENS;
			return isLow ? `${cut}. So low, nearly every turn may be cut; /fold threshold default undoes it.` : `${cut}.`;
		});
	},
};

export const tools: Subcommand = {
	name: "tools",
	about: "Choose the tools whose results are never pruned",
	async run(invocation) {
		const { pi, link, ctx } = invocation;
		if (!ctx.hasUI) throw new Error("set excludeTools in pifold.json; the picker needs Pi's interface");
		const { outlook } = await link.ask(ctx, (caller) => ({ status: { branch: caller } }));
		const spared = new Set(outlook.excludeTools);
		const names = [...new Set([...pi.getActiveTools(), ...spared])].filter((name) => name !== "fold_recall");
		for (;;) {
			const rows = names.map((name) => `[${spared.has(name) ? "x" : " "}] ${name}`);
			const choice = await ctx.ui.select("Never prune the results of", [...rows, "Done"]);
			if (choice === undefined) return tell(ctx, "Nothing was changed. To save a choice, pick Done.");
			const name = names[rows.indexOf(choice)];
			if (name === undefined) break;
			if (!spared.delete(name)) spared.add(name);
		}
		const exclude = [...spared];
		await steer(invocation, { name: "tools", exclude }, () => `Never pruned: ${exclude.join(", ") || "no tool"}.`);
	},
};

/** What to tell the person, given the decision that they asked for, if there was one. That has its own line. */
type Outcome = (made: Made | undefined, outlook: Outlook) => string | undefined;

async function steer({ pi, link, ctx }: Invocation, command: Command, outcome: Outcome): Promise<void> {
	link.note({ command });
	if (!ctx.isIdle()) return tell(ctx, `/fold ${command.name} takes effect when this turn ends.`);
	const answer = await link.decide(ctx, "request", INSISTENT);
	if (!answer) {
		return tell(ctx, `pifold is not available. Run \`pifold doctor\`, and then /fold ${command.name} again.`, "error");
	}
	const isAsked = ({ rule }: Made): boolean => rule === "asked" || rule === "askedToReset";
	const said = outcome(answer.made.find(isAsked), answer.outlook);
	if (said) tell(ctx, said);
	announce(pi, ctx, answer.made);
}
