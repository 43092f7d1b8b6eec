// Headless Chromium with software WebGL. FRACTURE_TEST_BROWSER names another executable.
import { env } from "node:process";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60000;

export function startBrowser() {
  return chromium.launch({
    executablePath: env.FRACTURE_TEST_BROWSER ?? "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
}

export async function newPage(browser, width, height) {
  const page = await browser.newPage({ viewport: { width, height }, permissions: ["clipboard-read", "clipboard-write"] });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** Waits for the last change's result or failure, and returns the status line. */
export async function settled(page) {
  await page.waitForSelector("#view[aria-busy=false]", { state: "attached" });
  return page.textContent("#status");
}

export async function choose(page, group, name) {
  await page.click(`#${group} button[value=${name}]`);
  return settled(page);
}

export async function enter(page, parameter, text) {
  await page.fill(`#parameter-${parameter}`, text);
  await page.keyboard.press("Enter");
}
