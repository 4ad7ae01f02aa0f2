/** A host that embeds Pi through its SDK, with pifold. It answers its arguments in turn, and then compacts. */

import {
	createAgentSession,
	DefaultResourceLoader,
	getAgentDir,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { createPifold } from "pi-fold";

const resourceLoader = new DefaultResourceLoader({
	cwd: process.cwd(),
	agentDir: getAgentDir(),
	extensionFactories: [createPifold()],
});
await resourceLoader.reload();

// Nothing of a session in memory is stored.
const { session } = await createAgentSession({ resourceLoader, sessionManager: SessionManager.inMemory() });
try {
	await session.bindExtensions({});
	for (const prompt of process.argv.slice(2)) await session.prompt(prompt);
	console.log((await session.compact()).summary);
} finally {
	session.dispose();
}
