// The Smash tool. The tests share one page and run in order.
/* global document, window */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { before, describe, it } from "node:test";
import { URL } from "node:url";
import { choose, copied, enter, settled, usePlayground } from "./browser.js";

const ENGINE = /^GET \/playground\/rapier\.js/;
const READY = "Click or tap to throw a ball.";

const cube = (side) => `${[0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${side * (i & 1)} ${side * ((i >> 1) & 1)} ${side * (i >> 2)}\n`).join("")}
f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 1 5 7 3\nf 2 4 8 6\nf 3 7 8 4\n`;

describe("Smash", () => {
  const site = usePlayground({ width: 780, height: 340 });
  let page;

  /** Waits until nothing is prepared or moves, and returns what the tool says. */
  async function atRest() {
    await settled(page);
    await page.waitForSelector("#smash-status[aria-busy=false]");
    return page.textContent("#smash-status");
  }

  async function throwAt(across, down) {
    const { x, y, width, height } = await page.locator("#view").boundingBox();
    await page.mouse.click(x + across * width, y + down * height);
  }

  async function breakInto(least) {
    assert.equal(await atRest(), READY);
    await throwAt(0.5, 0.5);
    await page.waitForFunction((count) => parseInt(document.getElementById("smash-status").textContent) >= count, least);
  }

  before(async () => {
    page = await site.visit();
    await settled(page);
  });

  it("fetches the engine only when first chosen, and again after a failure", async () => {
    assert.equal(site.proxy.seen(ENGINE).length, 0);
    const mend = site.proxy.fail(ENGINE, 502);
    await page.click("#tools [value=smash]");
    assert.match(await atRest(), /^Cannot smash\. The physics engine did not load\./);
    mend();
    await page.click("#smash-reset");
    assert.equal(await atRest(), READY);
    await page.keyboard.press("o");
    assert.ok(await page.isHidden("#smash"));
    await page.keyboard.press("s");
    assert.equal(await atRest(), READY);
    assert.equal(site.proxy.seen(ENGINE).length, 2);
  });

  it("breaks the first sample, which the key makes whole", async () => {
    await breakInto(10);
    await page.keyboard.press("r");
    assert.equal(await atRest(), READY);
  });

  it("follows the recipe, and asks for bodies without changing it", async () => {
    await choose(page, "samples", "beam");
    await choose(page, "presets", "none");
    await enter(page, "count", "12");
    await page.$eval("#parameter-animate", (menu) => (menu.closest("details").open = true));
    await page.selectOption("#parameter-animate", "explode");
    await enter(page, "duration", "0.1");
    assert.equal(await atRest(), READY);
    const { count, layout, bonds, animate = "none", duration } = site.lastJob();
    assert.deepEqual([count, layout, bonds, animate, duration], [12, "bodies", true, "none", undefined]);
    const recipe = JSON.parse(await copied(page, "#copy-recipe"));
    assert.deepEqual([recipe.layout, recipe.bonds, recipe.animate, recipe.duration], [undefined, undefined, "explode", 0.1]);
  });

  it("asks for no frames once a ball has missed", async () => {
    await throwAt(0.03, 0.03);
    assert.equal(await page.getAttribute("#smash-status", "aria-busy"), "true");
    assert.equal(await atRest(), READY);
    const asked = await page.evaluate(async () => {
      const request = window.requestAnimationFrame.bind(window);
      await new Promise(request);
      let count = 0;
      window.requestAnimationFrame = (callback) => (count++, request(callback));
      for (let frame = 0; frame < 5; frame++) await new Promise(request);
      window.requestAnimationFrame = request;
      return count;
    });
    assert.equal(asked, 0);
  });

  for (const [side, strength] of [[0.02, "1e12"], [300, "1"]]) {
    it(`breaks a cube of ${side} m and ${strength} Pa, which the button makes whole`, async () => {
      await page.setInputFiles("#files", await site.write({ "cube.obj": cube(side) }));
      await page.waitForSelector("#model-name:has-text('cube.obj')");
      await enter(page, "count", "20");
      await page.$eval("#parameter-strength", (field) => (field.closest("details").open = true));
      await enter(page, "strength", strength);
      await breakInto(5);
      await page.click("#smash-reset");
      assert.equal(await atRest(), READY);
    });
  }

  it("says why it cannot simulate one fragment, or too many", async () => {
    await enter(page, "count", "1");
    assert.equal(await atRest(), "Cannot smash. This result has no two fragments to part.");
    await enter(page, "count", "2001");
    assert.equal(await atRest(), "Cannot smash. This result has 2,001 fragments, and the most is 2,000.");
    assert.equal(site.lastJob().layout, undefined);
  });

  it("sends the engine with its licence", async () => {
    const licence = await readFile(new URL("../node_modules/@dimforge/rapier3d-compat/LICENSE", import.meta.url), "utf8");
    assert.ok((await (await fetch(`${site.url}playground/rapier.js`)).text()).startsWith(`/*! Rapier: ${licence.trimEnd()}`));
  });

  it("raises no exception and breaks no policy", () => {
    // Firefox reports the error page that the first test sent in place of the engine.
    assert.deepEqual(site.complaints.filter((line) => !/rapier\.js” .* MIME type \(“text\/html”\)/.test(line)), []);
  });
});
