// When small islands fade and go.

export interface DebrisState {
  readonly mass: number;
  readonly asleep: boolean;
  secondsAsleep: number;
  /** Falls from 1 to 0 as it fades. */
  size: number;
}

const FADE_SECONDS = 1;

/** Lets `seconds` pass. What has reached size 0 is to be removed. */
export function ageDebris(debris: DebrisState[], seconds: number, lifetime: number, budget: number): void {
  for (const item of debris) if (item.asleep) item.secondsAsleep += seconds;
  const stays = (item: DebrisState): boolean => item.size === 1 && !(lifetime && item.secondsAsleep >= lifetime);
  const staying = debris.filter(stays);
  const excess = staying.length > budget ? staying.sort((a, b) => b.mass - a.mass).slice(budget) : [];
  for (const item of debris.filter((item) => !stays(item)).concat(excess)) {
    item.size = Math.max(0, item.size - seconds / FADE_SECONDS);
  }
}
