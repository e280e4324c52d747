import { buildSuiteSource, makeProject } from "../support/project.ts";

export const BASELINE = ".digline/acme/baselines/support.json";

/** The target imports `module` only when it is called. `FAIL` or `KILL` names the case at which it throws or dies. */
export const buildAppSuite = (fields = "", module = "./app.mjs") =>
  buildSuiteSource(
    `cases: [{ id: "a" }, { id: "b" }], concurrency: 1, recordResponses: true,
    async target({ id }) {
      if (id === process.env.KILL) process.kill(process.pid, "SIGKILL");
      if (id === process.env.FAIL) throw new Error("the model is down");
      return (await import("${module}")).answer;
    },
    assertions: [d.contains({ needle: "good" })], ...{ ${fields} }`,
  );

export const buildAppSource = (answer) => `export const answer = ${JSON.stringify(answer)};\n`;

/** An approved project. With `git`, its files and its baseline are committed. */
export async function createApprovedProject({ git = true, files = {} } = {}) {
  const project = makeProject({
    "suite.ts": buildAppSuite(),
    "app.mjs": buildAppSource("good"),
    "data.txt": "one\n",
    ...files,
  });
  const commitAll = () => {
    project.git("add", "-A");
    project.git("commit", "--allow-empty", "-m", "change");
  };
  if (git) project.git("init");
  const baselineKey = await project.approve();
  if (git) commitAll();
  return {
    ...project,
    baselineKey,
    commitAll,
    getExitCode: async (...args) => (await project.digline(...args)).code,
    promote: (run) => project.digline("promote", "--run", run, "--replacing", baselineKey),
  };
}

/** A clone of `project` with only its last commit. */
export function cloneShallow(project) {
  const clone = makeProject();
  clone.git("clone", "--depth", "1", `file://${project.root}`, ".");
  return clone;
}

/** Runs `compare`, and extracts the paths that it names as changed. */
export async function compareFiles(project, ...flags) {
  const { code, stdout, stderr } = await project.digline("compare", ...flags);
  const list = /(?:since this run: |this run was made, )(.*?)(?: changed)?\.$/m.exec(stdout + stderr)?.[1];
  return { code, paths: list?.replaceAll('"', "").split(", ") ?? [] };
}
