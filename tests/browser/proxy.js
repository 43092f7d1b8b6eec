// A loopback proxy between the page and the daemon. It records requests, and fails or holds the chosen ones.
import { EventEmitter, once } from "node:events";
import { createServer, request as send } from "node:http";
import { buffer } from "node:stream/consumers";

/** Patterns are matched against a request's `line`, such as "POST /v1/jobs", which leaves out the target's path prefix. */
export async function startProxy(target) {
  const { port, pathname: prefix } = new URL(target);
  const requests = [];
  const rules = new Set();
  const events = new EventEmitter().setMaxListeners(0);

  async function relay(incoming, response) {
    const { method, url: path, headers } = incoming;
    const body = await buffer(incoming);
    const request = { line: `${method} ${path.replace(prefix, "/")}`, path, headers, body, json: () => JSON.parse(body) };
    request.reply = new Promise((done) => response.on("close", () => done(request.answer)));
    requests.push(request);
    events.emit("request", request);
    for (const rule of [...rules]) if (rule.pattern.test(request.line) && (await rule.answers(response))) return;
    const [answer] = await once(send({ host: "127.0.0.1", port, method, path, headers, agent: false }).end(body), "response");
    request.answer = { status: answer.statusCode, headers: answer.headers };
    const bytes = await buffer(answer);
    response.writeHead(answer.statusCode, { ...answer.headers, connection: "close" }).end(bytes);
  }

  function addRule(pattern, answers, onEnd) {
    const rule = { pattern, answers };
    rules.add(rule);
    return () => {
      rules.delete(rule);
      onEnd?.();
    };
  }

  const server = createServer((incoming, response) => relay(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${prefix}`,
    /** The requests so far: { line, headers, body, json(), reply }. `reply` is a promise of the daemon's { status, headers }. */
    seen: (pattern = /^/) => requests.filter(({ line }) => pattern.test(line)),
    /** The next such request. Call it before the action that sends it. */
    next: (pattern) => new Promise((done) => events.on("request", (request) => pattern.test(request.line) && done(request))),
    /** Answers with the status, or without one drops the connection, until the returned function is called. */
    fail: (pattern, status) => addRule(pattern, (response) =>
      status ? response.writeHead(status, { "Content-Type": "text/html" }).end("<h1>No answer</h1>") : response.destroy()),
    /** Keeps requests waiting until the returned function is called. */
    hold(pattern) {
      let release;
      const released = new Promise((done) => (release = done));
      return addRule(pattern, () => released, release);
    },
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
