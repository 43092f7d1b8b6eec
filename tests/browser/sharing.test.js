// What leaves the page, and what it says when the daemon fails. The tests share one page and run in order.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { env } from "node:process";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { copied, downloaded, drop, enter, lastCopy, settled, usePlayground } from "./browser.js";
import { cube, HALVES, PAINT, PAINTED_CUBE, pick } from "./files.js";

const TOKEN = "sharing-0123456789";

describe("the playground's ways out", () => {
  const site = usePlayground({ width: 800, height: 480, token: TOKEN });
  const shown = (selector, hasText) => site.page.locator(selector, { hasText }).waitFor();

  async function assertCurlMatchesDownload(folder) {
    const { name, bytes } = await downloaded(site.page);
    const command = await copied(site.page, "#copy-curl");
    const cwd = join(site.folder, folder);
    await promisify(execFile)("sh", ["-c", command], { cwd, env: { PATH: env.PATH, FRACTURE_TOKEN: TOKEN } });
    assert.ok(bytes.equals(await readFile(join(cwd, name))));
  }

  it("offers the token dialog again after Esc", async () => {
    const page = await site.visit(`${site.url}#model=wall&recipe={"count":4}`);
    await page.press("#token:visible", "Escape");
    await shown("#error", "needs a token");
    await page.getByRole("button", { name: "Enter a token" }).click();
    await page.fill("#token", TOKEN);
    await page.keyboard.press("Enter");
    assert.match(await settled(page), /^4 fragments/);
  });

  it("copies nothing of a refused recipe", async () => {
    for (const [button, count] of [["#copy-curl", "-3"], ["#copy-recipe", "-4"]]) {
      await enter(site.page, "count", count);
      await site.page.click(button);
      await shown("#toast", /Not copied.*'count'/);
      await settled(site.page);
    }
    assert.equal(await lastCopy(site.page), undefined);
    await enter(site.page, "count", "4");
  });

  it("copies a command for a box with a side file", async () => {
    await site.write({ "inside.png": HALVES });
    await pick(site.page, { "inside.png": HALVES }, "#file-interior_texture");
    await settled(site.page);
    await assertCurlMatchesDownload(".");
    await site.page.click("#undo");
  });

  it("copies a command that finds a texture in its subfolder", async () => {
    const files = { "crate/crate.obj": PAINTED_CUBE, "crate/paint.mtl": PAINT, "crate/maps/halves.png": HALVES };
    await site.write(files);
    await drop(site.page, files);
    await settled(site.page);
    await assertCurlMatchesDownload("crate");
  });

  it("shows a download's warnings", async () => {
    await site.page.selectOption("#format", "obj");
    await downloaded(site.page);
    await shown("#notice li", /materials/);
  });

  it("shows a hanging download and cancels it, and offers a failed one again", async () => {
    const release = site.proxy.hold(/result$/);
    await site.page.click("#download");
    await shown(".task", "crate-fractured.obj · Loading");
    await site.page.click(".task button");
    await site.page.locator(".task").waitFor({ state: "detached" });
    release();
    const mend = site.proxy.fail(/./, 502);
    await site.page.click("#download");
    await shown("#error", "does not answer");
    mend();
    await site.page.locator("#error").waitFor({ state: "hidden" });
    await downloaded(site.page, () => site.page.locator("#notice").getByText("Try again").click());
  });

  it("breaks the model by itself once the daemon answers again", async () => {
    const mend = site.proxy.fail(/./, 502);
    await enter(site.page, "count", "5");
    await shown("#error", "does not answer");
    mend();
    await shown("#status", /^5 fragments/);
    assert.ok(await site.page.isHidden("#error"));
  });

  it("goes on with a model whose file has changed on disk", async () => {
    await site.page.setInputFiles("#files", await site.write({ "cube.obj": cube() }));
    await settled(site.page);
    await site.write({ "cube.obj": "changed" });
    await pick(site.page, { "inside.png": HALVES }, "#file-interior_texture");
    assert.match(await settled(site.page), /^5 fragments/);
    assert.deepEqual(site.complaints, []);
  });
});
