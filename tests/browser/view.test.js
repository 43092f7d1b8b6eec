// The playground's camera, layout, animation and overlays. The tests share one page and run in order.
/* global createImageBitmap, document, Blob, OffscreenCanvas */
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { enter, screenshot, settled, usePlayground } from "./browser.js";

const MARK = [0xff, 0x6a, 0x3d];
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${i & 1} ${(i >> 1) & 1} ${i >> 2}\n`).join("");
const OPEN_CUBE = `${CORNERS}f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 1 5 7 3\nf 2 4 8 6\n`;

async function countPixels([png, color]) {
  const image = await createImageBitmap(new Blob([png]));
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  return data.filter((_, at) => at % 4 === 0 && color.every((value, k) => Math.abs(data[at + k] - value) < 4)).length;
}

/** The ids of what lies over the view. */
function covering() {
  const view = document.getElementById("view").getBoundingClientRect();
  const overlaps = ({ left, right, top, bottom }) =>
    left < view.right - 1 && right > view.left + 1 && top < view.bottom - 1 && bottom > view.top + 1;
  return [...document.querySelectorAll("[id]:not(#view)")].filter((each) => overlaps(each.getBoundingClientRect())).map(({ id }) => id);
}

describe("the view", () => {
  const site = usePlayground({ width: 780, height: 460 });
  let page;

  // Without the edge, where the focus ring is.
  async function picture() {
    const { x, y, width, height } = await page.locator("#view").boundingBox();
    return screenshot(page, { x: x + 4, y: y + 4, width: width - 8, height: height - 8 });
  }

  const marked = async () => page.evaluate(countPixels, [new Uint8Array(await picture()), MARK]);

  async function set(parameter, value) {
    await page.locator(`#parameter-${parameter}`).evaluate((field) => (field.closest("details").open = true));
    if (await page.locator(`select#parameter-${parameter}`).count()) await page.selectOption(`#parameter-${parameter}`, value);
    else await enter(page, parameter, value);
    await page.locator(`#parameter-${parameter}`).blur();
    return settled(page);
  }

  before(async () => {
    page = await site.visit(`${site.url}#model=wall&recipe={"count":4}`);
    await settled(page);
  });

  it("moves the camera with keys, and frames the model again", async () => {
    const framed = await picture();
    const seen = [framed];
    for (const key of ["ArrowLeft", "ArrowUp", "Shift+ArrowRight", "-"]) {
      await page.press("#view canvas", key);
      const now = await picture();
      assert.ok(!seen.some((earlier) => earlier.equals(now)), key);
      seen.push(now);
    }
    await page.keyboard.press("f");
    assert.ok(framed.equals(await picture()));
    await page.keyboard.press("+");
    await page.click("#frame");
    await page.press("#format", "ArrowLeft");
    assert.ok(framed.equals(await picture()));
  });

  it("plays on P while a menu has the focus", async () => {
    await set("animate", "explode");
    await page.press("#parameter-animate", "p");
    assert.equal(await page.inputValue("#parameter-animate"), "explode");
    await page.locator("#clock", { hasNotText: /^0\.00/ }).waitFor();
  });

  it("ends an animation with the pieces where the file has them, whatever Explode says", async () => {
    await page.fill("#explode", "0");
    await page.press("#time", "End");
    const landed = await picture();
    await page.fill("#explode", "0.5");
    assert.match(await page.innerText("#clock"), /^0\.00/);
    await page.press("#time", "End");
    assert.ok(landed.equals(await picture()));
  });

  it("shows the impact and the curve only on the model at rest", async () => {
    for (const [pattern, parameter, value] of [["impact", "center", "0,1,0.15"], ["curve", "points", "[[-1,1,0],[1,0,0]]"]]) {
      await set("pattern", pattern);
      await set(parameter, value);
      assert.ok((await marked()) > 20, pattern);
      await page.press("#time", "End");
      assert.equal(await marked(), 0, pattern);
    }
  });

  it("counts and bonds the fragments of a coarser level, which has no timeline", async () => {
    await set("pattern", "uniform");
    await set("count", "4");
    assert.match(await set("levels", '[{"count":3}]'), /^12 fragments/);
    await page.selectOption("#level", "0");
    assert.match(await settled(page), /^4 fragments/);
    assert.ok(await page.isHidden("#timeline"));
    const bare = await picture();
    await page.check("#show-bonds");
    assert.match(await settled(page), /^4 fragments/);
    assert.ok(!bare.equals(await picture()));
    await page.selectOption("#level", "");
    assert.match(await settled(page), /^12 fragments/);
    assert.ok(await page.isVisible("#timeline"));
  });

  it("asks for the compound hulls that a game gets", async () => {
    await page.check("#show-colliders");
    await settled(page);
    assert.equal(site.lastJob().layout, "bodies");
    assert.ok(await page.isChecked("#show-colliders"));
  });

  it("gives the model most of the screen, and covers it with no warning or error", async () => {
    await page.setInputFiles("#files", await site.write({ "open.obj": OPEN_CUBE }));
    await page.locator("#notes", { hasText: "repair" }).waitFor();
    await set("animate", "explode");
    for (const card of ["#notes", "#error"]) {
      if (card === "#error") await set("count", "-3");
      for (const [width, height] of [[375, 667], [1100, 700]]) {
        await page.setViewportSize({ width, height });
        await page.evaluate("scrollTo(0, 0)");
        assert.ok(await page.isVisible(card), card);
        const view = await page.locator("#view").boundingBox();
        assert.ok(view.y + view.height <= height && view.width * view.height > 0.5 * width * height, JSON.stringify(view));
        assert.deepEqual(await page.evaluate(covering), []);
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
      }
    }
  });

  it("has met no exception", () => assert.deepEqual(site.complaints, []));
});
