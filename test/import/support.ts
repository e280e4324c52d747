import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeProject, REPO } from "../support/project.ts";

export const readPeerText = (name) => readFileSync(join(REPO, "test/fixtures/peers", name), "utf8");
export const readPeerJson = (name) => JSON.parse(readPeerText(name));
export const toJsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/**
 * Creates an empty project that imports files as suite `support`. The file has no extension, so its format is detected
 * from its content.
 */
export function createImportProject() {
  const project = makeProject();
  const runImport = (content, ...flags) =>
    project.write({ results: content }).digline("import", "results", "--suite", "support", ...flags);
  const importAndRead = async (content, ...flags) => {
    const { stdout, stderr, json } = await runImport(content, "--json", ...flags);
    if (stdout === "") throw new Error(stderr);
    const [{ key, cases }] = json().runs;
    return { key, cases, stderr, run: project.storedRun(key, "default/runs/support") };
  };
  return {
    ...project,
    attempt: runImport,
    import: importAndRead,
    async baseline(content, ...flags) {
      const imported = await importAndRead(content, ...flags);
      const { code, stderr } = await project.digline("promote", "--run", "latest", "--replacing", "none");
      if (code !== 0) throw new Error(stderr);
      return imported;
    },
    async gate(content, ...flags) {
      return { ...(await importAndRead(content, ...flags)), ...(await project.digline("compare")) };
    },
  };
}

export const listCaseIds = (run) => run.results.map((result) => result.case_id);

/** A case's scores by check. An error is null. */
export const getCaseScores = (run, id) =>
  Object.fromEntries(run.results.find((result) => result.case_id === id).verdicts.map((v) => [v.assertion, v.score]));
