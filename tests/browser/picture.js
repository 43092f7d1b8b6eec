// Takes the screenshot in docs/playground.md: picture.js OUT.jpg
import { argv } from "node:process";
import { startDaemon } from "../engine/daemon.js";
import { newPage, settled } from "./browser.js";
import { startBrowser } from "./launch.js";

const daemon = await startDaemon();
try {
  const browser = await startBrowser();
  try {
    const page = await newPage(browser, 1280, 800);
    await page.goto(daemon.url);
    await settled(page);
    await page.screenshot({ path: argv[2], type: "jpeg", quality: 75 });
  } finally {
    await browser.close();
  }
} finally {
  await daemon.stop();
}
