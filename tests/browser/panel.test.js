// The panel of parameters, and the view's tools and switches that set one.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { choose, enter, settled, usePlayground } from "./browser.js";

describe("the panel", () => {
  const site = usePlayground({ width: 900, height: 520 });
  let page;

  const select = (parameter, value) => page.selectOption(`#parameter-${parameter}`, value);
  const job = async () => {
    assert.match(await settled(page), /fragments/);
    return site.lastJob();
  };
  const strike = async () => {
    await page.click("#tools [value=impact]");
    const { x, y, width, height } = await page.locator("#view canvas").boundingBox();
    await page.mouse.click(x + width / 2 + 15, y + height / 2);
    return job();
  };

  before(async () => {
    page = await site.visit();
    await choose(page, "samples", "wall");
    await page.$$eval("#controls details", (groups) => groups.forEach((group) => (group.open = true)));
  });

  it("lists each parameter once, and leaves only the name without a group", async () => {
    const ids = await page.$$eval("#controls [id^=parameter-]", (inputs) => inputs.map(({ id }) => id));
    assert.deepEqual(ids, [...new Set(ids)]);
    assert.deepEqual(await page.locator("#controls details:last-child label").allTextContents(), ["Name"]);
  });

  it("breaks the bricks at an impact, and says when a pattern ignores one", async () => {
    const whole = parseInt(await settled(page));
    await strike();
    assert.ok(parseInt(await settled(page)) > whole);
    await choose(page, "presets", "none");
    await select("pattern", "slice");
    await strike();
    assert.match(await page.textContent("#toast"), /'center' has no effect/);
    await choose(page, "presets", "metal");
    await select("pattern", "planes");
    await select("animate", "none");
    await page.uncheck("#parameter-hinges");
    await enter(page, "hole", "0.001");
    await settled(page);
    await strike();
    assert.match(await page.textContent("#toast"), /changes nothing here with the pattern 'planes'/);
    await choose(page, "presets", "none");
  });

  it("keeps the curve's radius apart from the impact's", async () => {
    await select("pattern", "impact");
    await enter(page, "radius", "2");
    await select("pattern", "curve");
    assert.equal((await job()).radius, 0.28);
    await select("pattern", "sphere");
    assert.equal((await job()).radius, undefined);
  });

  it("reads a comma as it was meant, or asks", async () => {
    await enter(page, "gap", "0,02");
    assert.equal((await job()).gap, 0.02);
    await enter(page, "density", "2,400");
    assert.match(await page.innerText("#problem-density"), /Write 2400 or 2\.4/);
    await enter(page, "density", "2400");
    assert.equal((await job()).density, 2400);
    assert.ok(await page.isHidden("#problem-density"));
  });

  it("takes back what a switch turned on, and the error that came of it", async () => {
    await page.check("#show-colliders");
    await enter(page, "hull_vertices", "2");
    await page.locator("#error:visible").waitFor();
    await page.uncheck("#show-colliders");
    assert.equal((await job()).layout, undefined);
    assert.ok(await page.isHidden("#error"));
    await page.check("#parameter-bonds");
    await page.check("#show-bonds");
    await page.uncheck("#show-bonds");
    assert.equal((await job()).bonds, true);
  });

  it("offers nothing that the daemon refuses", async () => {
    await choose(page, "presets", "metal");
    assert.ok(await page.isHidden("#parameter-unit"));
    await enter(page, "force", "2");
    await page.uncheck("#parameter-hinges");
    assert.equal((await job()).force, undefined);
    await select("animate", "peel");
    assert.ok(await page.isDisabled("#parameter-hinges"));
    assert.ok(await page.locator("#parameter-layout [value=merged]").evaluate((option) => option.disabled));
  });

  it("shows a centre without rounding noise", async () => {
    await choose(page, "samples", "knot");
    assert.match(await page.getAttribute("#parameter-center", "placeholder"), /^-?\d(\.\d\d?)?(,-?\d(\.\d\d?)?){2}$/);
    assert.deepEqual(site.complaints, []);
  });
});
