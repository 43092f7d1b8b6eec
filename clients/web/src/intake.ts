/** Decides what files and pasted text are for: a model, its side files, a parameter or a recipe. */
import { isRefusal } from "./daemon";
import { byId, element, labelOf } from "./dom";
import { baseName, commonFolder, copiesOf, droppedFiles, endsIn, MESH_ENDINGS } from "./files";
import { ask, busyWith, cancellable, isWarnedOf, reasonOf, showError, toast } from "./messages";
import { isSample, SAMPLES, upload, withSideFiles, type Model } from "./model";
import type { Playground } from "./playground";
import type { Value, Values } from "./recipe";
import { NOT_TUNING, readRecipe, tuningOf, withPattern } from "./recipe-text";
import { same } from "./rules";

const IMAGE_ENDINGS = [".png", ".jpg", ".jpeg"];
const SIDE_ENDINGS = [...IMAGE_ENDINGS, ".webp", ".ktx2", ".mtl", ".bin"];
const CUTTER = "cutter";
const OF_PARTS = ["only", "keep", "exclude", "parts"];

type Choice = [label: string, act: () => Promise<void>];

export class Intake {
  /** The parameters that name a file. */
  private readonly fileParameters: string[];
  private queue = Promise.resolve();

  constructor(private readonly playground: Playground) {
    const { schemas } = playground.recipe;
    this.fileParameters = Object.keys(schemas).filter((name) => schemas[name]["x-side-file"]);
    for (const name of this.fileParameters) this.addFileButton(name);
    this.connectPicker(byId("open"), byId("files"), (files) => this.take(files, false));
    this.connectDrop();
    document.onpaste = (event) => {
      const text = event.clipboardData?.getData("text");
      const isTyping = event.target instanceof Element && event.target.closest("input[type=text], dialog");
      if (text && !isTyping) this.enqueue(async () => this.applyRecipe(text));
    };
  }

  /** One at a time, so that a side file finds the model that was dropped before it. */
  private enqueue(work: () => Promise<void>): void {
    this.queue = busyWith(this.queue.then(work).catch(showError));
  }

  private connectPicker(button: HTMLElement, picker: HTMLInputElement, take: (files: File[]) => Promise<void>): void {
    button.onclick = () => picker.click();
    picker.onchange = () => {
      const files = [...(picker.files ?? [])];
      if (files.length) this.enqueue(() => take(files));
      picker.value = "";
    };
  }

  private addFileButton(name: string): void {
    const accept = (name === CUTTER ? MESH_ENDINGS : IMAGE_ENDINGS).join();
    const picker = element("input", { id: `file-${name}`, type: "file", accept, hidden: true });
    const button = element("button", { className: "pick", ariaLabel: `Choose a file for ${name}` }, "File…");
    this.connectPicker(button, picker, ([file]) => this.give(name, file));
    byId(`parameter-${name}`).after(button, picker);
  }

  private connectDrop(): void {
    document.ondragover = (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", event.dataTransfer?.types.includes("Files") ?? false);
    };
    document.ondragleave = () => document.body.classList.remove("dropping");
    document.ondrop = (event) => {
      event.preventDefault();
      document.body.classList.remove("dropping");
      if (!event.dataTransfer?.types.includes("Files")) return;
      const dropped = droppedFiles(event.dataTransfer);
      const row = event.target instanceof Element ? event.target.closest(".control") : null;
      const parameter = this.fileParameters.find((name) => row?.contains(byId(`parameter-${name}`)));
      this.enqueue(async () => {
        const files = await dropped;
        return parameter && files.length === 1 ? this.give(parameter, files[0]) : this.take(files, true);
      });
    };
  }

  private async take(files: File[], isDropped: boolean): Promise<void> {
    const { model, recipe } = this.playground;
    const [first] = files;
    const meshes = files.filter((file) => endsIn(file, MESH_ENDINGS));
    const others = files.filter((file) => !meshes.includes(file));
    if (meshes.length > 1) return this.choose("Which of these models do you want to open?", this.waysToOpen(meshes, others));
    if (meshes.length && others.length) return this.open(meshes[0], others);
    if (files.length !== 1) return this.join(files);
    const name = baseName(first.name);
    if (model.sideFiles?.some((file) => baseName(file.name) === name) || this.namedFiles().includes(name)) return this.add(files);
    const question = `What is ${name} for?`;
    if (endsIn(first, IMAGE_ENDINGS) && !isWarnedOf(name)) return this.choose(question, this.usesOfImage(first));
    if (endsIn(first, SIDE_ENDINGS)) return this.join(files);
    if (endsIn(first, [".json"])) {
      const text = await (await copiesOf(files))[0].text();
      if (!text.includes('"positions"')) return this.applyRecipe(text);
    }
    const mayCut = meshes.length && isDropped && name !== model.name && (model.mesh || recipe.applies(CUTTER));
    if (!mayCut) return this.open(first, []);
    return this.choose(question, [["Open it", () => this.open(first, [])], ["Cutter", () => this.give(CUTTER, first)]]);
  }

  private async choose(question: string, choices: Choice[]): Promise<void> {
    const answer = await ask(question, choices.map(([label]) => label));
    await choices[answer]?.[1]();
  }

  private waysToOpen(meshes: File[], others: File[]): Choice[] {
    const pairs = meshes.length === 2 ? [meshes, [meshes[1], meshes[0]]] : [];
    return [
      ...meshes.map((mesh): Choice => [mesh.name, () => this.open(mesh, others)]),
      ...pairs.map(([mesh, cutter]): Choice => [
        `${mesh.name}, cut by ${cutter.name}`,
        () => this.open(mesh, [cutter, ...others], { pattern: CUTTER, cutter: baseName(cutter.name) }),
      ]),
    ];
  }

  private usesOfImage(image: File): Choice[] {
    const uses = this.fileParameters.filter((name) => name !== CUTTER).map((name): Choice => [labelOf(name), () => this.give(name, image)]);
    return this.playground.model.mesh ? [...uses, ["A texture of the model", () => this.add([image])]] : uses;
  }

  private namedFiles(): string[] {
    return this.fileParameters.map((name) => baseName(String(this.playground.recipe.get(name) ?? "")));
  }

  private async open(mesh: File, sideFiles: File[], values: Values = {}): Promise<void> {
    const [copy, ...sides] = await copiesOf([mesh, ...sideFiles], commonFolder([mesh, ...sideFiles]));
    const before = this.playground.model;
    const name = baseName(copy.name);
    const carried = before.sideFiles?.filter((file) => name === before.name || this.namedFiles().includes(baseName(file.name)));
    const model = withSideFiles({ name, mesh: copy, sideFiles: carried }, sides);
    if (!(await this.isReadable(model))) return;
    this.playground.open(model, { ...this.tuning(), ...values });
  }

  /** What the user has changed, with the preset that it builds on. The rest of a sample's recipe suits only the sample. */
  private tuning(): Values {
    const { model, recipe } = this.playground;
    const own = SAMPLES.find((sample) => sample.model.name === model.name)?.values ?? {};
    const entries = Object.entries(recipe.all()).filter(([name]) => model.mesh || !OF_PARTS.includes(name));
    const isChanged = ([name, value]: [string, Value]) => !same(value, own[name]);
    return entries.some(isChanged) ? Object.fromEntries(entries.filter((entry) => isChanged(entry) || entry[0] === "preset")) : {};
  }

  /** The daemon reads a model before it replaces the open one. One that only lacks a file is opened, to wait for it. */
  private async isReadable(model: Model): Promise<boolean> {
    try {
      return (await cancellable(`Opening ${model.name}`, () => upload(model))) !== undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (error.code === "missing_file") return true;
      throw new Error(`${model.name} was not opened. ${reasonOf(error)}`, { cause: error });
    }
  }

  private async join(files: File[]): Promise<void> {
    const sideFiles = files.filter((file) => endsIn(file, SIDE_ENDINGS));
    if (sideFiles.length && !isSample(this.playground.model)) return this.add(sideFiles);
    throw new Error(`There is no model among these files. Include one that ends in ${MESH_ENDINGS.join(", ")}.`);
  }

  private async add(files: File[], values: Values = {}): Promise<void> {
    const copies = await copiesOf(files);
    const { model, recipe } = this.playground;
    for (const [name, value] of Object.entries(values)) recipe.set(name, value);
    this.playground.open(withSideFiles(model, copies), recipe.all());
    toast(`Added ${files.length === 1 ? files[0].name : `${files.length} files`} to ${model.name}.`);
  }

  private give(parameter: string, file: File): Promise<void> {
    return this.add([file], withPattern({ [parameter]: baseName(file.name) }));
  }

  private applyRecipe(text: string): void {
    const { model, recipe } = this.playground;
    const values = readRecipe(text, recipe.schemas);
    this.playground.open(model, withPattern(tuningOf(values)));
    toast(`Recipe applied to ${model.name}.${NOT_TUNING.map((name) => (name in values ? ` Its '${name}' is left out.` : "")).join("")}`);
  }
}
