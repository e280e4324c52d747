import { join } from "node:path";
import { expect, test } from "vitest";
import { buildSuiteSource, makeProject, REPO, startProcess } from "../support/project.ts";

test("a custom check's vars have the type of the suite's cases, and its output that of `accepts`", async () => {
  const project = makeProject({
    "suite.mts": buildSuiteSource(`cases: [{ id: "one", vars: { count: 1 } }], target: () => "1", assertions: [
      d.equals(),
      d.custom({ name: "fits", score: ({ vars, output }) => output.includes(vars.count.toFixed()) }),
      d.custom({ name: "typo", score: ({ vars }) => vars.cont === 1 }),
      d.custom({ name: "kind", accepts: ["text"], score: ({ output }) => output.total }),
      d.repeated({ samples: 2, minAgreement: 1, inner: d.custom({ name: "in", score: ({ vars }) => vars.other }) }),
    ]`),
  });
  const paths = { digline: [join(REPO, "dist/types/index.d.ts")] };
  project.write({ "tsconfig.json": { compilerOptions: { strict: true, module: "nodenext", noEmit: true, paths } } });
  const { stdout } = await startProcess(join(REPO, "node_modules/.bin/tsc"), ["--pretty", "false"], {
    cwd: project.root,
  }).done;
  expect(stdout.match(/error TS\d+: Property '\w+'|error.*/g).map((line) => line.split("'")[1])).toEqual([
    "cont",
    "total",
    "other",
  ]);
});
