/** Starts the playground, and connects the ways in and out: files, downloads and the clipboard. */
import { daemon } from "./daemon";
import { byId } from "./dom";
import { showError, showFailure, toast } from "./messages";
import { breakModel, droppedFiles, modelOfFiles, SAMPLES } from "./model";
import { Playground } from "./playground";
import { Recipe } from "./recipe";
import { copy, curlCommand, outputName, save, withBox } from "./share";

function connectFiles(playground: Playground): void {
  const open = async (files: File[]) => {
    if (!files.length) return;
    const model = modelOfFiles(files);
    // A new export of the same model keeps its recipe.
    playground.open(model, model.name === playground.model.name ? undefined : {});
  };
  const picker = byId<HTMLInputElement>("files");
  byId("open").onclick = () => picker.click();
  picker.onchange = () => {
    open([...(picker.files ?? [])]).catch(showError);
    picker.value = "";
  };
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", event.dataTransfer?.types.includes("Files") ?? false);
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    if (event.dataTransfer) droppedFiles(event.dataTransfer).then(open).catch(showError);
  };
}

async function download({ model, recipe }: Playground, format: string): Promise<void> {
  const button = byId<HTMLButtonElement>("download");
  const progress = (_: string, share = 0) => (button.textContent = `${Math.round(100 * share)}%`);
  button.disabled = true;
  try {
    const { buffer } = await breakModel(model, { ...recipe.values(format), format }, new AbortController().signal, progress);
    save(buffer, outputName(model, format));
  } finally {
    button.disabled = false;
    button.textContent = "Download";
  }
}

function connectSharing(playground: Playground): void {
  const { recipe } = playground;
  const format = byId<HTMLSelectElement>("format");
  format.append(...(recipe.schemas.format.enum ?? []).map((name) => new Option(name.toUpperCase(), name)));
  format.value = "glb";
  const losses = () => recipe.lostIn(format.value).map((name) => ` ${format.value.toUpperCase()} leaves out '${name}'.`).join("");
  byId("download").onclick = () => download(playground, format.value).then(() => toast(`Downloaded.${losses()}`), showError);
  byId("copy-curl").onclick = async () => {
    const place = playground.model.files ? " Run it in the folder of the model's files." : "";
    const command = curlCommand(playground.model, recipe.values(format.value), format.value);
    if (await copy(command)) toast(`Command copied.${place}${losses()}`);
  };
  byId("copy-recipe").onclick = async () => {
    const values = withBox(playground.model, recipe.values(format.value));
    if (await copy(`${JSON.stringify(values, null, 2)}\n`)) toast(`Recipe copied.${losses()}`);
  };
}

async function start(): Promise<void> {
  const playground = new Playground(new Recipe(await daemon.parameters()));
  connectFiles(playground);
  connectSharing(playground);
  playground.open(SAMPLES[0].model, SAMPLES[0].values);
}

start().catch(showFailure);
