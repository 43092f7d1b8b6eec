// Turns the API's description into TypeScript: generate.js IN.yaml OUT.ts
import { writeFile } from "node:fs/promises";
import { argv } from "node:process";
import { pathToFileURL } from "node:url";
import describe, { astToString, stringToAST } from "openapi-typescript";

// The generator ignores `propertyNames`, by which `levels` and `parts` list the parameters that their items take.
function transform({ propertyNames }) {
  if (!propertyNames) return undefined;
  const names = propertyNames.enum.map((name) => JSON.stringify(name)).join(" | ");
  return stringToAST(`type Item = Pick<components["schemas"]["Parameters"] & components["schemas"]["Selection"], ${names}>`)[0].type;
}

const text = astToString(await describe(pathToFileURL(argv[2]), { defaultNonNullable: false, transform }));
await writeFile(argv[3], `// Generated from api/openapi.yaml.\n${text}`);
