// Starts Chromium, or the Firefox that FRACTURE_TEST_FIREFOX names. Both draw WebGL 2 in software.
import { env, stdout } from "node:process";
import { chromium, firefox } from "playwright-core";

// Playwright's profile already turns off updates, Safe Browsing and the connectivity check.
const NO_BACKGROUND_TRAFFIC = {
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.topsites.contile.enabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "telemetry.fog.test.localhost_port": -1,
  "toolkit.telemetry.server": "data:,",
};

function startChromium(options) {
  return chromium.launch({
    ...options,
    executablePath: env.FRACTURE_TEST_BROWSER ?? "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
}

// The channel drives a stock Firefox over WebDriver BiDi. It has WebGL only with a display, such as xvfb-run's.
function startFirefox(options) {
  return firefox.launch({
    ...options,
    channel: "moz-firefox",
    executablePath: env.FRACTURE_TEST_FIREFOX,
    headless: false,
    firefoxUserPrefs: { ...NO_BACKGROUND_TRAFFIC, "browser.download.alwaysOpenPanel": false, "webgl.force-enabled": true },
    env: { ...env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
}

export async function startBrowser(options) {
  const [name, start] = env.FRACTURE_TEST_FIREFOX ? ["Firefox", startFirefox] : ["Chromium", startChromium];
  const browser = await start(options);
  stdout.write(`Browser: ${name} ${browser.version()}\n`);
  return browser;
}
