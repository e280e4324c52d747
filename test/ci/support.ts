import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { buildSuiteSource, makeProject, REPO } from "../support/project.ts";

/** A suite whose cases are the keys of scores.json. A score of null errors, and each call is counted in calls.txt. */
export const buildScoredSuite = (name = "support", fields = "") =>
  buildSuiteSource(
    `cases: Object.keys(scores).map((id) => ({ id })),
    recordResponses: true,
    target: ({ id }) => {
      fs.appendFileSync("calls.txt", "x");
      if (scores[id] === null) throw new Error("the target is down");
      return "secret answer: " + id;
    },
    assertions: [d.custom({ name: "quality", threshold: 0.5, tolerance: 0.01, score: ({ output }) => {
      const id = output.slice("secret answer: ".length);
      return { score: scores[id], reason: "secret reason: " + id };
    } })],
    ${fields}`,
    `import fs from "node:fs";
    const scores = JSON.parse(fs.readFileSync(new URL("scores.json", import.meta.url), "utf8"));`,
  ).replace('name: "support"', `name: "${name}"`);

export const GOOD = { returns: 0.91, shipping: 0.8, known: 0.2 };
export const WORSE = { ...GOOD, returns: 0.78 };

/** A project with an approved baseline of `scores`. */
export async function createApprovedProject(scores = GOOD, fields = "", files = {}) {
  const project = makeProject({
    "support.suite.ts": buildScoredSuite("support", fields),
    "scores.json": scores,
    ...files,
  });
  const baselineKey = await project.approve();
  fs.rmSync(project.path("calls.txt"));
  return { ...project, baselineKey, score: (next) => project.write({ "scores.json": next }) };
}

export function commitAll(project) {
  if (!project.exists(".git")) project.write({ ".gitignore": "calls.txt\nnode_modules\n" }).git("init", "-b", "main");
  project.git("add", "-A");
  project.git("commit", "--allow-empty", "-m", "change");
  return project.git("rev-parse", "HEAD");
}

/** Symlinks this checkout and vitest into the project's node_modules. */
export function linkPackage(project) {
  fs.mkdirSync(project.path("node_modules/.bin"), { recursive: true });
  fs.symlinkSync(REPO, project.path("node_modules/digline"));
  fs.symlinkSync(join(REPO, "node_modules/vitest"), project.path("node_modules/vitest"));
  const script = `#!/bin/sh\nexec node "${join(REPO, "dist/cli/main.cjs")}" "$@"\n`;
  fs.writeFileSync(project.path("node_modules/.bin/digline"), script, { mode: 0o755 });
  project.write({ "package.json": { name: "app", private: true, type: "module" } });
}

const READ_JUNIT = `
import json, sys, xml.etree.ElementTree as tree
root = tree.parse(sys.argv[1]).getroot()
for parent in root.findall(".//system-out/.."): parent.remove(parent.find("system-out"))
print(json.dumps({**root.attrib, "cases": [
    {**case.attrib, "state": case[0].tag if len(case) else "passed", "text": case[0].text if len(case) else None}
    for case in root.iter("testcase")]}))`;

/** Uses a real XML parser, which rejects a file that is not well-formed. */
export const readJunit = (path) => JSON.parse(execFileSync("python3", ["-c", READ_JUNIT, path], { encoding: "utf8" }));
