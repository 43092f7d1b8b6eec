// The client against the real daemon.
import assert from "node:assert/strict";
import { Blob, Buffer, File } from "node:buffer";
import { createHash, webcrypto } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { inspect } from "node:util";
import { Client } from "fracture-client";
import { Color, Vector3 } from "three";
import { startDaemon } from "../engine/daemon.js";

// Node 18 has it only in its module.
globalThis.crypto ??= webcrypto;

const token = "javascript-0123456789";
const box = [1, 1, 1];
const SLOW = { box, count: 1000000, relax: 100 };
const FACES = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const PAINT = Buffer.from("newmtl paint\nKd 1 0 0\n");
const tetrahedron = (size, head = "") => Buffer.from(`${head}v 0 0 0\nv ${size} 0 0\nv 0 1 0\nv 0 0 1\n${FACES}`);

describe("the client", () => {
  let folder, daemon, client;

  /** A client, and the requests that it has sent. `hear` sees each before the client gets the answer. */
  function watched(hear = () => {}) {
    const sent = [];
    const send = async (url, options) => {
      const line = `${options.method} ${url.pathname}`;
      sent.push(line);
      const response = await fetch(url, options);
      hear(line);
      return response;
    };
    const uploads = () => sent.filter((line) => line === "POST /v1/meshes").length;
    return { sent, uploads, client: new Client({ url: daemon.url, token, fetch: send }) };
  }

  const newestJob = async () => (await client.jobs({ pageSize: 1 }).next()).value;

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), "fracture-js-"));
    await writeFile(join(folder, "tokens"), token);
    daemon = await startDaemon("--token-file", join(folder, "tokens"), "--max-body", "1M");
    client = new Client({ url: daemon.url, token });
  });

  after(async () => {
    await daemon?.stop();
    await rm(folder, { recursive: true });
  });

  it("gives the daemon's bytes and their report in every format", async () => {
    for (const format of (await client.parameters()).format.enum) {
      const result = await client.fracture({ box, count: 5, format });
      const reply = await fetch(`${daemon.url}v1/fracture?box=1,1,1&count=5&format=${format}`,
        { method: "POST", headers: { Authorization: `Bearer ${token}` } });
      assert.ok(Buffer.from(await reply.arrayBuffer()).equals(result.bytes), format);
      assert.deepEqual([result.format, result.report.fragments, result.report.key, result.cached], [format, 5, result.key, false]);
      assert.deepEqual((await client.result(result.key)).report, result.report);
    }
  });

  it("says whether a result was cached, and computes a fresh one", async () => {
    const cached = async (options) => (await client.fracture({ box, count: 6 }, options)).cached;
    assert.deepEqual([await cached(), await cached(), await cached({ fresh: true })], [false, true, false]);
  });

  it("sends a mesh once, in whatever holds its bytes", async () => {
    const { client, uploads } = watched();
    const file = tetrahedron(2);
    const hash = createHash("sha256").update(file).digest("hex");
    const view = new Uint8Array([0, ...file, 0]).subarray(1, -1);
    for (const mesh of [view, file, new Blob([file]), view.slice().buffer, hash]) {
      assert.equal((await client.fracture({ mesh, count: 3 })).report.source.sha256, hash);
      assert.equal((await client.upload(mesh)).triangles, 4);
    }
    assert.equal(uploads(), 1);
  });

  it("sends side files once, as Files or by name, and warns of a missing one", async () => {
    const { client, uploads } = watched();
    const name = 'pâté "1".mtl';
    const mesh = tetrahedron(3, `mtllib ${name}\nusemtl paint\n`);
    const other = Buffer.from("# nothing\n");
    for (const files of [[new File([PAINT], name), new File([other], "a.mtl")], { "a.mtl": other, [`art\\${name}`]: PAINT }]) {
      const result = await client.fracture({ mesh, files, count: 3 });
      assert.deepEqual(result.warnings, []);
      assert.deepEqual(JSON.parse(Buffer.from(result.buffer)).materials[0].pbrMetallicRoughness.baseColorFactor, [1, 0, 0, 1]);
    }
    assert.equal(uploads(), 1);
    assert.ok((await client.fracture({ mesh, count: 3 })).warnings.some(({ code }) => code === "missing_material_library"));
  });

  it("breaks a mesh that only its parameters make fit", async () => {
    const mesh = Buffer.from(`v 0 0 0\nv 1e-35 0 0\nv 0 1e-35 0\nv 0 0 1e-35\n${FACES}`);
    await assert.rejects(client.upload(mesh), { status: 422 });
    assert.equal((await client.fracture({ mesh, unit: 1e12, count: 3 })).report.fragments, 3);
  });

  it("takes arrays, flat or in rows", async () => {
    const positions = [[0, 0, 0], [6, 0, 0], [0, 1, 0], [0, 0, 1]];
    const indices = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    for (const mesh of [{ positions, indices }, { positions: new Float32Array(positions.flat()), indices: new Uint8Array(indices.flat()) }]) {
      assert.ok(Math.abs((await client.fracture({ mesh, count: 2 })).report.volume - 1) < 1e-5);
    }
  });

  it("takes vectors of any kind, and files for a box's parameters", async () => {
    const sites = [[-0.25, 0, 0], [0.25, 0, 0]];
    const vectors = sites.map((site) => new Vector3(...site));
    for (const given of [sites, vectors, new Float32Array(sites.flat()), Buffer.from("x,y,z\n-0.25,0,0\n0.25,0,0\n")]) {
      const { report } = await client.fracture({ box: new Vector3(1, 1, 1), sites: given, name: '"a"', bonds: true, seed: undefined });
      assert.deepEqual([report.sites, report.params.name, report.bonds.length], [sites, '"a"', 1]);
    }
    const painted = (color) => client.fracture({ box, count: 2, interior_color: color });
    assert.equal((await painted(new Color(1, 0.5, 0))).key, (await painted([1, 0.5, 0])).key);
    const cut = await client.fracture({ box, cutter: "knife.obj", files: { "knife.obj": tetrahedron(1) } });
    assert.equal(cut.report.fragments, 2);
  });

  it("gives the daemon's errors, from the request and from the job", async () => {
    await assert.rejects(client.fracture({ box, count: 0 }),
      { name: "FractureError", status: 400, code: "bad_parameter", parameter: "count", detail: /count/, message: /count/ });
    await assert.rejects(client.fracture({ box, cuont: 3 }), { code: "unknown_parameter", parameter: "cuont" });
    await assert.rejects(client.fracture({ mesh: tetrahedron(1), only: "node:none" }), { status: 422, code: "no_such_part" });
    await assert.rejects(client.fracture({ mesh: "0".repeat(64) }), { status: 404, code: "mesh_not_found" });
    await assert.rejects(client.fracture({ mesh: Buffer.alloc(2 << 20, "#") }), { status: 413, code: "body_too_large" });
    await assert.rejects(client.job("a/b"), { status: 404 });
    await assert.rejects(new Client({ url: daemon.url, token: "wrong" }).presets(), { status: 401, code: "unauthorized" });
  });

  it("refuses what it cannot send, without a request", async () => {
    const { client, sent } = watched();
    const mesh = tetrahedron(1);
    for (const [parameter, request] of [
      ["center", { box, center: [0, NaN, 0] }],
      ["levels", { box, levels: [{ radius: Infinity }] }],
      ["seed", { box, seed: 1n }],
      ["mesh", { mesh: "model.glb" }],
      ["mesh", { mesh: Promise.resolve(mesh) }],
      ["mesh", { mesh: { positions: [NaN] } }],
      ["files", { mesh, files: [PAINT] }],
      ["files", { mesh, files: ["paint.mtl"] }],
      ["files", { mesh, files: new File([PAINT], "paint.mtl") }],
      ["files", { mesh: "0".repeat(64), files: { "paint.mtl": PAINT } }],
    ]) {
      await assert.rejects(client.fracture(request), { code: "bad_parameter", parameter, status: undefined });
    }
    assert.deepEqual(sent, []);
  });

  it("reports progress up to the end", async () => {
    const seen = [];
    await client.fracture({ box, count: 2000, format: "glb" }, { onProgress: (...call) => seen.push(call) });
    assert.deepEqual(seen.at(-1), [1, "succeeded"]);
  });

  it("cancels the job if the call is aborted while it runs, or before its id has come", async () => {
    const [running, early] = [new AbortController(), new AbortController()];
    const onProgress = (_, status) => status === "running" && running.abort();
    await assert.rejects(client.fracture(SLOW, { signal: running.signal, onProgress }), { name: "AbortError" });
    const first = await newestJob();
    await assert.rejects(watched(() => early.abort()).client.fracture(SLOW, { signal: early.signal }), { name: "AbortError" });
    const second = await newestJob();
    assert.deepEqual([first.status, second.status, first.id === second.id], ["cancelled", "cancelled", false]);
  });

  it("leaves a job running when a wait for it ends, and finds it again", async () => {
    const job = await client.submit(SLOW);
    await assert.rejects(job.wait({ signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
    const found = await client.job(job.id);
    assert.equal(found.done, false);
    await found.cancel();
    assert.equal((await job.refresh()).status, "cancelled");
    await assert.rejects(job.result(), { code: "job_cancelled" });
  });

  it("lists jobs across pages", async () => {
    const ids = [];
    for (const seed of [1, 2, 3]) ids.unshift((await (await client.submit({ box, count: 2, seed })).wait()).id);
    const listed = [];
    for await (const job of client.jobs({ status: "succeeded", pageSize: 2 })) listed.push(job.id);
    assert.deepEqual(listed.slice(0, 3), ids);
    assert.equal(new Set(listed).size, listed.length);
  });

  it("reads presets, readiness and metrics", async () => {
    const names = (await client.presets()).map(({ name }) => name);
    assert.deepEqual(["none", ...names], (await client.parameters()).preset.enum);
    await client.ready();
    assert.match(await client.metrics(), /^# TYPE /m);
  });

  it("keeps the token out of logs", async () => {
    assert.ok(!inspect([client, await newestJob()], { depth: null }).includes(token));
  });
});
