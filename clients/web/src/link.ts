/** Keeps the work in the page's URL, whose fragment names the model and holds the recipe, and in the history. */
import { History, type Work } from "./history";
import { busyWith, notify, reasonOf } from "./messages";
import { SAMPLES, type Model } from "./model";
import type { Playground } from "./playground";
import { readRecipe, tuningOf } from "./recipe-text";
import { keepFiles, keptFiles } from "./storage";

/** Browsers limit how often a page may change its URL. */
const SETTLE_MS = 80;

function writeLink({ model, values }: Work): void {
  const fields = new URLSearchParams({ model: model.name, ...(model.id && { files: model.id }), recipe: JSON.stringify(values) });
  history.replaceState(null, "", `#${fields}`);
}

async function linkedModel(name: string, id: string | null): Promise<Model> {
  const sample = SAMPLES.find(({ model }) => model.name === name)?.model;
  const kept = id ? await keptFiles(id).catch(() => undefined) : undefined;
  // Without its files, a model waits for them under its name.
  return kept ? { ...(!kept.mesh && sample), name, ...kept } : (sample ?? { name });
}

async function readLink({ recipe }: Playground): Promise<Work> {
  const fields = new URLSearchParams(location.hash.slice(1));
  const name = fields.get("model") ?? SAMPLES[0].model.name;
  const text = fields.get("recipe");
  const values = text === null ? SAMPLES.find(({ model }) => model.name === name)?.values : readRecipe(text, recipe.schemas);
  return { model: await linkedModel(name, fields.get("files")), values: tuningOf(values ?? {}) };
}

/** Opens what the URL holds, and from then on records every change. */
export async function connectLink(playground: Playground): Promise<void> {
  const open = ({ model, values, lent }: Work) => playground.open(model, values, lent);
  const steps = new History(open);
  let last: Work | undefined;
  let timer = 0;
  playground.onChange = () => {
    const work = { model: playground.model, values: playground.recipe.all(), lent: playground.lent };
    if (work.model.id && work.model !== last?.model) {
      busyWith(keepFiles(work.model)).catch((error) => notify(`The browser cannot keep the model for a reload. ${reasonOf(error)}`));
    }
    steps.record((last = work));
    clearTimeout(timer);
    timer = setTimeout(() => writeLink(work), SETTLE_MS);
  };
  const follow = () => {
    clearTimeout(timer);
    return busyWith(readLink(playground).then(open, (error) => {
      open(last ?? SAMPLES[0]);
      notify(`The link was not opened. ${reasonOf(error)}`);
    }));
  };
  addEventListener("hashchange", follow);
  await follow();
}
