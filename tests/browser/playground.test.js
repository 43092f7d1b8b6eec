// The playground against the real daemon. The tests share one page and run in order.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { env } from "node:process";
import { before, describe, it } from "node:test";
import { promisify } from "node:util";
import { choose, copied, downloaded, drop, enter, screenshot, settled, usePlayground } from "./browser.js";
import { cube, HALVES, pick } from "./files.js";

const TOKEN = "playground-0123456789";
const ODD_NAME = "it's <b>$HOME, a;b.obj";
// A cube without its top, whose material names an image that is not sent.
const OPEN_CUBE = `mtllib paint.mtl\nusemtl paint\n${[0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${i & 1} ${(i >> 1) & 1} ${i >> 2}\n`).join("")}
f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 1 5 7 3\nf 2 4 8 6\n`;
const PAINT = "newmtl paint\nKd 1 0 0\nmap_Kd <i>lost.png\n";

describe("the playground", () => {
  const site = usePlayground({ token: TOKEN });
  const { lastJob } = site;
  const addresses = [];
  let page;

  const uploads = () => site.proxy.seen(/^POST .*\/meshes$/).length;
  const picture = () => screenshot(page, { x: 450, y: 160, width: 400, height: 300 });

  async function assertCurlMatchesDownload(format) {
    await page.selectOption("#format", format);
    const { bytes } = await downloaded(page);
    const command = await copied(page, "#copy-curl");
    assert.ok(!command.includes(TOKEN));
    await promisify(execFile)("sh", ["-c", command], { cwd: site.folder, env: { PATH: env.PATH, FRACTURE_TOKEN: TOKEN } });
    const name = /-o '?(.*?)'?$/.exec(command)[1].replaceAll("'\\''", "'");
    assert.ok(bytes.equals(await readFile(join(site.folder, name))));
    return bytes;
  }

  before(() => {
    page = site.page;
    page.on("request", (request) => addresses.push(request.url()));
  });

  it("asks for a token until it has a good one, then shows the sample", async () => {
    await page.goto(site.url);
    await page.fill("#token", "wrong");
    await page.keyboard.press("Enter");
    await page.getByText("does not know that token").waitFor();
    await page.fill("#token", TOKEN);
    await page.keyboard.press("Enter");
    assert.match(await settled(page), /^\d+ fragments/);
    assert.equal(await page.textContent("#notes ul"), "Overlaps united: 5");
  });

  it("uploads once, and copies a command that gives the textured download", async () => {
    const earlier = uploads();
    await choose(page, "samples", "knot");
    await enter(page, "count", "9");
    await settled(page);
    assert.equal(lastJob().count, 9);
    assert.ok((await assertCurlMatchesDownload("glb")).includes("image/png"));
    assert.equal(uploads(), earlier + 1);
  });

  it("shows and sends only the parameters that apply", async () => {
    await choose(page, "samples", "wall");
    await choose(page, "presets", "none");
    await enter(page, "count", "7");
    assert.match(await settled(page), /^7 fragments/);
    assert.ok(await page.isHidden("#parameter-divisions"));
    await page.selectOption("#parameter-pattern", "grid");
    await enter(page, "divisions", "3, 2, 1");
    assert.match(await settled(page), /^6 fragments/);
    assert.ok(await page.isHidden("#parameter-count"));
    const recipe = { box: [4, 2.5, 0.3], interior_color: "#b5583c", pattern: "grid", divisions: [3, 2, 1] };
    assert.deepEqual(JSON.parse(await copied(page, "#copy-recipe")), recipe);
  });

  it("takes results uncompressed on loopback", async () => {
    const reply = await site.proxy.seen(/\/result$/).at(-1).reply;
    assert.ok(reply.status < 300);
    assert.equal(reply.headers["content-encoding"], undefined);
  });

  it("gives a result for every pattern and preset", async () => {
    await pick(page, { "knife.obj": cube() }, "#file-cutter");
    await pick(page, { "cracks.png": HALVES }, "#file-stencil");
    await settled(page);
    for (const pattern of await page.locator("#parameter-pattern option").allTextContents()) {
      await page.selectOption("#parameter-pattern", { label: pattern });
      assert.match(await settled(page), /fragments/, pattern);
    }
    for (const preset of await page.locator("#presets button").allTextContents()) {
      assert.match(await choose(page, "presets", preset.toLowerCase()), /fragments/, preset);
    }
  });

  it("plays an animation, and leaves it out of a format that cannot hold it", async () => {
    await choose(page, "presets", "metal");
    const whole = await picture();
    await page.click("#play");
    await page.locator("#clock", { hasNotText: /^0\.[0-4]/ }).waitFor();
    assert.ok(!whole.equals(await picture()));
    assert.match(String(await assertCurlMatchesDownload("obj")), /^f /m);
  });

  it("shows an error at its parameter until that is mended", async () => {
    await choose(page, "presets", "none");
    await enter(page, "count", "-3");
    await settled(page);
    assert.match(await page.innerText("#problem-count"), /'count'/);
    await page.getByLabel("Reset count").click();
    assert.match(await settled(page), /^50 fragments/);
    assert.ok((await page.isHidden("#problem-count")) && (await page.isHidden("#error")));
  });

  it("places the impact and draws a curve on the model", async () => {
    const isOnWall = (point) => point.every((value, axis) => Math.abs(value) < [2.01, 1.26, 0.16][axis]);
    await page.click("#tools [value=impact]");
    await page.mouse.click(660, 330);
    await settled(page);
    assert.equal(lastJob().pattern, "impact");
    assert.ok(isOnWall(lastJob().center));
    await page.keyboard.press("c");
    await page.mouse.move(600, 320);
    await page.mouse.down();
    await page.mouse.move(700, 370, { steps: 5 });
    await page.mouse.up();
    await settled(page);
    assert.equal(lastJob().pattern, "curve");
    assert.ok(lastJob().points.length > 1 && lastJob().points.every(isOnWall));
  });

  it("draws each overlay, turning on the parameter that it needs", async () => {
    for (const overlay of ["colors", "sites", "bonds", "colliders"]) {
      const without = await picture();
      await page.check(`#show-${overlay}`);
      await settled(page);
      assert.ok(!without.equals(await picture()), overlay);
    }
    assert.ok(lastJob().bonds && lastJob().layout === "bodies");
  });

  it("draws the fragments and hulls of every layout", async () => {
    for (const layout of ["ucx", "merged", "bodies"]) {
      await page.selectOption("#parameter-layout", layout, { force: true });
      if (layout === "merged") {
        await page.$eval("#parameter-physics", (box) => (box.closest("details").open = true));
        await page.check("#parameter-physics");
      }
      await settled(page);
      await page.check("#show-colliders");
      assert.equal(lastJob().layout, layout);
      const withHulls = await picture();
      await page.uncheck("#show-colliders");
      const without = await picture();
      assert.ok(!without.equals(withHulls), layout);
      await page.uncheck("#show-colors");
      assert.ok(!without.equals(await picture()), layout);
      for (const overlay of ["colors", "colliders"]) await page.check(`#show-${overlay}`);
    }
    await page.selectOption("#parameter-layout", "nodes", { force: true });
    await settled(page);
  });

  it("cancels a job that a change has made stale", async () => {
    await choose(page, "samples", "beam");
    await choose(page, "presets", "none");
    const started = site.proxy.next(/^GET \/v1\/jobs\/[^/]+$/);
    await enter(page, "count", "300000");
    await started;
    const cancelled = site.proxy.next(/^DELETE/);
    await enter(page, "count", "4");
    assert.ok((await (await cancelled).reply).status < 300);
    assert.match(await settled(page), /^4 fragments/);
  });

  it("opens a model with its side file, and keeps their text as text", async () => {
    await page.setInputFiles("#files", await site.write({ "paint.mtl": PAINT, [ODD_NAME]: OPEN_CUBE }));
    assert.match(await settled(page), /fragments/);
    assert.ok((await page.innerText("#model-name")).startsWith(ODD_NAME));
    assert.match(await page.innerText("#notes"), /repair[^]*<i>lost\.png/);
    await assertCurlMatchesDownload("gltf");
  });

  it("does not upload a file whose hash the daemon has", async () => {
    const earlier = uploads();
    for (const name of ["first.obj", "second.obj"]) {
      await page.setInputFiles("#files", await site.write({ [name]: OPEN_CUBE }));
      assert.match(await settled(page), /fragments/);
      assert.ok((await page.innerText("#model-name")).startsWith(name));
    }
    assert.equal(uploads(), earlier + 1);
  });

  it("gives the daemon's reason for a dropped file that is no model", async () => {
    await drop(page, { "page.glb": "<!doctype html><html>" });
    await page.getByRole("button", { name: "Open it" }).click();
    assert.match(await page.locator("#error:visible").innerText(), /HTML/);
  });

  it("fits a phone", async () => {
    await page.setViewportSize({ width: 380, height: 740 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 380);
  });

  it("has met no exception, and has called only the daemon", () => {
    assert.deepEqual(site.complaints, []);
    assert.deepEqual(addresses.filter((url) => !url.startsWith(site.url) && !/^(blob|data):/.test(url)), []);
  });
});
