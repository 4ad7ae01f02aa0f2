/** What a sub-command of `/fold` is. */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Advisors } from "./advisors/index.ts";
import type { Link } from "./link.ts";

export interface Invocation {
	pi: ExtensionAPI;
	link: Link;
	advisors: Advisors;
	ctx: ExtensionCommandContext;
	/** What follows the sub-command's name. */
	words: string;
}

export interface Subcommand {
	name: string;
	takes?: string;
	about: string;
	/** What to ask when it is given no words, and needs some. */
	question?: string;
	run(invocation: Invocation): Promise<void>;
}
