// The commands that read and write the store.
import fs from "node:fs";
import { join } from "node:path";
import {
  buildDiglineCommand,
  buildNodeCommand,
  buildParseOnlyCommand,
  buildPythonCommand,
  captureOutput,
  measureCommands,
  printHeading,
  printRow,
  writeFiles,
} from "./harness.ts";
import {
  BASELINE_FILE,
  commitAll,
  createGatedProject,
  createProject,
  fillHistory,
  RUNS_DIRECTORY,
} from "./projects.ts";

const expectRegression = (argv) => ({ argv, exitCode: 1 });

export async function benchmarkSmallSuite() {
  printHeading("35 cases x 4 checks");
  const { root, firstKey, secondKey, files } = await createGatedProject({ cases: 35 });
  const deletedKey = `2000${firstKey.slice(4)}`;
  writeFiles(root, {
    "deleted-run.json": fs
      .readFileSync(join(root, RUNS_DIRECTORY, `${firstKey}.json`), "utf8")
      .replace(/(?<="created_at": ")\d{4}/, "2000"),
  });
  const otherCommands = {
    diff: buildDiglineCommand("diff", firstKey, secondKey),
    report: expectRegression(buildDiglineCommand("report")),
    explain: expectRegression(buildDiglineCommand("explain")),
    list: buildDiglineCommand("list"),
    stats: buildDiglineCommand("stats"),
    show: buildDiglineCommand("show", JSON.parse(fs.readFileSync(join(root, "cases.json"), "utf8"))[0].id),
    log: buildDiglineCommand("log"),
    findings: buildDiglineCommand("findings"),
    status: buildDiglineCommand("status"),
    init: buildDiglineCommand("init"),
    migrate: buildDiglineCommand("migrate"),
    register: buildDiglineCommand("register", "--run", secondKey, "--disposition", "unsure"),
    delete: {
      argv: buildDiglineCommand("delete", "--run", deletedKey),
      restore: [join(root, "deleted-run.json"), join(root, RUNS_DIRECTORY, `${deletedKey}.json`)],
    },
  };
  // Two suite files cannot share one baseline, so the TypeScript suite has a copy of the project to itself.
  const typescriptRoot = `${root}-typescript`;
  fs.cpSync(root, typescriptRoot, { recursive: true });
  fs.rmSync(join(typescriptRoot, "suite.toml"));
  const times = await measureCommands(root, {
    nodeStartup: buildParseOnlyCommand(),
    toml: expectRegression(buildDiglineCommand("compare")),
    name: expectRegression(buildDiglineCommand("compare", "--suite", "suite")),
    typescript: {
      ...expectRegression(buildDiglineCommand("compare", "--suite", "equivalent.ts")),
      cwd: typescriptRoot,
    },
    python: expectRegression(buildPythonCommand("compare", "--run", "latest")),
  });
  printRow("`compare`, TOML suite", times.toml, "Python tool", times.python, { minSpeedup: 3 });
  printRow("`compare`, TOML suite", times.toml, "`node -e 0`", times.nodeStartup);
  printRow("`compare --suite NAME`", times.name, "`node -e 0`", times.nodeStartup);
  printRow("`compare`, TypeScript suite", times.typescript, "`node -e 0`", times.nodeStartup);
  const repository = await createGatedProject({ cases: 35 }, commitAll);
  const repositoryTimes = await measureCommands(repository.root, {
    nodeStartup: buildParseOnlyCommand(),
    toml: expectRegression(buildDiglineCommand("compare")),
  });
  printRow(
    "`compare`, TOML suite, in a git repository",
    repositoryTimes.toml,
    "`node -e 0`",
    repositoryTimes.nodeStartup,
  );
  const otherTimes = await measureCommands(root, { parseOnly: buildParseOnlyCommand(...files), ...otherCommands });
  for (const name of Object.keys(otherCommands))
    printRow(`\`${name}\``, otherTimes[name], "parsing alone", otherTimes.parseOnly);
}

export async function benchmarkLargeSuite() {
  printHeading("7,000 cases x 4 checks x 3 samples");
  const { root, firstKey, secondKey, files } = await createGatedProject({ cases: 7000, samples: 3 });
  writeFiles(root, {
    "library.mjs": `import { readFileSync } from "node:fs"; import { compare, exitCode, parseRun } from "digline";
    process.exitCode = exitCode(compare(...process.argv.slice(2).map((file) => parseRun(readFileSync(file, "utf8")))));`,
  });
  const benchmarks = [
    ["compare", 1, ["--run", secondKey]],
    ["diff", 0, [firstKey, secondKey]],
    ["report", 1, ["--run", secondKey, "--locale", "en"]],
    ["promote", 0, ["--run", secondKey, "--replacing", firstKey]],
  ];
  const restore = ["baseline.json", BASELINE_FILE].map((name) => join(root, name));
  for (const [commandName, exitCode, args] of benchmarks) {
    const [digline, python] = [buildDiglineCommand, buildPythonCommand].map((buildCommand) => ({
      argv: buildCommand(commandName, ...args),
      exitCode,
      restore,
    }));
    const times = await measureCommands(root, {
      digline,
      python,
      parseOnly: { argv: buildParseOnlyCommand(...files), restore },
    });
    printRow(`\`${commandName}\``, times.digline, "Python tool", times.python, { minSpeedup: 4 });
    printRow(`\`${commandName}\``, times.digline, "parsing alone", times.parseOnly);
  }
  const otherCommands = {
    "`compare --json full`": expectRegression(buildDiglineCommand("compare", "--json", "full")),
    "`compare --markdown --junit`": expectRegression(
      buildDiglineCommand("compare", "--markdown", "out.md", "--junit", "out.xml"),
    ),
    "`explain`": expectRegression(buildDiglineCommand("explain")),
    "`stats`": buildDiglineCommand("stats"),
    "`register`": buildDiglineCommand("register", "--run", secondKey, "--disposition", "unsure"),
    "`migrate`": buildDiglineCommand("migrate"),
    "library `compare`": expectRegression(buildNodeCommand("library.mjs", ...files)),
  };
  const times = await measureCommands(root, {
    parseOnly: { argv: buildParseOnlyCommand(...files), restore },
    ...otherCommands,
  });
  for (const name of Object.keys(otherCommands)) printRow(name, times[name], "parsing alone", times.parseOnly);
}

export async function benchmarkHistory() {
  printHeading("1,000 stored runs of 35 cases");
  const project = await createGatedProject({ cases: 35 });
  fillHistory(project, 1000);
  for (const commandName of ["list", "log"]) {
    const times = await measureCommands(project.root, {
      digline: buildDiglineCommand(commandName),
      python: buildPythonCommand(commandName),
      parseOnly: buildParseOnlyCommand(RUNS_DIRECTORY),
    });
    printRow(`\`${commandName}\``, times.digline, "Python tool", times.python, { minSpeedup: 7 });
    printRow(`\`${commandName}\``, times.digline, "parsing alone", times.parseOnly);
  }
  const [digline, python] = [buildDiglineCommand, buildPythonCommand].map((buildCommand) =>
    expectRegression(buildCommand("compare", "--run", "latest")),
  );
  const times = await measureCommands(project.root, { digline, python });
  printRow("`compare --run latest`", times.digline, "Python tool", times.python, { minSpeedup: 30 });
}

export async function benchmarkScale() {
  printHeading("10,000 cases x 4 checks x 5 samples");
  const options = { cases: 10_000, samples: 5 };
  const undeclared = await createGatedProject(options);
  const declared = await createGatedProject({ ...options, checkOptions: { false_alarm_rate: 0.05 } });
  const tenth = await createGatedProject({ ...options, cases: 1000 });
  const times = await measureCommands(undeclared.root, {
    compare: expectRegression(buildDiglineCommand("compare")),
    report: expectRegression(buildDiglineCommand("report")),
    declared: { ...expectRegression(buildDiglineCommand("compare")), cwd: declared.root },
    tenth: { ...expectRegression(buildDiglineCommand("compare")), cwd: tenth.root },
  });
  printRow("`compare`", times.compare, "1,000 cases", times.tenth, { maxRatio: 12 });
  printRow("`compare`, false-alarm rate declared", times.declared, "not declared", times.compare, { maxRatio: 2 });
  printRow("`report`", times.report, "`compare`", times.compare, { maxRatio: 2 });
}

export async function benchmarkFindings() {
  printHeading("100 runs of 5,000 jobs");
  const root = createProject({ cases: 1250 });
  // The first run creates untracked files. Commit them first, or later runs would record a dirty worktree.
  await captureOutput(
    root,
    buildDiglineCommand("delete", "--run", await captureOutput(root, buildDiglineCommand("run"))),
  );
  await commitAll(root);
  const [firstKey, secondKey] = (await captureOutput(root, buildDiglineCommand("run", "--repeat", "2"))).split("\n");
  fillHistory({ root, firstKey, secondKey }, 100);
  const times = await measureCommands(root, {
    digline: buildDiglineCommand("findings"),
    parseOnly: buildParseOnlyCommand(RUNS_DIRECTORY, `${RUNS_DIRECTORY}/.evidence`),
  });
  printRow("`findings`", times.digline, "parsing alone", times.parseOnly);
  fs.rmSync(join(root, RUNS_DIRECTORY, ".evidence"), { recursive: true });
  const withoutEvidence = await measureCommands(root, {
    digline: buildDiglineCommand("findings"),
    parseOnly: buildParseOnlyCommand(RUNS_DIRECTORY),
  });
  printRow(
    "`findings`, on runs without evidence files",
    withoutEvidence.digline,
    "parsing alone",
    withoutEvidence.parseOnly,
  );
}
