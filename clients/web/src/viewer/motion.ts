// A result's animation: linear keys for the translation and rotation of each fragment that moves.
import { Quaternion, Vector3 } from "three";
import { item, type Elements, type Glb } from "./glb";

interface Track {
  times: Elements["values"];
  keys: Elements["values"];
}

/** The keys on either side of a time, and how far it lies from the first to the second. */
function locate({ times }: Track, time: number): { before: number; after: number; share: number } {
  let before = 0;
  let after = times.length - 1;
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if ((times[middle] ?? 0) <= time) before = middle;
    else after = middle;
  }
  const start = times[before] ?? 0;
  const span = (times[after] ?? 0) - start;
  return { before, after, share: span > 0 ? Math.min(Math.max((time - start) / span, 0), 1) : 0 };
}

export class Motion {
  readonly duration: number = 0;
  private readonly translations = new Map<number, Track>();
  private readonly rotations = new Map<number, Track>();
  private readonly nextPosition = new Vector3();
  private readonly nextRotation = new Quaternion();

  constructor(glb: Glb) {
    const animation = glb.json.animations?.[0];
    for (const { sampler, target } of animation?.channels ?? []) {
      const { input, output } = item(animation?.samplers, sampler);
      const track = { times: glb.elements(input).values, keys: glb.elements(output).values };
      const tracks = target.path === "rotation" ? this.rotations : this.translations;
      tracks.set(item(glb.json.nodes, target.node).extras?.fragment ?? 0, track);
      this.duration = Math.max(this.duration, track.times[track.times.length - 1] ?? 0);
    }
  }

  /** Sets `position`, in world space, and returns true, if the fragment moves. */
  position(fragment: number, time: number, position: Vector3): boolean {
    const track = this.translations.get(fragment);
    if (!track) return false;
    const { before, after, share } = locate(track, time);
    position.fromArray(track.keys, before * 3).lerp(this.nextPosition.fromArray(track.keys, after * 3), share);
    return true;
  }

  rotation(fragment: number, time: number, rotation: Quaternion): Quaternion {
    const track = this.rotations.get(fragment);
    if (!track) return rotation.identity();
    const { before, after, share } = locate(track, time);
    return rotation.fromArray(track.keys, before * 4).slerp(this.nextRotation.fromArray(track.keys, after * 4), share);
  }
}
