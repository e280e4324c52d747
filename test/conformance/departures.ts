// Counts the permitted differences from the reference. Each names a row of docs/from-python.md.
import fs from "node:fs";
import { resolveRepoPath } from "./tools.ts";

const departuresPage = fs.readFileSync(resolveRepoPath("docs/from-python.md"), "utf8");

/** The number of times that each departure was applied, by name. */
export const departureCounts = new Map();

export function recordDeparture(name) {
  if (!departuresPage.includes(`\n| \`${name}\` |`)) throw new Error(`docs/from-python.md has no row named ${name}`);
  departureCounts.set(name, (departureCounts.get(name) ?? 0) + 1);
}
