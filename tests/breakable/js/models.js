import { readFileSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";

import { readBreakable } from "fracture-client/breakable";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export const STORY = JSON.parse(readFileSync(new URL("../story.json", import.meta.url), "utf8"));

// Node decodes no images, so each texture is an empty one.
const loader = new GLTFLoader().register(() => ({ name: "blank textures", loadTexture: async () => new Texture() }));

export const parse = (bytes) => loader.parseAsync(new Uint8Array(bytes).buffer, "");

/** A recipe's `model` is one of `make sample`. */
export function fracture(daemon, { model, ...recipe }) {
  const mesh = model && readFileSync(join(env.FRACTURE_TEST_SAMPLES ?? "build", model));
  return daemon.fracture({ ...STORY.common, mesh, ...recipe });
}

export const loadModel = async (daemon, recipe) => readBreakable(await parse(await fracture(daemon, recipe)));
