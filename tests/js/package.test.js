// The packed package, as a user gets it: installed in a folder outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFile, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { env, execPath } from "node:process";
import { after, before, describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startDaemon } from "../engine/daemon.js";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

describe("the packed package", () => {
  let folder, daemon;

  const run = (program, ...words) =>
    promisify(execFile)(program, words, { cwd: folder, env: { ...env, FRACTURE_SERVER: daemon.url } })
      .then(({ stdout }) => stdout, (error) => assert.fail(error.message + error.stdout));

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), "fracture-package-"));
    daemon = await startDaemon();
    await writeFile(join(folder, "package.json"), '{"type": "module"}');
    await run("npm", "install", "--offline", "--no-audit", "--no-fund", env.FRACTURE_TEST_PACKAGE);
  });

  after(async () => {
    await daemon?.stop();
    await rm(folder, { recursive: true });
  });

  it("carries the licence and the daemon's version", async () => {
    const installed = (name) => readFile(join(folder, "node_modules/fracture-client", name), "utf8");
    assert.equal(await installed("LICENSE"), await readFile(inCheckout("LICENSE"), "utf8"));
    const { info } = await (await fetch(`${daemon.url}openapi.json`)).json();
    assert.equal(JSON.parse(await installed("package.json")).version, info.version);
  });

  it("runs the manual's examples", async () => {
    const manual = await readFile(inCheckout("docs/javascript.md"), "utf8");
    await writeFile(join(folder, "break.mjs"), Array.from(manual.matchAll(/^```js\n([^]*?)^```/gm), (block) => block[1]).join(""));
    await copyFile(join(dirname(env.FRACTURE_TEST_PACKAGE), "sample.obj"), join(folder, "sample.obj"));
    assert.match(await run(execPath, "break.mjs"), /^\d+ fragments;[^]*succeeded 100%[^]*^400 bad_parameter count /m);
    assert.equal((await readFile(join(folder, "broken.glb"))).toString("ascii", 0, 4), "glTF");
  });

  it("has types that accept a user's code and refuse mistakes", async () => {
    await copyFile(inCheckout("tests/js/user.ts"), join(folder, "user.ts"));
    const flags = "--strict --noEmit --skipDefaultLibCheck --target es2022 --module nodenext user.ts".split(" ");
    assert.equal(await run(execPath, inCheckout("clients/node_modules/typescript/bin/tsc"), ...flags), "");
  });

  it("has every entry point, once its optional peers are there", async () => {
    const { exports, peerDependencies } = JSON.parse(await readFile(inCheckout("clients/js/package.json"), "utf8"));
    for (const [peer] of Object.keys(peerDependencies).map((name) => name.split("/"))) {
      await symlink(inCheckout(`clients/node_modules/${peer}`), join(folder, "node_modules", peer));
    }
    const imports = Object.keys(exports).map((entry) => `console.log(Object.keys(await import("fracture-client${entry.slice(1)}")));`);
    assert.match(await run(execPath, "--input-type=module", "--eval", imports.join("")), /Client[^]*Breakable[^]*Rapier[^]*Jolt/i);
  });
});
