// No work is lost: links, history, recipes and files. The tests share one page and run in order.
/* global document, DataTransfer, Event, URLSearchParams */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { choose, drop, enter, settled, usePlayground } from "./browser.js";
import { cube, HALVES, PAINT, PAINTED_CUBE, pick } from "./files.js";

describe("the playground's work", () => {
  const site = usePlayground({ width: 800, height: 480 });
  const link = (model, recipe) => `${site.url}#${new URLSearchParams({ model, recipe })}`;
  const answer = (name) => site.page.locator("#answers").getByRole("button", { name, exact: true }).click();
  const paste = (text) => site.page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    document.body.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
  }, text);

  async function assertShows(model, fragments) {
    assert.match(await settled(site.page), new RegExp(`^${fragments} fragments`), await site.page.textContent("#error"));
    assert.equal((await site.page.innerText("#model-name")).split(" · ")[0], model);
  }

  it("opens a link, and keeps the tuning when the selected sample or preset is clicked", async () => {
    const page = await site.visit(link("wall", '{"count":5}'));
    await assertShows("wall", 5);
    await choose(page, "samples", "wall");
    await choose(page, "presets", "none");
    await assertShows("wall", 5);
  });

  it("has the model and the recipe after a reload", async () => {
    await pick(site.page, { "crate.obj": PAINTED_CUBE });
    await settled(site.page);
    await enter(site.page, "count", "6");
    await enter(site.page, "seed", "42");
    await settled(site.page);
    const job = site.lastJob();
    await site.page.reload();
    await assertShows("crate.obj", 6);
    assert.deepEqual(site.lastJob(), { ...job, seed: 42 });
  });

  it("changes nothing for files that are no model", async () => {
    const [url, jobs] = [site.page.url(), site.proxy.seen(/^POST \/v1\/jobs/).length];
    for (const files of [{ "notes.txt": "Buy milk" }, { "empty.glb": "" }, { "a.txt": "a", "b.txt": "b" }]) {
      await pick(site.page, files);
      await assertShows("crate.obj", 6);
      assert.match(await site.page.locator("#error:visible").innerText(), /was not opened|no model/);
      await site.page.click("#error button");
    }
    assert.deepEqual([site.page.url(), site.proxy.seen(/^POST \/v1\/jobs/).length], [url, jobs]);
  });

  it("joins the side files that the warnings ask for", async () => {
    for (const [name, content] of [["paint.mtl", PAINT], ["halves.png", HALVES]]) {
      assert.ok((await site.page.innerText("#notes")).includes(name));
      await drop(site.page, { [name]: content });
      await assertShows("crate.obj", 6);
    }
    assert.ok(await site.page.isHidden("#notes"));
  });

  it("keeps the tuning for a re-export, and undoes and redoes models and values", async () => {
    const { page } = site;
    await drop(page, { "crate2.obj": cube() });
    await answer("Open it");
    await assertShows("crate2.obj", 6);
    await enter(page, "count", "3");
    await page.keyboard.press("Control+z");
    await assertShows("crate2.obj", 6);
    await page.click("#undo");
    await assertShows("crate.obj", 6);
    await page.click("#redo");
    await page.keyboard.press("Control+Shift+z");
    await assertShows("crate2.obj", 3);
    assert.ok(await page.isDisabled("#redo"));
  });

  it("undoes a slider's drag in one step", async () => {
    await site.page.getByLabel("Count slider").evaluate((slider) => {
      for (const value of [0.1, 0.11, 0.12]) Object.assign(slider, { value }).dispatchEvent(new Event("input"));
      slider.dispatchEvent(new Event("change"));
    });
    await site.page.click("#undo");
    await assertShows("crate2.obj", 3);
  });

  it("takes a recipe that is pasted or opened, and refuses a bad one", async () => {
    await paste('{"sites": [[0.2, 0.5, 0.5], [0.8, 0.5, 0.5]]}');
    await assertShows("crate2.obj", 2);
    await pick(site.page, { "recipe.json": '{"count": 4}' });
    const deep = `{"sites":${"[".repeat(99)}${"]".repeat(99)}}`;
    const bad = { "{": /not JSON/, "[1]": /object/, '{"__proto__":1}': /no parameter/, '{"bonds":"no"}': /one of/, [deep]: /nested/ };
    for (const [text, reason] of Object.entries(bad)) {
      await paste(text);
      await assertShows("crate2.obj", 4);
      assert.match(await site.page.innerText("#error"), reason);
    }
  });

  it("refuses a bad link, and holds the recipe of one whose model is elsewhere", async () => {
    await site.page.goto(link("wall", '{"<b>cont":1}'));
    await site.page.locator("#notice", { hasText: "'<b>cont', which is no parameter" }).waitFor();
    await assertShows("crate2.obj", 4);
    await site.page.goto(link("vase.obj", '{"count":7}'));
    await site.page.locator("#error", { hasText: "does not hold vase.obj" }).waitFor();
    await pick(site.page, { "vase.obj": cube() });
    await assertShows("vase.obj", 7);
  });

  it("asks which of several models to open, and what a mesh or an image is for", async () => {
    await drop(site.page, { "a.obj": cube(), "b.obj": cube(0, 2) });
    await answer("b.obj");
    await assertShows("b.obj", 7);
    await drop(site.page, { "knife.obj": cube(1, 3) });
    await answer("Cutter");
    await assertShows("b.obj", 2);
    assert.equal(site.lastJob().cutter, "knife.obj");
    await drop(site.page, { "cracks.png": HALVES });
    await answer("Stencil");
    await settled(site.page);
    await drop(site.page, { "inside.png": HALVES }, "#parameter-interior_texture");
    await settled(site.page);
    await site.page.reload();
    await assertShows("b.obj", 2);
    const { pattern, stencil, interior_texture: texture } = site.lastJob();
    assert.deepEqual([pattern, stencil, texture], ["stencil", "cracks.png", "inside.png"]);
    assert.deepEqual(site.complaints, []);
  });
});
