// The client behind a proxy on loopback, which serves the real daemon under a prefix and can answer in its place.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { performance } from "node:perf_hooks";
import { after, before, describe, it } from "node:test";
import { Client } from "fracture-client";
import { startDaemon } from "../engine/daemon.js";

const PREFIX = "/tools/fracture";
const box = [1, 1, 1];
const answer = (status, headers = {}, body = "") => (response) => response.writeHead(status, headers).end(body);
const busy = (headers) => answer(429, headers, JSON.stringify({ code: "queue_full", detail: "The queue is full." }));

describe("the client behind a proxy", () => {
  let daemon, proxy, url, answers, arrivals;

  /** The proxy gives these answers first. */
  function meeting(next, options) {
    answers = next;
    arrivals = [];
    return new Client({ url, token: "", ...options });
  }

  before(async () => {
    daemon = await startDaemon();
    proxy = createServer((incoming, response) => {
      arrivals.push(performance.now());
      if (answers.length) return incoming.resume().on("end", () => answers.shift()(response));
      if (!incoming.url.startsWith(`${PREFIX}/`)) return answer(404)(response);
      const { method, headers } = incoming;
      const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      incoming.pipe(request(daemon.url + incoming.url.slice(PREFIX.length + 1), { method, headers }, relay));
    }).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    url = `http://127.0.0.1:${proxy.address().port}${PREFIX}`;
  });

  after(async () => {
    proxy?.close();
    proxy?.closeAllConnections();
    await daemon?.stop();
  });

  it("keeps the prefix, with or without a last slash", async () => {
    for (const base of [url, `${url}/`, new URL(url)]) {
      assert.equal((await meeting([], { url: base }).fracture({ box, count: 4 })).report.fragments, 4);
    }
  });

  it("sends a form again after 503 and 429, no sooner than Retry-After", async () => {
    const client = meeting([answer(503), busy({ "Retry-After": "1" })]);
    const result = await client.fracture({ box, sites: new TextEncoder().encode("-0.2 0 0\n0.2 0 0\n") });
    assert.equal(result.report.fragments, 2);
    assert.ok(arrivals[2] - arrivals[1] > 990);
  });

  it("gives the last refusal when the retries are spent, and retries no other", async () => {
    await assert.rejects(meeting([busy(), busy()], { retries: 1 }).presets(), { status: 429, code: "queue_full" });
    await assert.rejects(meeting([answer(502, {}, "<h1>Bad Gateway")]).presets(), { status: 502, code: "http_error", detail: /Bad Gateway/ });
    await assert.rejects(meeting([answer(503)]).ready(), { status: 503 });
  });

  it("stops at the signal in a pause, and when the server is silent", async () => {
    for (const stall of [busy({ "Retry-After": "30" }), () => {}]) {
      const controller = new AbortController();
      const client = meeting([(response) => {
        stall(response);
        setTimeout(() => controller.abort(), 50);
      }]);
      await assert.rejects(client.fracture({ box }, { signal: controller.signal }), { name: "AbortError" });
      assert.equal(arrivals.length, 1);
    }
  });

  it("names an answer that is a redirect, another program's or cut short", async () => {
    const cutShort = (response) => response.writeHead(200, { "Content-Length": 99 }).write("{", () => response.destroy());
    for (const [code, reply] of [
      ["redirected", answer(307, { Location: `${url}/v1/jobs` })],
      ["bad_reply", answer(200, {}, "<html>")],
      ["bad_reply", answer(200, {}, "{}")],
      ["connection_failed", cutShort],
    ]) {
      await assert.rejects(meeting([reply]).fracture({ box }), { code });
    }
    await assert.rejects(meeting([answer(200, {}, "<html>")]).result("0".repeat(64)), { code: "bad_reply" });
  });

  it("refuses a URL or a token that it cannot use", () => {
    for (const bad of ["localhost:8080", "127.0.0.1:8080", "", `${url}?a=1`, url.replace("//", "//name:secret@")]) {
      assert.throws(() => new Client({ url: bad }), { code: "bad_parameter", parameter: "url" }, bad);
    }
    for (const bare of [url, new URL(url)]) assert.throws(() => new Client(bare), { parameter: "url" });
    assert.throws(() => new Client({ url, token: "a\nb" }), { parameter: "token" });
  });
});
