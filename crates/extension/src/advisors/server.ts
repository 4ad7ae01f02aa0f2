/** One request to a scorer's server. No error quotes the request or the reply, since either may hold the key. */

const REPLY_LIMIT_BYTES = 64_000;

export async function postJson(
	url: string,
	body: object,
	key: string | undefined,
	signal: AbortSignal,
): Promise<unknown> {
	const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
	const request = { method: "POST", headers, body: JSON.stringify(body), redirect: "manual", signal } as const;
	const response = await fetch(url, request).catch((error: { cause?: { code?: string } }) => {
		throw new Error(`could not connect to ${new URL(url).host} (${error.cause?.code ?? "check the url and the key"})`);
	});
	if (!response.ok) {
		await response.body?.cancel();
		throw new Error(`it answered ${response.status}${hint(response.status)}`);
	}
	const chunks: Uint8Array[] = [];
	let bytes = 0;
	for await (const chunk of response.body ?? []) {
		bytes += chunk.length;
		if (bytes > REPLY_LIMIT_BYTES) throw new Error(`its reply is too large, over ${REPLY_LIMIT_BYTES} bytes`);
		chunks.push(chunk);
	}
	try {
		return JSON.parse(Buffer.concat(chunks).toString());
	} catch {
		throw new Error("its reply is not JSON");
	}
}

function hint(status: number): string {
	if (status >= 300 && status < 400) return ", a redirect, which pifold does not follow";
	if (status === 401 || status === 403) return "; check the key that apiKeyEnv names";
	return status === 404 ? "; check the url, and that the server has the model" : "";
}
