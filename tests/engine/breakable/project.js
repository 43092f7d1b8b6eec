// A copy of the Godot project with results and scripts in it. FRACTURE_TEST_GODOT names the program.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { env } from "node:process";
import { URL } from "node:url";

const PROGRAM = env.FRACTURE_TEST_GODOT ?? "godot";
const PATIENCE_MS = 180000;
// Steps that run faster than time can outrun the threads on a busy machine. Jolt then waits for them.
const BUSY = /WARNING: Jolt Physics job system exceeded the maximum number of jobs/;

export function createProject() {
  const home = mkdtempSync(join(tmpdir(), "fracture-godot-"));
  const folder = join(home, "project");
  const filter = (path) => !/\/(\.godot|demo\/props)$/.test(path);
  cpSync(new URL("../../../clients/godot", import.meta.url), folder, { recursive: true, filter });
  cpSync(new URL(".", import.meta.url), join(folder, "tests"), { recursive: true });
  const project = {
    home,
    folder,
    write(path, bytes) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    },
    // Returns what Godot printed. An error or a warning in its log is a failure, unless the script expects it.
    run(flags, cwd = folder) {
      const options = { cwd, encoding: "utf8", timeout: PATIENCE_MS, env: { PATH: env.PATH, HOME: home } };
      const { error, status, stdout, stderr } = spawnSync(PROGRAM, ["--headless", "--no-header", ...flags], options);
      const log = stderr?.replace(/<expected>.*?<\/expected>/gs, "").replace(BUSY, "");
      assert.ok(status === 0 && !/ERROR|WARNING/.test(log), `Godot: ${stdout}${log || error}`);
      return stdout;
    },
    remove: () => rmSync(home, { recursive: true }),
  };
  // Tests need no types.
  const settings = readFileSync(join(folder, "project.godot"), "utf8");
  project.write("project.godot", settings.replace('"res://addons": 1', '$&, "res://tests": 0'));
  return project;
}
