// The view's switches that set a parameter, where they meet undo and the user's own values.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { choose, drop, settled, usePlayground } from "./browser.js";

describe("the Colliders switch", () => {
  const site = usePlayground({ width: 900, height: 520 });
  let page;

  const state = async () => {
    await settled(page);
    const { layout, physics } = site.lastJob();
    return [await page.isChecked("#show-colliders"), layout, physics];
  };
  const click = (selector) => page.click(selector).then(state);
  const apply = (recipe) => drop(page, { "recipe.json": JSON.stringify({ count: 3, ...recipe }) }).then(state);

  before(async () => {
    page = await site.visit();
    await choose(page, "samples", "wall");
  });

  it("keeps the layout that the user chose", async () => {
    await apply({ layout: "merged" });
    assert.deepEqual(await click("#show-colliders"), [true, "merged", true]);
    assert.deepEqual(await click("#show-colliders"), [false, "merged", undefined]);
  });

  it("follows undo and redo", async () => {
    await apply({});
    const [on, off] = [[true, "bodies", undefined], [false, undefined, undefined]];
    assert.deepEqual(await click("#show-colliders"), on);
    assert.deepEqual(await click("#undo"), off);
    assert.deepEqual(await click("#redo"), on);
    assert.deepEqual(await click("#show-colliders"), off);
    assert.deepEqual(await click("#undo"), on);
    assert.deepEqual(await click("#show-colliders"), off);
  });

  it("takes nothing out of a recipe that was opened later", async () => {
    await apply({});
    await click("#show-colliders");
    await apply({ layout: "ucx" });
    assert.deepEqual(await click("#show-colliders"), [false, "ucx", undefined]);
  });
});
