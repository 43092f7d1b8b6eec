// The status line.
/* global performance, WebGL2RenderingContext */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { settled, usePlayground } from "./browser.js";

function spendAnHourOnEachShader() {
  const now = performance.now.bind(performance);
  const { linkProgram } = WebGL2RenderingContext.prototype;
  let spent = 0;
  performance.now = () => now() + spent;
  WebGL2RenderingContext.prototype.linkProgram = function (program) {
    spent += 3600e3;
    linkProgram.call(this, program);
  };
}

describe("the status", () => {
  const site = usePlayground({ width: 400, height: 400 });

  it("times the result, and not the browser's drawing of it", async () => {
    await site.page.addInitScript(spendAnHourOnEachShader);
    await site.page.goto(`${site.url}#model=wall&recipe={"count":3}`);
    await site.page.waitForSelector("#status span");
    await site.page.click("#samples [value=knot]");
    assert.match(await settled(site.page), /· \d{1,2}\.\d\d s$/);
  });
});
