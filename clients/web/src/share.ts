/** Ways out of the page: a file, a command or a recipe. */
import { byId, element } from "./dom";
import { filesFor, servedFiles, type Model } from "./model";
import { spell, type Values } from "./recipe";
import { storedToken } from "./token";

const DOWNLOAD_GRACE_MS = 60000;

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** curl splits a file's name at commas and semicolons unless it is in double quotes. */
function formFile(field: string, name: string): string {
  const quoted = /^[\w./-]+$/.test(name) ? name : `"${name.replace(/["\\]/g, "\\$&")}"`;
  return `-F ${shellWord(`${field}=@${quoted}`)}`;
}

function urlWord(path: string): string {
  return shellWord(new URL(path, location.href).href);
}

export function outputName(model: Model, format: string): string {
  return `${model.name.replace(/\.[^.]*$/, "").replace(/^-+/, "")}-fractured.${format}`;
}

export function withBox(model: Model, values: Values): Values {
  return model.box ? { box: model.box, ...values } : values;
}

/** For a POSIX shell, in the folder of the model's files. A sample's files are fetched first. The token stays out. */
export function curlCommand(model: Model, values: Values, format: string): string {
  const names = [...servedFiles(model), ...filesFor(model, values).map((file) => file.name)];
  const fields = Object.entries({ ...withBox(model, values), format });
  const lines = [
    `curl -fg ${urlWord("v1/fracture")}`,
    ...(storedToken() ? ['-H "Authorization: Bearer $FRACTURE_TOKEN"'] : []),
    ...names.map((name, index) => formFile(index || model.box ? "file" : "mesh", name)),
    ...fields.map(([name, value]) => `--form-string ${shellWord(`${name}=${spell(value)}`)}`),
    `-o ${shellWord(outputName(model, format))}`,
  ];
  const fetches = model.served && servedFiles(model).map((name) => `-O ${urlWord(`playground/${name}`)}`);
  return (fetches ? `curl -fg ${fetches.join(" ")} &&\n` : "") + lines.join(" \\\n  ");
}

/** Returns false if the clipboard is out of reach, as it is over plain HTTP, and shows the text instead. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const area = byId<HTMLTextAreaElement>("copy-text");
    area.value = text;
    byId<HTMLDialogElement>("copy-dialog").showModal();
    area.select();
    return false;
  }
}

export function save(bytes: ArrayBuffer, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
}
