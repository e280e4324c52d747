// A scenario is a project's files and the commands whose results must be equal in both tools. Its name is its seed.
// The recorded results depend on the order of the random draws, so changing it requires `--record`.
import { formatTimestamp, keyOf } from "../../src/core/run/key.ts";
import { roundTo6Decimals } from "../../src/python-compat/rounding.ts";
import {
  BASELINE_FILE,
  buildDocument,
  buildSuiteFiles,
  generateConfig,
  generatePlan,
  getRunFile,
  mutatePlan,
  projectDocument,
  REGISTER_FILE,
  redactDocument,
} from "./documents.ts";
import { createRandom } from "./random.ts";

const START_MICROSECONDS = Date.UTC(2026, 2, 1) * 1000;
const HOUR_MICROSECONDS = 3600e6;
const PROMOTION_FIELDS = { promoted_at: "2026-03-01T00:30:00+00:00" };

export function generateScenario(name) {
  const [kind] = name.split(" ");
  const generators = { pair: generatePairScenario, history: generateHistoryScenario, writes: generateWriteScenario };
  return { name, ...generators[kind](createRandom(name)) };
}

function generatePairScenario(random) {
  const rate = random.pick(0.02, 0.05, 0.1, 0.3);
  const plan = generatePlan(random);
  let earlierRun = buildDocument(random, plan, formatTimestamp(START_MICROSECONDS + random.pick(0, 1)), rate / 2);
  const laterPlan = mutatePlan(random, plan, rate);
  let run = buildDocument(
    random,
    laterPlan,
    formatTimestamp(START_MICROSECONDS + random.pick(2, 20e6, HOUR_MICROSECONDS)),
    rate,
  );
  if (random.chance(0.3)) moveScoresToFloorBound(random, run, earlierRun);

  const redactionMode = random.chance(0.75)
    ? "none"
    : random.pick("run", "baseline", "both", "run", "baseline", "tokens", "one token");
  if (redactionMode === "run" || redactionMode === "both") run = redactDocument(random, run);
  if (redactionMode === "baseline" || redactionMode === "both") earlierRun = redactDocument(random, earlierRun);
  if (redactionMode === "tokens" || redactionMode === "one token") earlierRun = projectDocument(earlierRun);
  if (redactionMode === "tokens") run = projectDocument(run);
  if (random.chance(0.01)) earlierRun.tenant = "other";

  const declaredCases = run.results.map(({ case_id: id, canary }) => ({ id, canary }));
  const cases = declaredCases.length > 0 && random.chance(0.95) ? declaredCases : [{ id: "added since" }];
  const baseline = random.chance(0.95) ? { ...earlierRun, ...PROMOTION_FIELDS } : undefined;
  const runArguments = ["--run", random.pick(keyOf(run), "latest")];
  return {
    run,
    earlierRun,
    baseline,
    files: {
      ...buildSuiteFiles(cases),
      [getRunFile(earlierRun)]: earlierRun,
      [getRunFile(run)]: run,
      ...(baseline && { [BASELINE_FILE]: baseline }),
    },
    commands: [
      ["compare", ...(earlierRun.tenant === "acme" ? runArguments : ["--run", keyOf(run)]), "--json", "full"],
      ["diff", ...random.some([keyOf(earlierRun), keyOf(random.chance(0.01) ? earlierRun : run)], 2), "--json", "full"],
      ["explain", "--run", keyOf(run), "--json"],
    ],
  };
}

/** Runs the commands that modify a store. The resulting store contents are compared too. */
function generateWriteScenario(random) {
  const { run, earlierRun, baseline, files } = generatePairScenario(random);
  const [key, earlierKey] = [keyOf(run), keyOf(earlierRun)];
  const pinArguments = (run.pinned ?? []).filter(() => random.chance(0.3)).flatMap((path) => ["--accepting-pin", path]);
  const replacing = random.chance(0.9) === Boolean(baseline) ? earlierKey : "none";
  return {
    run,
    baseline,
    files,
    comparesStore: true,
    commands: [
      ["register", "--run", key, "--disposition", random.pick("accepted", "rejected", "unsure")],
      ["promote", "--run", key, "--replacing", replacing, ...pinArguments],
      ["delete", "--run", earlierRun.tenant === "acme" ? random.pick(key, earlierKey, "latest") : key],
    ],
  };
}

/** Sets each case's first sampled score to a bound of its noise floor, or to within 1e-6 of that bound. */
function moveScoresToFloorBound(random, run, baseline) {
  for (const { case_id: id, verdicts } of run.results) {
    const [after] = verdicts;
    const before = baseline.results.find((result) => result.case_id === id)?.verdicts[0];
    if (!after?.samples || !after.floor_standard_errors || !before?.samples) continue;
    const sumOfSquares = before.samples.reduce((sum, sample) => sum + (sample - before.score) ** 2, 0);
    const count = before.samples.length;
    const halfWidth = after.floor_standard_errors * Math.sqrt((2 * sumOfSquares) / (count - 1) / count);
    const score = roundTo6Decimals(before.score + halfWidth * random.pick(1, -1) + random.pick(0, 0, 1e-6, -1e-6));
    if (score < 0 || score > 1) continue;
    Object.assign(after, { score, status: score >= roundTo6Decimals(after.threshold) ? "pass" : "fail" });
  }
}

function generateHistoryScenario(random) {
  let plan = generatePlan(random);
  const rate = random.pick(0.01, 0.03, 0.1);
  const runs = Array.from({ length: random.below(9) }, (_, index) => {
    plan = mutatePlan(random, plan, rate);
    for (const side of ["target", "judge"]) {
      const { values } = plan[side];
      if (random.chance(0.1)) plan[side] = generateConfig(random, side === "judge");
      else if (values && random.chance(0.3)) values.resolved_model = random.pick("small-01", "small-02", values.model);
    }
    const run = buildDocument(
      random,
      plan,
      formatTimestamp(START_MICROSECONDS + index * 10 * HOUR_MICROSECONDS + random.pick(0, 1)),
      rate,
    );
    run.git_commit = random.pick(null, "1111", "2222", "2222-dirty");
    return random.chance(0.05) ? redactDocument(random, run) : run;
  });

  const files = buildSuiteFiles([{ id: "a" }]);
  for (const run of runs) {
    const corruptDocuments = [
      "{",
      { ...run, schema_version: 30 },
      { ...run, redacted: "no" },
      { ...run, config_hash: "moved" },
    ];
    if (random.chance(0.85)) files[getRunFile(run)] = random.chance(0.95) ? run : random.pick(...corruptDocuments);
  }
  if (random.chance(0.05)) files[".digline/acme/runs/support/notes.json"] = random.pick("{}", "[]");
  const baselineRun = random.pick(undefined, ...runs);
  if (baselineRun)
    files[BASELINE_FILE] = {
      ...(random.chance(0.15) ? projectDocument(baselineRun) : baselineRun),
      ...PROMOTION_FIELDS,
    };
  const lines = random
    .some(runs, random.below(4))
    .map((run) => `${JSON.stringify(generateRegisterEntry(random, run))}\n`);
  const irregularLines = random.pick([], [], [], ["\n", ...lines], ['{"baseline":'], ["oops\n", ...lines]);
  if (lines.length > 0) files[REGISTER_FILE] = [...lines, ...irregularLines].join("");

  const generateTimeBound = (flag) =>
    random.chance(0.2)
      ? [flag, random.pick("2026-03-02", "2026-03-01T22:00+02:00", "2026-03-03T02:00:00Z", "2026-02-30")]
      : [];
  return { files, commands: [["log", ...generateTimeBound("--since"), ...generateTimeBound("--until"), "--json"]] };
}

function generateRegisterEntry(random, run) {
  const { created_at, config_hash, environment, digline_version } = run;
  const countNames = "regressed improved unchanged new missing errored unjudged suspended within_noise on_the_line";
  const flagNames =
    "worse canary_moved config_changed artifacts_changed target_config_changed judge_config_changed rejudged";
  return {
    register_version: 1,
    recorded_at: formatTimestamp(START_MICROSECONDS + random.below(90) * HOUR_MICROSECONDS + random.below(1e6)),
    digline_version: random.pick("0.34.0", undefined),
    disposition: random.pick("accepted", "rejected", "unsure"),
    exit_code: random.below(3),
    run: { key: keyOf(run), created_at, config_hash, environment, digline_version, rejudged: false },
    baseline: { key: keyOf(run), config_hash, promoted_at: random.pick(null, PROMOTION_FIELDS.promoted_at) },
    outcome: Object.fromEntries([
      ...countNames.split(" ").map((name) => [name, random.below(3)]),
      ...flagNames.split(" ").map((name) => [name, random.chance(0.5)]),
      ...random.pick([], [["nothing_judged", false]], [["unpaired", 1]]),
    ]),
  };
}
