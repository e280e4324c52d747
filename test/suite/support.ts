import { loadSuite } from "../../src/suite/load.ts";
import { resolveSuite } from "../../src/suite/resolve-suite.ts";
import { makeProject } from "../support/project.ts";

export const CONTAINS = `type = "contains"; needle = "Northwind Support"`;

/** Builds a TOML suite. Each element of `checks` is the lines of one table, separated by `; `. */
export function buildToml({
  settings = "",
  checks = [CONTAINS],
  url = "http://127.0.0.1:9/",
  cases = "cases.json",
} = {}) {
  return [
    `[suite]; tenant = "acme"; environment = "test"; name = "support"; cases = "${cases}"; ${settings}`,
    `[target]; type = "http"; url = "${url}"; output_path = "text"; body = { vars = "case.vars.q" }`,
    ...checks.map((check) => `[[assertions]]; ${check}`),
  ]
    .join("\n")
    .replaceAll("; ", "\n");
}

export function loadToml(text, cases = [{ id: "one", label: "positive" }]) {
  const project = makeProject({ "suite.toml": text, "cases.json": cases });
  return loadSuite(project.root, project.path("suite.toml"), resolveSuite);
}

/** Returns the message of the refusal that `loading` rejects with. Any other outcome fails the test. */
export async function captureRefusal(loading) {
  const error = await loading.then(
    () => new Error("it loaded"),
    (thrown) => thrown,
  );
  if (error.name !== "Refusal") throw error;
  return error.message;
}
