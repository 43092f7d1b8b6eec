// A result's own materials. GLTFLoader interprets them but never sees an image, so no URI can be fetched.
import {
  ClampToEdgeWrapping,
  LinearFilter,
  LinearMipmapLinearFilter,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  MirroredRepeatWrapping,
  NearestFilter,
  RepeatWrapping,
  Texture,
  type Material,
  type Wrapping,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Batch } from "./batches";
import { item, type Glb } from "./glb";

const GL_NEAREST = 9728;
const GL_REPEAT = 10497;
const WRAPPINGS: Record<number, Wrapping> = { 33071: ClampToEdgeWrapping, 33648: MirroredRepeatWrapping };

/** Null for an image that is missing from the result, or that the browser cannot decode. */
async function decodeImage(glb: Glb, index: number): Promise<ImageBitmap | null> {
  const { bufferView, mimeType = "" } = item(glb.json.images, index);
  if (bufferView === undefined) return null;
  const blob = new Blob([glb.bytes(bufferView)], { type: mimeType });
  return createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" }).catch(() => null);
}

function sampledTexture(glb: Glb, image: ImageBitmap, sampler: number | undefined): Texture {
  const { magFilter, wrapS, wrapT } = sampler === undefined ? {} : item(glb.json.samplers, sampler);
  const texture = new Texture(image);
  texture.flipY = false;
  texture.magFilter = magFilter === GL_NEAREST ? NearestFilter : LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.wrapS = WRAPPINGS[wrapS ?? GL_REPEAT] ?? RepeatWrapping;
  texture.wrapT = WRAPPINGS[wrapT ?? GL_REPEAT] ?? RepeatWrapping;
  // No anisotropy: without a graphics card, that filter can take a minute over a sliver seen edge-on.
  texture.needsUpdate = true;
  return texture;
}

export class Materials {
  private sources: Material[] = [];
  private images: (ImageBitmap | null)[] = [];

  static async load(glb: Glb): Promise<Materials> {
    const { asset, extensionsUsed, materials, textures = [], images = [] } = glb.json;
    const loaded = new Materials();
    loaded.images = await Promise.all(images.map((_, index) => decodeImage(glb, index)));
    const outline = { asset, extensionsUsed, materials, textures: textures.map(() => ({})) };
    const { parser } = await loaded.loader(glb).parseAsync(JSON.stringify(outline), "");
    loaded.sources = (await parser.getDependencies("material")) as Material[];
    return loaded;
  }

  /** One that takes its textures from these images. */
  loader(glb: Glb): GLTFLoader {
    return new GLTFLoader().register(() => ({
      name: "embedded_textures",
      // The loader leaves out a map whose texture is null, though its types do not say so.
      loadTexture: (index) => Promise.resolve(this.texture(glb, index)) as Promise<Texture>,
    }));
  }

  /** A new material for a batch whose lengths are multiplied by `scale`. */
  create({ material: index, geometry }: Batch, scale: number): Material {
    const material = index === undefined ? new MeshStandardMaterial() : item(this.sources, index).clone();
    material.vertexColors = geometry.hasAttribute("color");
    // Tangents that three.js derives take v to point up, and glTF's points down.
    const flip = geometry.hasAttribute("tangent") ? 1 : -1;
    if (material instanceof MeshStandardMaterial) material.normalScale.y *= flip;
    if (material instanceof MeshPhysicalMaterial) {
      material.clearcoatNormalScale.y *= flip;
      material.thickness *= scale;
      material.attenuationDistance *= scale;
    }
    return material;
  }

  /** Also frees `others`, which a `loader` made. */
  dispose(others: Material[] = []): void {
    for (const material of [...this.sources, ...others]) {
      material.dispose();
      for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
    }
    for (const image of this.images) image?.close();
  }

  private texture(glb: Glb, index: number): Texture | null {
    const texture = item(glb.json.textures, index);
    for (const { source } of [texture, ...Object.values(texture.extensions ?? {})]) {
      const image = source === undefined ? null : this.images[source];
      if (image) return sampledTexture(glb, image, texture.sampler);
    }
    return null;
  }
}
