// The same instant target and three checks, in digline and in the other TypeScript tools.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { REPO } from "../support/paths.ts";
import {
  buildDiglineCommand,
  buildNodeCommand,
  captureOutput,
  measureCommands,
  printHeading,
  printRow,
  WORK_DIRECTORY,
  writeFiles,
} from "./harness.ts";
import { IS_SMOKE_TEST } from "./options.ts";
import { generateWords } from "./projects.ts";

const PRELUDE_SOURCE = `import { readFileSync } from "node:fs";
const cases = JSON.parse(readFileSync("cases.json", "utf8"));
const getAnswer = (question) => "Hello. Your ticket is T-" + question.length;`;
const PREDICATES_SOURCE = `[(text) => text.includes("Hello"), (text) => !text.includes("As an AI"), (text) => /T-\\d+/.test(text)]`;
const VITEST_COMMAND = buildNodeCommand("node_modules/vitest/vitest.mjs", "run");

// vitest-evals and evalite require vitest 4, and evalite requires ai 6.
const PEERS = {
  "vitest-evals": {
    dependencies: { "vitest-evals": "0.16.1", vitest: "4.1.12" },
    argv: VITEST_COMMAND,
    buildFiles: () => ({
      "bench.test.ts": `import { expect } from "vitest"; import { createHarness, describeEval } from "vitest-evals"; ${PRELUDE_SOURCE}
        const run = ({ input }) => ({ output: getAnswer(input), events: [{ type: "message", role: "assistant", content: getAnswer(input) }] });
        describeEval("bench", { harness: createHarness({ name: "bot", run }) }, (it) => {
          it.for(cases)("$id", async ({ vars }, { run }) => {
            const { output } = await run(vars.question);
            for (const predicate of ${PREDICATES_SOURCE}) expect(predicate(output)).toBe(true);
          });
        });`,
    }),
  },
  evalite: {
    dependencies: { evalite: "1.0.0-beta.16", vitest: "4.1.12", ai: "6.0.345" },
    argv: buildNodeCommand("node_modules/evalite/dist/bin.js", "run"),
    sizes: [20, 1000],
    buildFiles: () => ({
      "bench.eval.ts": `import { evalite } from "evalite"; ${PRELUDE_SOURCE}
        evalite("bench", { data: cases.map(({ vars }) => ({ input: vars.question })), task: getAnswer,
          scorers: ${PREDICATES_SOURCE}.map((predicate, index) => ({ name: "check " + index, scorer: ({ output }) => +predicate(output) })) });`,
    }),
  },
  promptfoo: {
    dependencies: { promptfoo: "0.126.0" },
    argv: buildNodeCommand("node_modules/.bin/promptfoo", "eval", "--no-cache", "--no-table", "--no-progress-bar"),
    env: { PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1" },
    sizes: [20, 1000],
    buildFiles: (cases) => ({
      "promptfooconfig.json": {
        prompts: ["Hello. Your ticket is T-{{ question | length }}"],
        providers: ["echo"],
        defaultTest: {
          assert: [
            { type: "contains", value: "Hello" },
            { type: "not-contains", value: "As an AI" },
            { type: "regex", value: "T-\\d+" },
          ],
        },
        tests: cases.map(({ id, vars }) => ({ description: id, vars })),
      },
    }),
  },
};

/** Runs `argv` in an empty network namespace: promptfoo sends a request even with telemetry disabled. */
const isolateNetwork = (argv) => [
  "unshare",
  "--map-root-user",
  "--net",
  "sh",
  "-c",
  'ip link set lo up; exec "$@"',
  "-",
  ...argv,
];

const getPeerDirectory = (name) => join(REPO, ".cache/peers", name);

/** Runs `npm install` even if the peer is cached, so that a change to its `dependencies` takes effect. */
function installPeer(name) {
  const directory = writeFiles(getPeerDirectory(name), {
    "package.json": { private: true, type: "module", dependencies: PEERS[name].dependencies },
    // Without a config file here, vitest would load this repository's.
    "vitest.config.mjs": "export default {};",
  });
  execFileSync("npm", ["install"], { cwd: directory, stdio: ["ignore", 2, 2] });
}

export async function benchmarkPeers() {
  if (spawnSync("unshare", ["--map-root-user", "--net", "ip", "link"]).status !== 0) {
    return console.log("\nThe peers were not run: network isolation requires `unshare` and `ip`.");
  }
  for (const name of Object.keys(PEERS)) installPeer(name);
  printHeading("An instant in-process target with 3 checks");
  for (const size of IS_SMOKE_TEST ? [20] : [20, 1000, 10_000]) {
    const cases = Array.from({ length: size }, (_, index) => ({
      id: `case-${index}`,
      vars: { question: generateWords(8) },
    }));
    const root = writeFiles(join(WORK_DIRECTORY, `instant-${size}`), {
      "cases.json": cases,
      "suite.ts": `import * as d from "digline"; ${PRELUDE_SOURCE}
        export default d.defineSuite({ tenant: "bench", environment: "test", name: "suite", cases, target: ({ vars }) => getAnswer(vars.question),
          assertions: [d.contains({ needle: "Hello" }), d.notContains({ needle: "As an AI" }), d.regex({ pattern: "T-\\\\d+" })] });`,
      "gate.test.ts": 'import { gateSuite } from "digline/vitest"; import suite from "./suite"; gateSuite(suite);',
      "empty.test.ts": `import { test } from "vitest"; for (let index = 0; index <= ${3 * size}; index++) test("test " + index, () => {});`,
      "library.mjs": 'import { runSuite } from "digline"; await runSuite("suite.ts");',
    });
    const selectedPeers = Object.entries(PEERS).filter(([, { sizes = [size] }]) => sizes.includes(size));
    const commands = selectedPeers.map(([name, { argv, env, buildFiles }]) => [
      name,
      {
        argv: isolateNetwork(argv),
        env,
        cwd: writeFiles(getPeerDirectory(name), { "cases.json": cases, ...buildFiles(cases) }),
      },
    ]);
    const times = await measureCommands(root, {
      digline: isolateNetwork(buildDiglineCommand("run")),
      library: isolateNetwork(buildNodeCommand("library.mjs")),
      ...Object.fromEntries(commands),
    });
    const label = `${size.toLocaleString("en")} cases`;
    for (const [name] of selectedPeers)
      printRow(`\`run\`, ${label}`, times.digline, name, times[name], { minSpeedup: 3 });
    printRow(`library \`runSuite\`, ${label}`, times.library, "vitest-evals", times["vitest-evals"], {
      showSpeedup: true,
    });

    const vitest = join(getPeerDirectory("vitest-evals"), "node_modules/vitest");
    if (!fs.existsSync(join(WORK_DIRECTORY, "node_modules/vitest")))
      fs.symlinkSync(vitest, join(WORK_DIRECTORY, "node_modules/vitest"));
    await captureOutput(root, buildDiglineCommand("promote", "--run", "latest", "--replacing", "none"));
    const buildVitestCommand = (file) => isolateNetwork(buildNodeCommand(join(vitest, "vitest.mjs"), "run", file));
    const vitestTimes = await measureCommands(root, {
      digline: buildVitestCommand("gate.test.ts"),
      empty: buildVitestCommand("empty.test.ts"),
    });
    printRow(`\`digline/vitest\`, ${label}`, vitestTimes.digline, "vitest-evals", times["vitest-evals"]);
    printRow(`\`digline/vitest\`, ${label}`, vitestTimes.digline, "as many empty tests", vitestTimes.empty);
  }
}
