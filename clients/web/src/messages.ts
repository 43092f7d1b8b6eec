/** What the page says over the view: progress, errors, warnings and repairs. */
import type { Report } from "fracture-client";
import { byId, counted, element, labelOf } from "./dom";

const TOAST_MS = 3500;
let toastTimer = 0;
const fragmentCount = element("span");

export function showProgress(phase: string, share = 0): void {
  const bar = byId<HTMLProgressElement>("progress");
  bar.hidden = false;
  bar.value = share;
  byId("status").textContent = share > 0 && share < 1 ? `${phase} ${Math.round(100 * share)}%` : `${phase}…`;
  byId("error").hidden = true;
  byId("view").ariaBusy = "true";
}

function showStatus(...content: (Node | string)[]): void {
  byId("progress").hidden = true;
  byId("status").replaceChildren(...content);
  byId("view").ariaBusy = "false";
}

export function showError(error: unknown): void {
  byId("error").textContent = error instanceof Error ? error.message : String(error);
  byId("error").hidden = false;
}

export function showFailure(error: unknown): void {
  showStatus("Not updated");
  showError(error);
  byId("notes").hidden = true;
}

/** The number in the summary, which is that of the level in view. */
export function showCount(fragments: number): void {
  fragmentCount.textContent = counted(fragments, "fragment");
}

export function showSummary({ warnings, source }: Report, seconds: number): void {
  showStatus(fragmentCount, ` · ${seconds.toFixed(2)} s`);
  const lines = [
    ...warnings.map((warning) => warning.detail),
    ...source.repairs.map((repair) => `${labelOf(repair.code)}: ${repair.count.toLocaleString("en")}`),
  ];
  const totals = [
    ...(warnings.length ? [counted(warnings.length, "warning")] : []),
    ...(source.repairs.length ? [counted(source.repairs.length, "repair")] : []),
  ];
  const notes = byId("notes");
  notes.hidden = !lines.length;
  notes.querySelector("summary")?.replaceChildren(totals.join(", "));
  notes.querySelector("ul")?.replaceChildren(...lines.map((line) => element("li", {}, line)));
}

export function toast(text: string): void {
  const card = byId("toast");
  card.textContent = text;
  card.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (card.hidden = true), TOAST_MS);
}
