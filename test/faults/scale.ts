import { appendFileSync } from "node:fs";

/** The same faults on every run; SEED=n explores others. */
export const SEED = process.env.SEED ?? "1";

/** FAULTS=full selects `fullSize`. A number, such as 0.2, selects that fraction of it. */
export function selectSize(defaultSize, fullSize) {
  const { FAULTS } = process.env;
  return FAULTS === undefined ? defaultSize : Math.ceil(fullSize * (FAULTS === "full" ? 1 : Number(FAULTS)));
}

/** Adds to the counts that full.mjs prints. */
export function recordCount(fault, subject, count) {
  if (process.env.TALLY) appendFileSync(process.env.TALLY, `${JSON.stringify({ fault, subject, count })}\n`);
}

export const buildList = (count, createItem = (index) => index) =>
  Array.from({ length: count }, (_, index) => createItem(index));
