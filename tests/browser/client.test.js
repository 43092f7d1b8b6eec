// The JavaScript package, unbundled, in a page from another origin than the daemon's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, before, describe, it } from "node:test";
import { startDaemon } from "../engine/daemon.js";
import { startBrowser } from "./launch.js";

async function serve({ url }, response) {
  if (!/^\/\w+\.js$/.test(url)) return response.writeHead(200, { "Content-Type": "text/html" }).end();
  response.writeHead(200, { "Content-Type": "text/javascript" }).end(await readFile(new URL(`../../clients/js/dist${url}`, import.meta.url)));
}

async function breakInPage(url) {
  const { Client } = await import("/index.js");
  const mesh = new File(["v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"], "corner.obj");
  return new Client({ url }).fracture({ mesh, count: 3, format: "glb" }, { fresh: true })
    .then((result) => result.report.fragments, (error) => error.detail);
}

describe("the client in a page", () => {
  let site, daemon, browser;

  async function visit(host) {
    const page = await browser.newPage();
    await page.goto(`http://${host}:${site.address().port}/`);
    return page.evaluate(breakInPage, daemon.url);
  }

  before(async () => {
    site = createServer(serve).listen(0, "127.0.0.1");
    await once(site, "listening");
    daemon = await startDaemon("--cors-origin", `http://127.0.0.1:${site.address().port}`);
    browser = await startBrowser();
  });

  after(async () => {
    await browser?.close();
    await daemon?.stop();
    site?.close();
  });

  it("breaks a file from an origin that is allowed", async () => assert.equal(await visit("127.0.0.1"), 3));

  it("names the flag that another origin needs", async () => assert.match(await visit("localhost"), /--cors-origin http:\/\/localhost:\d+/));
});
