// A real nginx on loopback, with the `location` that docs/playground.md gives.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stdout } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { reservePort } from "../engine/daemon.js";

const TEMPORARY_PATHS = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ");

export async function startNginx(program, daemonUrl) {
  const manual = await readFile(new URL("../../docs/playground.md", import.meta.url), "utf8");
  const [, location, prefix] = /```nginx\n(location (\S+)[^`]*)```/.exec(manual);
  const address = `127.0.0.1:${await reservePort()}`;
  const root = await mkdtemp(join(tmpdir(), "fracture-nginx-"));
  await writeFile(join(root, "nginx.conf"), `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${TEMPORARY_PATHS}
      server { listen ${address}; ${location.replace("http://127.0.0.1:8080/", daemonUrl)} location / { return 404; } } }`);
  const child = spawn(program, ["-p", root, "-c", "nginx.conf", "-e", "stderr"], { stdio: ["ignore", "ignore", "inherit"] });
  await once(child, "spawn");
  const ended = once(child, "exit");
  const url = `http://${address}${prefix}`;
  let reply;
  while (!(reply = await fetch(`${url}healthz`).catch(() => sleep(20)))) assert.equal(child.exitCode, null, "nginx did not start");
  stdout.write(`Behind: ${reply.headers.get("Server")} at ${prefix}\n`);
  return {
    url,
    async stop() {
      child.kill();
      await ended;
      await rm(root, { recursive: true });
    },
  };
}
