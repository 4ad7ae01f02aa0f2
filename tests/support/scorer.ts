import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A System One server on loopback. */
export class Scorer {
	/** Each `{ path, headers, raw, body }` that it was sent. */
	requests = [];
	/** The score for a question's instructions. */
	score = (_instructions) => 0;
	/** Other ways to answer, by path: each takes the response and the request. */
	routes = {};

	static async start(home) {
		const scorer = new Scorer();
		const server = createServer((incoming, response) => scorer.#serve(incoming, response));
		await once(server.listen(0, "127.0.0.1"), "listening");
		scorer.stop = () => server.close().closeAllConnections();
		home.defer(scorer.stop);
		scorer.origin = `http://127.0.0.1:${server.address().port}`;
		scorer.url = `${scorer.origin}/v1/systemone`;
		return scorer;
	}

	/** A good reply to `request`, but for the scores that `score` gives. */
	answer({ body }, score = this.score) {
		const answer = ([id, { instructions }]) => [id, { type: "noul", noul: score(instructions) }];
		const answers = Object.fromEntries(Object.entries(body.questions).map(answer));
		return JSON.stringify({ model: body.model, answers, usage: { input_tokens: 500, output_tokens: 1 } });
	}

	async #serve(incoming, response) {
		const raw = await text(incoming);
		const request = { path: incoming.url, headers: incoming.headers, raw, body: JSON.parse(raw) };
		this.requests.push(request);
		const route = this.routes[request.path];
		if (route) return route(response, request);
		response.setHeader("content-type", "application/json").end(this.answer(request));
	}
}
