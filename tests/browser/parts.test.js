// The list of parts, their highlight and their menu. The tests share one page and run in order.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { copied, drop, enter, newPage, settled, tap, usePlayground } from "./browser.js";

const FACES = [[1, 3, 4, 2], [5, 6, 8, 7], [1, 2, 6, 5], [3, 7, 8, 4], [1, 5, 7, 3], [2, 4, 8, 6]];

/** Unit cubes in rows of 20, one for each [name, material]. */
function cubes(parts) {
  return parts.map(([name, material], at) => {
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${2 * (at % 20) + (i & 1)} ${2 * Math.floor(at / 20) + ((i >> 1) & 1)} ${i >> 2}\n`);
    const faces = FACES.map((face) => `f ${face.map((corner) => corner - 9).join(" ")}\n`);
    return `o ${name}\nusemtl ${material}\n${corners.join("")}${faces.join("")}`;
  }).join("");
}

describe("the parts", () => {
  const site = usePlayground({ width: 780, height: 440 });
  let page;

  const row = (name) => page.locator("#part-list button").filter({ has: page.getByText(name, { exact: true }) });
  const states = () => page.locator("#part-list em").allTextContents();
  const view = () => page.locator("#view").boundingBox();

  async function chosen() {
    assert.match(await settled(page), /fragments/);
    const { keep, only, parts } = JSON.parse(await copied(page, "#copy-recipe"));
    return JSON.parse(JSON.stringify({ keep, only, parts }));
  }

  async function give(name, choice) {
    await row(name).click();
    await page.locator("#part-options").getByText(choice).click();
    return chosen();
  }

  async function type(values) {
    await page.locator("#parameter-keep").evaluate((input) => (input.closest("details").open = true));
    for (const [name, text] of Object.entries(values)) await enter(page, name, text);
    await settled(page);
  }

  /** The share of the view that has the highlight's orange, once `isDone` accepts it. */
  async function highlighted(isDone) {
    for (let tries = 0; tries < 60; tries++) {
      const png = await page.screenshot({ clip: await view() });
      const share = await page.evaluate(async (base64) => {
        const bytes = Uint8Array.from(globalThis.atob(base64), (letter) => letter.charCodeAt(0));
        const image = await globalThis.createImageBitmap(new globalThis.Blob([bytes]), { resizeWidth: 200, resizeHeight: 200 });
        const context = new globalThis.OffscreenCanvas(200, 200).getContext("2d");
        context.drawImage(image, 0, 0);
        const { data } = context.getImageData(0, 0, 200, 200);
        return data.filter((red, at) => at % 4 === 0 && Math.min(red, data[at + 1]) > data[at + 2] + 60).length / 200 ** 2;
      }, png.toString("base64"));
      if (isDone(share)) return share;
    }
    assert.fail(`The highlight never met ${isDone}.`);
  }

  before(async () => {
    page = await site.visit();
    await settled(page);
  });

  it("are listed on the first visit, with the frame kept whole", async () => {
    assert.deepEqual(await page.locator("#part-list span").allTextContents(), ["pane", "Paint", "left jamb", "right jamb", "head", "sill"]);
    assert.deepEqual(await states(), ["", ...Array(5).fill("Whole")]);
    assert.equal(site.proxy.seen(/^POST \/v1\/jobs$/).length, 1);
  });

  it("are highlighted in their own shape, even as a piece of one fragment", async () => {
    await row("pane").hover();
    const pane = await highlighted((share) => share > 0.05);
    await row("Paint").hover();
    const frame = await highlighted((share) => share > 0.01 && share < 0.7 * pane);
    await row("sill").hover();
    await highlighted((share) => share > 0.003 && share < 0.6 * frame);
    await page.hover("h1");
    await highlighted((share) => share < 0.001);
  });

  it("are pointed at and clicked in the view, where a drag opens nothing", async () => {
    await page.keyboard.press("m");
    const { x, y, width, height } = await view();
    await page.mouse.move(x + width / 2, y + height / 2);
    assert.equal(await page.textContent("#part-list .pointed span"), "pane");
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + 12, y + height / 2);
    await page.mouse.up();
    assert.ok(await page.isHidden("#part-menu"));
    await page.click("#view");
    await page.click("#part-options [value=ceramic]");
    assert.deepEqual(await chosen(), { keep: "material:Paint", parts: [{ select: "material:Glass", preset: "ceramic" }] });
    assert.deepEqual(await give("pane", "As the rest"), { keep: "material:Paint" });
  });

  it("take a material one by one, or all of a material at once", async () => {
    assert.deepEqual(await give("sill", "Stone"), { keep: "part:1,2,3", parts: [{ select: "part:4", preset: "stone" }] });
    assert.deepEqual(await give("head", "Stone"), { keep: "part:1,2", parts: [{ select: "part:3,4", preset: "stone" }] });
    assert.deepEqual(await states(), ["", "Mixed", "Whole", "Whole", "Stone", "Stone"]);
    await row("head").click();
    await page.getByLabel("All 4 parts of Paint").last().check();
    await page.click("#part-options [value=wood]");
    assert.deepEqual(await chosen(), { parts: [{ select: "material:Paint", preset: "wood" }] });
  });

  it("are chosen by keyboard", async () => {
    await row("pane").focus();
    for (const key of ["End", "ArrowUp", "Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.equal(await page.textContent("#part-list :focus span"), "head");
    assert.equal((await chosen()).keep, "part:3");
  });

  it("leave written rules as they are, and say what they cannot show", async () => {
    const written = { select: "*JAMB", pattern: "uniform", count: 3 };
    await type({ parts: JSON.stringify([written]), keep: '["at:0,1.15,0"]', only: "l?ft*" });
    assert.deepEqual(await states(), ["Whole", "Mixed", "Rule 1", "Whole", "Whole", "Whole"]);
    assert.match(await page.textContent("#part-note"), /at:0,1\.15,0/);
    const parts = [{ select: "part:2", preset: "stone" }, written];
    assert.deepEqual(await give("right jamb", "Stone"), { keep: "at:0,1.15,0", only: ["l?ft*", "part:2"], parts });
    await type({ parts: '[{"preset": "wood"}]' });
    assert.ok(await row("pane").isDisabled());
  });

  it("may be hundreds with any names, and take no choices from a sample", async () => {
    const parts = Array.from({ length: 400 }, (_, at) => [`<b>${at}`, at < 399 ? "oak*" : "oak, dark"]);
    await drop(page, { "kit.obj": cubes(parts) });
    await row("<b>399").waitFor();
    await give("oak*", "Keep whole");
    await give("<b>7", "As the rest");
    assert.deepEqual((await states()).flatMap((state, at) => (state === "Whole" ? [] : at)), [0, 8, 400]);
  });

  it("are chosen by touch", async () => {
    await page.close();
    page = await newPage(site.browser, 375, 667, { hasTouch: true });
    await page.goto(site.url);
    await settled(page);
    await tap(page, "#tools [value=parts]");
    await tap(page, "#view");
    await tap(page, "#part-options [value=whole]");
    assert.match(await settled(page), /^2 fragments/);
    assert.deepEqual(site.complaints, []);
  });
});
