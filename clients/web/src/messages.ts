/** What the page says over the view: progress, errors, warnings, notices and questions. */
import { FractureError, type Report } from "fracture-client";
import { isOutage, isRefusal, whenBack } from "./daemon";
import { byId, counted, element, labelOf } from "./dom";

const TOAST_MS = 3500;
let toastTimer = 0;
let isBreaking = true;
let tasks = 0;
/** Aborts when the error on screen goes. */
let shownError = new AbortController();

function showBusy(): void {
  byId("view").ariaBusy = String(isBreaking || tasks > 0);
}

/** The view counts as busy until the task ends. */
export function busyWith<Answer>(task: Promise<Answer>): Promise<Answer> {
  tasks++;
  showBusy();
  return task.finally(() => {
    tasks--;
    showBusy();
  });
}

function button(label: string, onclick: () => void): HTMLElement {
  return element("button", { onclick }, label);
}

function hideError(): void {
  shownError.abort();
  byId("error").hidden = true;
}
const fragmentCount = element("span");

function progressText(phase: string, share: number): string {
  return share > 0 && share < 1 ? `${phase} ${Math.round(100 * share)}%` : `${phase}…`;
}

export function showProgress(phase: string, share = 0): void {
  const bar = byId<HTMLProgressElement>("progress");
  bar.hidden = false;
  bar.value = share;
  byId("status").textContent = progressText(phase, share);
  hideError();
  isBreaking = true;
  showBusy();
}

function showStatus(...content: (Node | string)[]): void {
  byId("progress").hidden = true;
  byId("status").replaceChildren(...content);
  isBreaking = false;
  showBusy();
}

function lacksToken(error: unknown): boolean {
  return error instanceof FractureError && error.code === "unauthorized";
}

export function reasonOf(error: unknown): string {
  if (isOutage(error)) return "The daemon does not answer. Check that it is running.";
  if (lacksToken(error)) return "This daemon needs a token. Whoever runs it can give you one.";
  return error instanceof Error ? error.message : String(error);
}

/** An outage's message goes when the daemon answers again, and `retry` is then called. */
export function showError(error: unknown, retry?: () => void): void {
  hideError();
  const card = byId("error");
  card.textContent = reasonOf(error);
  card.hidden = false;
  if (!retry) card.append(button("Close", hideError));
  else if (!isRefusal(error)) card.append(button(lacksToken(error) ? "Enter a token" : "Try again", retry));
  if (isOutage(error)) whenBack((shownError = new AbortController()).signal, retry ?? hideError);
}

export function showFailure(error: unknown, retry: () => void): void {
  showStatus("Not updated");
  showError(error, retry);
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

/** Whether the warnings on screen name this file. */
export function isWarnedOf(name: string): boolean {
  const notes = byId("notes");
  return !notes.hidden && Boolean(notes.textContent?.toLowerCase().includes(name.toLowerCase()));
}

/** Stays until it is closed or replaced. */
export function notify(text: string, lines: string[] = [], retry?: () => void): void {
  const card = byId("notice");
  const list = element("ul", {}, ...lines.map((line) => element("li", {}, line)));
  card.replaceChildren(text, ...(retry ? [button("Try again", retry)] : []), button("Close", () => (card.hidden = true)), list);
  card.hidden = false;
}

/** Shows the task's progress and a button that cancels it, upon which it resolves to undefined. */
export async function cancellable<Answer>(
  title: string,
  task: (signal: AbortSignal, progress: typeof showProgress) => Promise<Answer>,
): Promise<Answer | undefined> {
  const control = new AbortController();
  const text = element("span", {}, `${title}…`);
  const card = element("p", { className: "card task", role: "status" }, text, button("Cancel", () => control.abort()));
  const progress = (phase: string, share = 0) => (text.textContent = `${title} · ${progressText(phase, share)}`);
  const cancelled = new Promise<undefined>((resolve) => (control.signal.onabort = () => resolve(undefined)));
  byId("notice").hidden = true;
  byId("notice").before(card);
  return Promise.race([cancelled, task(control.signal, progress)]).finally(() => card.remove());
}

/** Resolves to the index of the answer, or to -1 if the user gives none. */
export function ask(question: string, answers: string[]): Promise<number> {
  const dialog = byId<HTMLDialogElement>("question-dialog");
  byId("question").textContent = question;
  byId("answers").replaceChildren(...answers.map((answer, index) => element("button", { value: String(index) }, answer)));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(Number(dialog.returnValue || -1))));
}

export function toast(text: string): void {
  const card = byId("toast");
  card.textContent = text;
  card.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (card.hidden = true), TOAST_MS);
}
