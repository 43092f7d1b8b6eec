/** The list of the model's parts, and the menu that gives one a material or keeps it whole. */
import { byId, counted, element, labelOf, press } from "./dom";
import { showError } from "./messages";
import { breakModel, type Model } from "./model";
import { AS_RECIPE, PartChoices, WHOLE } from "./part-choices";
import type { Recipe, Values } from "./recipe";
import type { Part, Viewer } from "./viewer";

/** Further parts are still picked in the view. */
const MOST_ROWS = 2000;
/** What decides a part's number and shape. */
const SHAPING = ["unit", "up", "repair", "thickness", "exclude", "helpers"];
const ONE_FRAGMENT_EACH = { overlaps: "separate", count: 1, format: "glb" };
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

interface Row {
  parts: Part[];
  button: HTMLButtonElement;
  state: HTMLElement;
}

const nameOf = ({ node, part }: Part) => node ?? `Part ${part}`;
const labelOfChoice = (choice: string) => (choice === "none" ? "No preset" : labelOf(choice));

export class Parts {
  private readonly list = byId("part-list");
  private readonly menu = byId<HTMLDialogElement>("part-menu");
  private readonly all = byId<HTMLInputElement>("part-all");
  private parts: Part[] = [];
  private rows: Row[] = [];
  private source: { model: Model; key: string } | null = null;
  private loading = new AbortController();
  /** Is called once, when a shape is first needed. */
  private loadShapes: (() => Promise<void>) | null = null;

  constructor(
    private readonly recipe: Recipe,
    private readonly viewer: Viewer,
    private readonly onChange: () => void,
  ) {
    const { highlight } = viewer;
    highlight.onNeed = () => {
      const { signal } = this.loading;
      this.loadShapes?.().catch((error) => {
        if (signal.aborted) return;
        this.source = null;
        showError(error);
      });
      this.loadShapes = null;
    };
    highlight.onPoint = (number) => this.point(this.numbered(number));
    highlight.onClick = (number, event) => this.openMenu(this.numbered(number), event.clientX, event.clientY);
    this.list.onpointerleave = () => this.point([]);
    this.list.onkeydown = (event) => this.step(event);
    this.menu.addEventListener("click", ({ target }) => target === this.menu && this.menu.close());
    this.menu.onclose = () => this.point([]);
  }

  /** Takes the parts of a new result, which `values` made. */
  follow(model: Model, values: Values, parts: Part[]): void {
    const shaping = Object.fromEntries(Object.entries(values).filter(([name]) => SHAPING.includes(name)));
    const key = JSON.stringify([shaping, parts]);
    if (this.source?.model === model && this.source.key === key) return;
    this.source = { model, key };
    this.parts = parts;
    this.menu.close();
    this.listRows();
    this.loading.abort();
    const { signal } = (this.loading = new AbortController());
    this.loadShapes = async () => {
      const { buffer } = await breakModel(model, { ...shaping, ...ONE_FRAGMENT_EACH }, signal, () => undefined);
      if (!signal.aborted) this.viewer.highlight.setShapes(buffer);
    };
    this.viewer.highlight.setShapes(null);
  }

  /** Shows the recipe's choices. */
  refresh(): void {
    const choices = new PartChoices(this.recipe, this.parts);
    const inForce = choices.read();
    const { isEditable, unresolved } = choices;
    for (const { parts, button, state } of this.rows) {
      const made = new Set(parts.map((part) => inForce.get(part) ?? AS_RECIPE));
      state.textContent = made.size > 1 ? "Mixed" : labelOfChoice([...made][0]);
      button.disabled = !isEditable;
    }
    const notes = [
      !isEditable && "Mend Parts, Keep or Only below to choose here.",
      unresolved.length && `The list does not show what these select: ${unresolved.join(", ")}.`,
      this.parts.length > MOST_ROWS && `Only ${counted(MOST_ROWS, "part")} are listed. Pick the others in the view.`,
    ];
    byId("part-note").textContent = notes.filter(Boolean).join(" ");
  }

  private numbered(number: number | null): Part[] {
    return this.parts.filter(({ part }) => part === number);
  }

  private ofMaterial(name: string | null): Part[] {
    return this.parts.filter(({ material }) => material === name);
  }

  /** A material of several parts has a row of its own above them. */
  private listRows(): void {
    const listed = this.parts.slice(0, MOST_ROWS);
    this.rows = [...new Set(listed.map(({ material }) => material))].flatMap((material) => {
      const group = this.ofMaterial(material);
      if (group.length === 1) return [this.makeRow(group, nameOf(group[0]), material ?? "", "")];
      const members = listed.filter((part) => part.material === material);
      return [
        this.makeRow(group, material ?? "No material", counted(group.length, "part"), ""),
        ...members.map((part) => this.makeRow(this.numbered(part.part), nameOf(part), `#${part.part}`, "member")),
      ];
    });
    this.list.replaceChildren(...this.rows.map(({ button }) => button));
    this.rows.at(0)?.button.setAttribute("tabindex", "0");
    byId("parts").hidden = this.parts.length < 2;
  }

  private makeRow(parts: Part[], name: string, detail: string, className: string): Row {
    const state = element("em");
    const button = element("button", { className, tabIndex: -1, title: name, ariaHasPopup: "dialog" });
    button.append(element("span", {}, name), " ", element("small", {}, detail), " ", state);
    button.onpointerenter = ({ pointerType }) => pointerType === "touch" || this.point(parts);
    button.onfocus = () => button.matches(":focus-visible") && this.point(parts);
    button.onblur = () => this.point([]);
    button.onclick = () => {
      const { left, bottom } = button.getBoundingClientRect();
      this.openMenu(parts, left, bottom);
    };
    return { parts, button, state };
  }

  /** The list is one stop for Tab, however long it is. */
  private step(event: KeyboardEvent): void {
    const from = this.rows.findIndex(({ button }) => button === event.target);
    if (!(event.key in STEPS) || from < 0) return;
    event.preventDefault();
    event.stopPropagation();
    const to = this.rows[Math.max(0, Math.min(from + STEPS[event.key], this.rows.length - 1))];
    for (const row of this.rows) row.button.tabIndex = row === to ? 0 : -1;
    to.button.focus();
  }

  /** An open menu holds the highlight. */
  private point(parts: Part[]): void {
    if (!this.menu.open) this.mark(parts);
  }

  private mark(parts: Part[]): void {
    const marked = new Set(parts);
    this.viewer.highlight.show(parts.map(({ part }) => part));
    for (const row of this.rows) row.button.classList.toggle("pointed", row.parts.every((part) => marked.has(part)));
  }

  private openMenu(picked: Part[], x: number, y: number): void {
    const choices = new PartChoices(this.recipe, this.parts);
    if (!picked.length || !choices.isEditable) return;
    const { material } = picked[0];
    const group = this.ofMaterial(material);
    const targets = () => (this.all.checked ? group : picked);
    const groupName = `All ${counted(group.length, "part")} ${material === null ? "without a material" : `of ${material}`}`;
    byId("part-title").textContent = picked.length > 1 && picked.length === group.length ? groupName : nameOf(picked[0]);
    byId("part-all-name").textContent = groupName;
    byId("part-scope").hidden = picked.length === group.length;
    this.all.checked = false;
    this.all.onchange = () => this.mark(targets());
    const option = (value: string, label = labelOf(value)) => {
      const onclick = () => {
        choices.write(targets(), value);
        this.onChange();
      };
      return element("button", { value, onclick }, label);
    };
    const presets = this.recipe.presets.filter(({ name }) => name !== "none").map(({ name }) => option(name));
    byId("part-options").replaceChildren(option(WHOLE, "Keep whole"), option(AS_RECIPE, "As the rest"), ...presets);
    const inForce = choices.read();
    const [first, ...others] = new Set(picked.map((part) => inForce.get(part) ?? AS_RECIPE));
    if (!others.length) press(byId("part-options"), first);
    this.menu.showModal();
    const { width, height } = this.menu.getBoundingClientRect();
    this.menu.style.left = `${Math.max(0, Math.min(x, innerWidth - width))}px`;
    this.menu.style.top = `${Math.max(0, Math.min(y, innerHeight - height))}px`;
    this.mark(picked);
  }
}
