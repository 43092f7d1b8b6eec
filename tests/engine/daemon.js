// The real daemon on a free loopback port. FRACTURE_TEST_DAEMON names another build.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { URL, URLSearchParams, fileURLToPath } from "node:url";

const PROGRAM = env.FRACTURE_TEST_DAEMON ?? fileURLToPath(new URL("../../build/fractured", import.meta.url));
const PATIENCE_MS = 60000;

// A port that the system hands to nobody else for a minute. The server's side of a connection closes first, and so stays
// on the port in TIME_WAIT, which does not hinder a daemon that sets SO_REUSEADDR.
export async function reservePort() {
  const probe = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(connect(port, "127.0.0.1").resume(), "close");
  await once(probe.close(), "close");
  return port;
}

export async function startDaemon(...flags) {
  const data = await mkdtemp(join(tmpdir(), "fracture-engine-"));
  const address = `127.0.0.1:${await reservePort()}`;
  const child = spawn(PROGRAM, ["--listen", address, "--data", data, ...flags], { stdio: "ignore", env: {} });
  const ended = once(child, "exit");
  const daemon = {
    url: `http://${address}/`,
    async fracture({ mesh, ...parameters }) {
      const url = `http://${address}/v1/fracture?${new URLSearchParams(parameters)}`;
      const reply = await fetch(url, { method: "POST", body: mesh });
      const body = Buffer.from(await reply.arrayBuffer());
      assert.equal(reply.status, 200, body.toString("utf8", 0, 600));
      return body;
    },
    async stop() {
      child.kill();
      await ended;
      await rm(data, { recursive: true });
    },
  };
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await fetch(`http://${address}/healthz`).catch(() => null))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      await daemon.stop();
      assert.fail(`${PROGRAM} did not start`);
    }
    await sleep(20);
  }
  return daemon;
}
