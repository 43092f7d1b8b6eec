/** Starts the playground, and connects the ways out: downloads and the clipboard. */
import { daemon, isRefusal } from "./daemon";
import { byId, counted } from "./dom";
import { Intake } from "./intake";
import { connectLink } from "./link";
import { cancellable, notify, reasonOf, showError, showFailure, showProgress, toast } from "./messages";
import { breakModel, filesFor } from "./model";
import { Playground } from "./playground";
import { Recipe } from "./recipe";
import { copy, curlCommand, outputName, save, withBox } from "./share";

/** How long a copy waits for the daemon to judge the recipe. */
const VERDICT_MS = 3000;

function lossesIn(recipe: Recipe, format: string): string[] {
  return recipe.lostIn(format).map((name) => `${format.toUpperCase()} leaves out '${name}'.`);
}

async function download(playground: Playground, format: string): Promise<void> {
  const { model, recipe } = playground;
  const button = byId<HTMLButtonElement>("download");
  const name = outputName(model, format);
  const losses = lossesIn(recipe, format);
  button.disabled = true;
  try {
    const values = { ...recipe.values(format), format };
    const result = await cancellable(name, (signal, progress) => breakModel(model, values, signal, progress));
    if (!result) return;
    save(result.buffer, name);
    const lines = [...losses, ...result.warnings.map((warning) => warning.detail)];
    if (lines.length) notify(`Downloaded ${name} with ${counted(lines.length, "warning")}.`, lines);
    else toast("Downloaded.");
  } catch (error) {
    notify(`${name} was not downloaded.`, [], () => download(playground, format));
    // A failed preview shows its own error, and retries by itself.
    if (byId("error").hidden || isRefusal(error)) showError(error);
  } finally {
    button.disabled = false;
  }
}

async function copyUnlessRefused({ outcome }: Playground, text: string, sentences: string[]): Promise<void> {
  const verdict = await Promise.race([outcome, new Promise((resolve) => setTimeout(resolve, VERDICT_MS, "late"))]);
  if (isRefusal(verdict)) return toast(`Not copied. ${reasonOf(verdict)}`);
  if (await copy(text)) toast([...sentences, ...(verdict ? ["The daemon has not accepted it yet."] : [])].join(" "));
}

function connectSharing(playground: Playground): void {
  const { recipe } = playground;
  const format = byId<HTMLSelectElement>("format");
  format.append(...(recipe.schemas.format.enum ?? []).map((name) => new Option(name.toUpperCase(), name)));
  format.value = "glb";
  byId("download").onclick = () => download(playground, format.value);
  byId("copy-curl").onclick = () => {
    const { model } = playground;
    const values = recipe.values(format.value);
    const [file] = filesFor(model, values);
    const place = file ? [`Run it in the folder that holds ${file.name}.`] : [];
    const command = curlCommand(model, values, format.value);
    return copyUnlessRefused(playground, command, ["Command copied.", ...place, ...lossesIn(recipe, format.value)]);
  };
  byId("copy-recipe").onclick = () => {
    const text = `${JSON.stringify(withBox(playground.model, recipe.values(format.value)), null, 2)}\n`;
    return copyUnlessRefused(playground, text, ["Recipe copied.", ...lossesIn(recipe, format.value)]);
  };
}

async function start(): Promise<void> {
  showProgress("Loading");
  const playground = new Playground(new Recipe(await daemon.parameters()));
  new Intake(playground);
  connectSharing(playground);
  await connectLink(playground);
}

function tryToStart(): void {
  start().catch((error) => showFailure(error, tryToStart));
}

tryToStart();
