/** The clock of a result's animation. */
import { byId } from "./dom";

export class Timeline {
  private readonly slider = byId<HTMLInputElement>("time");
  private readonly button = byId("play");
  private duration = 0;
  private frame = 0;

  constructor(private readonly onTime: (seconds: number) => void) {
    this.button.onclick = () => this.toggle();
    this.slider.oninput = () => {
      this.pause();
      this.seek(this.slider.valueAsNumber);
    };
  }

  /** Rewinds, so that tools work on the whole model. A duration of 0 hides the timeline. */
  load(duration: number): void {
    this.duration = duration;
    this.slider.max = String(duration);
    byId("timeline").hidden = !duration;
    this.rewind();
  }

  rewind(): void {
    this.pause();
    this.seek(0);
  }

  toggle(): void {
    if (this.frame || !this.duration) return this.pause();
    const from = this.slider.valueAsNumber < 0.999 * this.duration ? this.slider.valueAsNumber : 0;
    const began = performance.now();
    const advance = () => {
      const seconds = Math.min(from + (performance.now() - began) / 1000, this.duration);
      this.seek(seconds);
      if (seconds < this.duration) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    this.button.textContent = "Pause";
    advance();
  }

  private pause(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.button.textContent = "Play";
  }

  private seek(seconds: number): void {
    this.slider.valueAsNumber = seconds;
    byId("clock").textContent = `${seconds.toFixed(2)} / ${this.duration.toFixed(2)} s`;
    this.onTime(seconds);
  }
}
