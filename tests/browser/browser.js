// What the browser tests share: a daemon, a browser and a page, and the user's actions that differ between browsers.
/* global document, navigator, window, DataTransfer, Event */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdir, mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { env } from "node:process";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "../engine/daemon.js";
import { startBrowser } from "./launch.js";
import { startNginx } from "./nginx.js";
import { startProxy } from "./proxy.js";

const PATIENCE_MS = 60000;
// Before a screenshot in Firefox, Playwright adds the style "body {}", which the page's policy refuses.
const SCREENSHOT_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA=";
const downloadFolders = new WeakMap();

function recordCopies() {
  if (!navigator.clipboard) return;
  const write = navigator.clipboard.writeText.bind(navigator.clipboard);
  navigator.clipboard.writeText = (text) => write(text).then(() => void (window.lastCopy = text));
}

/** A page with storage of its own. */
export async function newPage(browser, width, height, options = {}) {
  const context = await browser.newContext({ viewport: { width, height }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.addInitScript(recordCopies);
  return context.newPage();
}

/**
 * Call it in a `describe`. From that suite's `before` on, the returned object holds:
 *   page, url    a blank page, and the playground's address, which has a path prefix if FRACTURE_TEST_NGINX names an nginx
 *   proxy        what all requests to `url` pass (proxy.js)
 *   lastJob()    the parameters of the last job
 *   complaints   the pages' exceptions, policy violations and three.js's warnings
 *   visit()      replaces `page` by one with empty storage, opens the playground in it and returns it
 *   folder       a temporary folder; write({ path: content }) fills it and returns the full paths
 *   daemon, browser
 */
export function usePlayground({ width = 960, height = 640, token, flags = [] } = {}) {
  const site = {
    complaints: [],
    lastJob: () => site.proxy.seen(/^POST \/v1\/jobs$/).at(-1).json(),
    write: (files) => Promise.all(Object.entries(files).map(async ([name, content]) => {
      const path = join(site.folder, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
      return path;
    })),
    async visit(url = site.url) {
      await replacePage();
      await site.page.goto(url);
      return site.page;
    },
  };

  async function replacePage() {
    await site.page?.context().close();
    site.page = await newPage(site.browser, width, height);
    const complain = (text) => text.includes(SCREENSHOT_STYLE) || site.complaints.push(text);
    site.page.on("pageerror", (error) => complain(error.message));
    site.page.on("console", (line) => /Content.Security.Policy|THREE/.test(line.text()) && complain(line.text()));
  }

  before(async () => {
    site.folder = await mkdtemp(join(tmpdir(), "fracture-browser-"));
    site.daemon = await startDaemon(...flags, ...(token ? ["--token-file", ...(await site.write({ tokens: token }))] : []));
    if (env.FRACTURE_TEST_NGINX) site.nginx = await startNginx(env.FRACTURE_TEST_NGINX, site.daemon.url);
    site.proxy = await startProxy((site.nginx ?? site.daemon).url);
    site.url = site.proxy.url;
    const downloadsPath = join(site.folder, "downloads");
    site.browser = await startBrowser({ downloadsPath });
    downloadFolders.set(site.browser, downloadsPath);
    await replacePage();
  });

  after(async () => {
    await site.browser?.close();
    await site.proxy?.stop();
    await site.nginx?.stop();
    await site.daemon?.stop();
    await rm(site.folder, { recursive: true });
  });

  return site;
}

/** Waits for the last change's result or failure, and returns the status line. */
export async function settled(page) {
  await page.waitForSelector("#view[aria-busy=false]", { state: "attached" });
  return page.textContent("#status");
}

/** A PNG of an area, once the frame that the last change asked for is drawn. */
export async function screenshot(page, clip) {
  await page.evaluate(() => new Promise((done) => window.requestAnimationFrame(() => window.requestAnimationFrame(done))));
  return page.screenshot({ clip });
}

export async function choose(page, group, name) {
  await page.click(`#${group} button[value=${name}]`);
  return settled(page);
}

export async function enter(page, parameter, text) {
  await page.fill(`#parameter-${parameter}`, text);
  await page.keyboard.press("Enter");
}

/** Playwright sends no touches to a stock Firefox, so there it is a click. */
export function tap(page, selector) {
  return env.FRACTURE_TEST_FIREFOX ? page.click(selector) : page.tap(selector);
}

/** What the page last put on the clipboard, if anything. */
export function lastCopy(page) {
  return page.evaluate(() => window.lastCopy);
}

/** Clicks the button and returns what it copies. */
export async function copied(page, button) {
  await page.evaluate(() => delete window.lastCopy);
  await page.click(button);
  await page.waitForFunction(() => "lastCopy" in window);
  return lastCopy(page);
}

// Firefox sends no event for the download of a blob. It saves an empty file, and then moves a ".part" over it.
async function savedByFirefox(folder, action) {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  await action();
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const name = (await readdir(folder)).find((each) => !each.endsWith(".part"));
    const bytes = name && (await readFile(join(folder, name)).catch(() => null));
    if (bytes?.length) return { name, bytes };
  }
  assert.fail("Nothing was downloaded.");
}

/** Runs the action, by default a click on Download, and returns the { name, bytes } that the browser saves. */
export async function downloaded(page, action = () => page.click("#download")) {
  if (env.FRACTURE_TEST_FIREFOX) return savedByFirefox(downloadFolders.get(page.context().browser()), action);
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

// A script cannot make a DataTransfer that holds folders, so its items are stand-ins.
function dispatchDrop([selector, files]) {
  const entriesIn = (folder) => {
    const inside = files.filter(([path]) => `/${path}`.startsWith(folder));
    return [...new Set(inside.map(([path]) => `/${path}`.slice(folder.length).split("/")[0]))].map((name) => {
      const fullPath = folder + name;
      const bytes = inside.find(([path]) => `/${path}` === fullPath)?.[1];
      const made = new File([new Uint8Array(bytes ?? [])], name);
      const createReader = () => {
        const left = entriesIn(`${fullPath}/`);
        return { readEntries: (done) => done(left.splice(0, 2)) };
      };
      return { name, fullPath, made, isFile: !!bytes, isDirectory: !bytes, file: (done) => done(made), createReader };
    });
  };
  const entries = entriesIn("/");
  const dataTransfer = new DataTransfer();
  for (const { made } of entries) dataTransfer.items.add(made);
  const items = entries.map((entry) => ({ kind: "file", type: "", getAsFile: () => entry.made, webkitGetAsEntry: () => entry }));
  Object.defineProperty(dataTransfer, "items", { value: items });
  for (const type of ["dragenter", "dragover", "drop"]) {
    document.querySelector(selector).dispatchEvent(Object.assign(new Event(type, { bubbles: true, cancelable: true }), { dataTransfer }));
  }
}

/** Drops { path: text or bytes } on an element. A path with slashes arrives in its folders. */
export function drop(page, files, selector = "main") {
  return page.evaluate(dispatchDrop, [selector, Object.entries(files).map(([path, content]) => [path, [...Buffer.from(content)]])]);
}
