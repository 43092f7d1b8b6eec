// Each fragment's position, rotation and colour, in a texture that vertex shaders read.
import {
  Color,
  DataTexture,
  FloatType,
  Quaternion,
  RGBAFormat,
  SRGBColorSpace,
  Vector3,
  type Material,
} from "three";
import type { Layout } from "./layout";
import type { Motion } from "./motion";

const TEXELS_PER_POSE = 3;
const FLOATS_PER_POSE = 4 * TEXELS_PER_POSE;
const ROTATION_OFFSET = 4;
const COLOR_OFFSET = 8;
const POSES_PER_ROW = 512;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

const VERTEX_DECLARATIONS = `
uniform highp sampler2D poses;
attribute float fragment;
varying vec3 vFragmentColor;
vec4 poseTexel(int texel) {
  int pose = int(fragment), row = ${String(POSES_PER_ROW)};
  return texelFetch(poses, ivec2(pose % row * ${String(TEXELS_PER_POSE)} + texel, pose / row), 0);
}
vec3 poseTurn(vec3 v) {
  vec4 q = poseTexel(1);
  return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}`;

const VERTEX_NORMAL = `
objectNormal = poseTurn(objectNormal);
#ifdef USE_TANGENT
objectTangent = poseTurn(objectTangent);
#endif`;

const VERTEX_POSITION = "transformed = poseTurn(transformed) + poseTexel(0).xyz;";

/** Adds `code` to a three.js shader after one of its chunks. */
export function afterChunk(shader: string, chunk: string, code: string): string {
  return shader.replace(`#include <${chunk}>`, `$&\n${code}\n`);
}

export class Poses {
  /** The number of a further pose, which stays at the origin, for what belongs to no fragment. */
  readonly still: number;
  private readonly layout: Layout;
  private readonly motion: Motion;
  private readonly data: Float32Array;
  private readonly texture: DataTexture;

  constructor(layout: Layout, motion: Motion) {
    this.layout = layout;
    this.motion = motion;
    this.still = layout.fragments.length;
    const rows = Math.ceil((this.still + 1) / POSES_PER_ROW);
    this.data = new Float32Array(rows * POSES_PER_ROW * FLOATS_PER_POSE);
    this.texture = new DataTexture(this.data, POSES_PER_ROW * TEXELS_PER_POSE, rows, RGBAFormat, FloatType);
    new Quaternion().toArray(this.data, this.still * FLOATS_PER_POSE + ROTATION_OFFSET);
    const color = new Color();
    for (let i = 0; i < this.still; i++) {
      color.setHSL((i * GOLDEN_RATIO) % 1, 0.58, 0.48 + 0.16 * ((i * Math.SQRT2) % 1), SRGBColorSpace);
      color.toArray(this.data, i * FLOATS_PER_POSE + COLOR_OFFSET);
    }
  }

  /** Plays the animation to `time`, and moves each fragment by `explode` times its pivot's offset from the centre. */
  update(time: number, explode: number): void {
    const [position, rotation] = [new Vector3(), new Quaternion()];
    this.layout.fragments.forEach(({ pivot }, i) => {
      if (this.motion.position(i, time, position)) this.layout.toStage(position);
      else position.copy(pivot);
      position.addScaledVector(pivot, explode).toArray(this.data, i * FLOATS_PER_POSE);
      this.motion.rotation(i, time, rotation).toArray(this.data, i * FLOATS_PER_POSE + ROTATION_OFFSET);
    });
    this.texture.needsUpdate = true;
  }

  read(fragment: number, position: Vector3, rotation: Quaternion): void {
    position.fromArray(this.data, fragment * FLOATS_PER_POSE);
    rotation.fromArray(this.data, fragment * FLOATS_PER_POSE + ROTATION_OFFSET);
  }

  /** Makes a material follow the poses. `shading` is GLSL that may change `diffuseColor` and read `vFragmentColor`. */
  bind<T extends Material>(material: T, shading = ""): T {
    material.customProgramCacheKey = () => `posed ${shading}`;
    material.onBeforeCompile = (shader) => {
      shader.uniforms.poses = { value: this.texture };
      let vertex = afterChunk(shader.vertexShader, "common", VERTEX_DECLARATIONS);
      vertex = afterChunk(vertex, "beginnormal_vertex", VERTEX_NORMAL);
      vertex = afterChunk(vertex, "color_vertex", "vFragmentColor = poseTexel(2).rgb;");
      shader.vertexShader = afterChunk(vertex, "begin_vertex", VERTEX_POSITION);
      const fragment = afterChunk(shader.fragmentShader, "common", "varying vec3 vFragmentColor;");
      shader.fragmentShader = afterChunk(fragment, "color_fragment", shading);
    };
    return material;
  }

  dispose(): void {
    this.texture.dispose();
  }
}
