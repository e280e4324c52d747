// The commands that create a run, by executing a suite or by importing another tool's results.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { REPO } from "../support/paths.ts";
import {
  buildDiglineCommand,
  buildParseOnlyCommand,
  buildPythonCommand,
  captureOutput,
  measureCommands,
  printHeading,
  printRow,
  WORK_DIRECTORY,
  writeFiles,
} from "./harness.ts";
import { limitSize } from "./options.ts";
import { commitAll, createProject, generateWords, random } from "./projects.ts";

const RUN_COMMAND = buildDiglineCommand("run", "--concurrency", "32");

export async function benchmarkHttp() {
  printHeading("An HTTP target that takes 50 ms, at concurrency 32");
  const times = await measureCommands(createProject({ cases: 200, path: "/slow" }), {
    digline: RUN_COMMAND,
    python: buildPythonCommand("run"),
  });
  printRow("`run`, 200 cases", times.digline, "Python tool", times.python, { minSpeedup: 20 });

  const [plainRoot, repositoryRoot] = [0, 1].map(() => createProject({ cases: 1000, path: "/slow" }));
  writeFiles(
    repositoryRoot,
    Object.fromEntries(
      Array.from({ length: limitSize(20_000) }, (_, index) => [`src/${index % 200}/${index}.txt`, generateWords(20)]),
    ),
  );
  // Git rehashes a file whose mtime equals that of the index, so wait for the next second.
  await sleep(1100);
  await commitAll(repositoryRoot);
  const largeTimes = await measureCommands(plainRoot, {
    withoutRepository: RUN_COMMAND,
    inRepository: { argv: RUN_COMMAND, cwd: repositoryRoot },
  });
  printRow(
    "`run`, 1,000 cases",
    largeTimes.withoutRepository,
    "the ideal, 32 x 50 ms",
    { ms: Math.ceil(1000 / 32) * 50 },
    { maxRatio: 1.25 },
  );
  printRow(
    "the same in a repository of 20,000 files",
    largeTimes.inRepository,
    "no repository",
    largeTimes.withoutRepository,
    { maxRatio: 1.1 },
  );
}

/** Writes a project whose function target waits `delayMs` before it returns, or returns immediately if that is 0. */
function createFunctionProject({ caseCount, sampleCount, delayMs }) {
  const cases = Array.from({ length: caseCount }, (_, index) => ({ id: `case-${index}` }));
  const sampling = sampleCount > 1 ? { samples: sampleCount, minAgreement: 1 } : {};
  const settings = { tenant: "bench", environment: "test", name: "suite", cases, ...sampling };
  return writeFiles(join(WORK_DIRECTORY, `function-${caseCount}-${sampleCount}-${delayMs}`), {
    "suite.ts": `import { contains, defineSuite } from "digline";
      export default defineSuite({ ...${JSON.stringify(settings)},
        target: async () => {
          if (${delayMs} > 0) await new Promise((resolve) => setTimeout(resolve, ${delayMs}));
          return "Hello.";
        },
        assertions: [contains({ needle: "Hello" })] });`,
  });
}

export async function benchmarkSamples() {
  const [caseCount, sampleCount, delayMs, concurrency] = [10, 20, 50, 40];
  printHeading(`A function target that takes ${delayMs} ms, at concurrency ${concurrency}`);
  const argv = buildDiglineCommand("run", "--concurrency", String(concurrency));
  const times = await measureCommands(createFunctionProject({ caseCount, sampleCount, delayMs }), {
    sampled: argv,
    startup: { argv, cwd: createFunctionProject({ caseCount: 1, sampleCount: 1, delayMs: 0 }) },
  });
  const idealMs = Math.ceil((caseCount * sampleCount) / concurrency) * delayMs;
  printRow(
    `\`run\`, ${caseCount} cases x ${sampleCount} samples`,
    times.sampled,
    `the ideal ${idealMs} ms plus start-up`,
    { ms: idealMs + times.startup.ms },
    { maxRatio: 1.3 },
  );
}

export async function benchmarkGrowth() {
  printHeading("Ten times the cases, with an HTTP target that answers at once");
  const [smallRoot, largeRoot] = [1000, 10_000].map((cases) =>
    createProject({ cases, settings: { record_responses: true } }),
  );
  for (const root of [smallRoot, largeRoot])
    await captureOutput(
      root,
      buildDiglineCommand("promote", "--run", await captureOutput(root, RUN_COMMAND), "--replacing", "none"),
    );
  for (const [commandName, ...args] of [["run"], ["gate"], ["rejudge", "--run", "latest"]]) {
    const argv = buildDiglineCommand(commandName, ...args, "--concurrency", "32");
    const times = await measureCommands(smallRoot, { small: argv, large: { argv, cwd: largeRoot } });
    printRow(`\`${commandName}\`, 10,000 cases`, times.large, "1,000 cases", times.small, { maxRatio: 12 });
  }
}

export async function benchmarkImport() {
  printHeading("10,000 promptfoo rows");
  const file = JSON.parse(fs.readFileSync(join(REPO, "test/fixtures/peers/promptfoo-before.json"), "utf8"));
  const [templateRow] = file.results.results;
  file.results.results = Array.from({ length: limitSize(10_000) }, (_, testIdx) => {
    const vars = { question: generateWords(8) };
    const testCase = { ...templateRow.testCase, vars, description: `${generateWords(1)}-${testIdx}` };
    return {
      ...templateRow,
      testIdx,
      promptIdx: 0,
      vars,
      testCase,
      latencyMs: Math.floor(random() * 900),
      response: { ...templateRow.response, output: generateWords(20) },
    };
  });
  const root = writeFiles(join(WORK_DIRECTORY, "import"), { "results.json": file });
  const times = await measureCommands(root, {
    digline: buildDiglineCommand("import", "results.json", "--suite", "suite"),
    parseOnly: buildParseOnlyCommand("results.json"),
  });
  printRow("`import`", times.digline, "parsing alone", times.parseOnly);
}
