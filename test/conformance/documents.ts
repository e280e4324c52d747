// Generates valid stored documents. A plan specifies a run's contents; `mutatePlan` derives the next run's plan.
// The recorded results depend on the order of the random draws, so changing it requires `--record`.
import { keyOf } from "../../src/core/run/key.ts";
import { redact } from "../../src/core/run/redact.ts";
import { roundTo6Decimals } from "../../src/python-compat/rounding.ts";
import { mapValues } from "../../src/util/collections.ts";
import { computeSha256 } from "../../src/util/hash.ts";
import { buildCase, buildRun } from "../support/documents.ts";

// U+FF5E sorts before U+1F600 by code point, and after it by UTF-16 unit. Object keys "9" and "10" enumerate first.
const CASE_IDS = ["a", "B", "9", "10", "caffè", "～", "😀", "𝒳", "__proto__", "constructor", "x\u202e\u0085\u{e0041}"];
const CHECK_NAMES = ["quality", "tone", "～", "😀", "contains"];
const AGGREGATE_NAMES = ["accuracy", "f1", "accuracy[group=it]", "accuracy[group=😀]"];
const ARTIFACT_PATHS = ["prompt.md", "prompts/～.md", "prompts/😀.md"];

/** The `config_hash` of the suite from `buildSuiteFiles`. `promote` requires the run to have it. */
export const SUITE_CONFIG_HASH = "8983faa33e7966be";

/** Odd multiples of 1/128 are exact ties when rounded to six decimals. */
const generateScore = (random) =>
  random.pick(
    0,
    1,
    1,
    random.below(11) / 10,
    random.below(101) / 100,
    roundTo6Decimals(random.fraction()),
    random.below(129) / 128,
    random.fraction(),
  );

const RULE_FIELD_GENERATORS = {
  threshold: (random) => random.pick(0, 0.5, 0.5, 0.7, 1, 65 / 128),
  tolerance: (random) => random.pick(0, 0, 0.05, 0.1, 1 / 128),
  samples: (random) => random.pick(1, 1, 2, 3, 5),
  standardErrors: (random) => random.pick(undefined, undefined, 0.5, 2, 3),
};

function generateRule(random, name) {
  const judged = random.chance(0.4);
  const kind = judged ? random.pick("rubric", "rubric", "claims", "means") : random.pick("graded", "binary");
  return {
    name,
    id: computeSha256(name + random.below(1e6)).slice(0, 16),
    judged,
    kind,
    ...mapValues(RULE_FIELD_GENERATORS, (generateValue) => generateValue(random)),
  };
}

function generateCase(random, id) {
  const role = random.chance(0.7) ? "ordinary" : random.pick("canary", "calibration", "suspended");
  return { id, role, band: random.pick([0.1, 0.9], [0.1, 0.9], [0.4, 0.7]), scores: {} };
}

export function generateConfig(random, isJudge = false) {
  if (random.chance(0.3)) return {};
  if (isJudge && random.chance(0.2)) return { identities: ["acme/large", random.pick("other/～", "other/😀")] };
  const optionalFields = {
    temperature: random.pick(0, 0.2, 1),
    json_mode: random.pick(true, 1, false),
    seed: random.pick(7, null),
    base_url: random.pick("llm.example.com", "other.example.com:8443"),
    fingerprint: random.pick("fp1", "fp2"),
    resolved_model: random.pick("small", "small-01", "small-02"),
    input_per_mtok: random.pick(1, 2.5),
  };
  const values = { provider: "acme", model: random.pick("small", "small", "large") };
  for (const [field, value] of Object.entries(optionalFields)) if (random.chance(0.3)) values[field] = value;
  return { values, ...(isJudge && { identities: [`acme/${values.model}`] }) };
}

const generateFile = (random) => ({
  text: random.pick("one\ntwo\n", "one\n2\nthree\n", "😀", ""),
  pinned: random.chance(0.5),
});

export function generatePlan(random) {
  return {
    hash: SUITE_CONFIG_HASH,
    rules: random.some(CHECK_NAMES, 1 + random.below(3)).map((name) => generateRule(random, name)),
    cases: random.some(CASE_IDS, 1 + random.below(4)).map((id) => generateCase(random, id)),
    aggregates: random
      .some(AGGREGATE_NAMES, random.pick(0, 0, 1, 3))
      .map((name) => ({ ...generateRule(random, name), scores: {} })),
    files: Object.fromEntries(random.some(ARTIFACT_PATHS, random.below(3)).map((path) => [path, generateFile(random)])),
    target: generateConfig(random),
    judge: generateConfig(random, true),
  };
}

/** Returns a copy of `previousPlan` in which each edit is applied with probability `rate`. */
export function mutatePlan(random, previousPlan, rate) {
  const plan = structuredClone(previousPlan);
  const mutateList = (items, newItem) => [
    ...items.filter(() => !random.chance(rate / 2)),
    ...(random.chance(rate) ? [newItem].filter(({ id }) => items.every((item) => item.id !== id)) : []),
  ];
  plan.rules = mutateList(plan.rules, generateRule(random, random.pick(...CHECK_NAMES)));
  plan.aggregates = mutateList(plan.aggregates, {
    ...generateRule(random, random.pick(...AGGREGATE_NAMES)),
    scores: {},
  });
  plan.cases = random.some(mutateList(plan.cases, generateCase(random, random.pick(...CASE_IDS))), Infinity);
  for (const rule of [...plan.rules, ...plan.aggregates]) {
    for (const [field, generateValue] of Object.entries(RULE_FIELD_GENERATORS))
      if (random.chance(rate)) rule[field] = generateValue(random);
  }
  for (const casePlan of plan.cases) if (random.chance(rate)) casePlan.role = generateCase(random).role;
  for (const path of ARTIFACT_PATHS) {
    if (random.chance(rate) || (plan.files[path] && random.chance(rate))) {
      const { [path]: file, ...otherFiles } = plan.files;
      const renamedFiles = { ...otherFiles, [random.pick(...ARTIFACT_PATHS)]: file ?? generateFile(random) };
      plan.files = random.pick(otherFiles, renamedFiles, { ...otherFiles, [path]: generateFile(random) });
    }
  }
  if (random.chance(rate)) plan.hash = "fedcba9876543210";
  if (random.chance(2 * rate)) plan.target = generateConfig(random);
  if (random.chance(rate)) plan.judge = generateConfig(random, true);
  return plan;
}

/** Returns a score that is usually near `previousScore`, and often exactly at the rule's threshold or tolerance. */
function generateNextScore(random, previousScore, rule, rate) {
  if (previousScore === undefined) return generateScore(random);
  if (!random.chance(3 * rate)) return previousScore;
  const step =
    random.pick(rule.tolerance, rule.tolerance + 1e-6, 1 / 128, 0.02, 0.06, random.fraction() / 4) * random.pick(1, -1);
  const shiftedScore = random.pick(
    previousScore + step,
    roundTo6Decimals(previousScore + step),
    roundTo6Decimals(previousScore + step),
    rule.threshold,
    generateScore(random),
  );
  return Math.min(1, Math.max(0, shiftedScore));
}

/** `previousScores` maps a check id to its sample scores in the previous run, and is updated in place. */
function generateVerdict(random, rule, previousScores, rate) {
  const { name, id, threshold, tolerance, standardErrors, judged, kind } = rule;
  const commonFields = { assertion: name, assertion_id: id, threshold, tolerance, reason: "because" };
  Object.assign(commonFields, judged && { judged }, standardErrors && { floor_standard_errors: standardErrors });
  if (random.chance(rate / 5)) {
    const metadata = random.pick({}, {}, { unreconciled: true }, { misnamed: true }, { samples: rule.samples });
    return { ...commonFields, score: null, status: "error", metadata };
  }
  const count = rule.samples > 2 && random.chance(rate) ? rule.samples - 1 : rule.samples;
  const scores = Array.from({ length: count }, (_, index) =>
    generateNextScore(random, previousScores[id]?.[index], rule, rate),
  );
  previousScores[id] = scores;
  const samples = kind === "binary" ? scores.map(Math.round) : scores;
  const score = count === 1 ? samples[0] : roundTo6Decimals(samples.reduce((sum, sample) => sum + sample) / count);
  return {
    ...commonFields,
    score,
    status: roundTo6Decimals(score) >= roundTo6Decimals(threshold) ? "pass" : "fail",
    metadata: {
      ...(count > 1 && { samples: rule.samples }),
      ...(kind === "claims" && { claims_total: random.pick(1, 4) }),
    },
    ...(count > 1 && { samples, sample_min: Math.min(...samples), sample_max: Math.max(...samples) }),
    ...(count > 1 && kind === "means" && random.chance(0.8) && { sample_means: true }),
  };
}

function generateCaseResult(random, { id, role, band: [low, high], scores }, rules, rate) {
  if (role === "suspended") return buildCase(id, [], { suspended: true, suspended_reason: "flaky" });
  const [first] = rules;
  if (role === "calibration" && first) {
    const calibration = { check: first.name, assertion_id: first.id, low, high };
    return buildCase(id, [generateVerdict(random, first, scores, rate)], { calibration });
  }
  const verdicts = rules.map((rule) => generateVerdict(random, rule, scores, rate));
  if (first && random.chance(rate / 2)) verdicts.push(generateVerdict(random, { ...first, threshold: 0.9 }, {}, rate));
  return buildCase(id, verdicts, role === "canary" ? { canary: true } : {});
}

function generateAggregate(random, rule, rate) {
  const verdict = generateVerdict(
    random,
    { ...rule, judged: false, kind: "graded", standardErrors: undefined },
    rule.scores,
    rate,
  );
  const excluded = random.chance(rate) ? 1 + random.below(2) : 0;
  const considered = 10 - excluded + Number(random.chance(rate));
  verdict.metadata = {
    considered,
    true_positive: considered - 3 + Number(random.chance(rate / 3)),
    false_positive: 1,
    true_negative: 1,
    false_negative: 1,
    [`${random.pick("errored", "suspended", "unlabelled", "canary", "calibration")}_excluded`]: excluded,
  };
  return verdict;
}

export function buildDocument(random, plan, createdAt, rate) {
  const pinned = ARTIFACT_PATHS.filter((path) => plan.files[path]?.pinned);
  return buildRun(
    plan.cases.map((casePlan) => generateCaseResult(random, casePlan, plan.rules, rate)),
    {
      created_at: createdAt,
      config_hash: plan.hash,
      environment: random.pick("test", "test", "staging"),
      aggregate: plan.aggregates.map((rule) => generateAggregate(random, rule, rate)),
      artifacts: mapValues(plan.files, ({ text }) => ({ sha: computeSha256(text), text })),
      target_config: plan.target,
      judge_config: plan.judge,
      ...(pinned.length > 0 && { pinned }),
      ...(random.chance(0.8) && { digline_version: random.pick("0.20.0", "0.34.0") }),
      ...(random.chance(0.5) && { modules_unchecked: random.pick([], ["app"]) }),
      ...(random.chance(0.08) && { rejudged_from: `2025-12-31T00-00-00-00-00-${plan.hash}` }),
    },
  );
}

export const redactDocument = (random, run) => redact(run, { artifacts: random.chance(0.3) });

/** Projects `run` as the Python library does: redacted, with each name replaced by a token. */
export function projectDocument(run) {
  const tokenize = (name) => (typeof name === "string" ? computeSha256(name).slice(0, 22) : name);
  const tokenizeKeys = (record, mapValue) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [tokenize(key), mapValue(value)]));
  const tokenizeVerdict = (verdict) => ({
    ...verdict,
    assertion: verdict.assertion.replace(/^[^[]+|(?<==)[^\]]+/g, tokenize),
  });
  const tokenizeConfig = ({ values, identities, withheld }) => ({
    values: values && tokenizeKeys(values, tokenize),
    identities: identities?.map(tokenize).sort(),
    withheld: withheld?.map(tokenize).sort(),
  });
  const redactedRun = redact(run);
  return {
    ...redactedRun,
    projected: true,
    modules_unchecked: undefined,
    results: redactedRun.results.map(({ calibration, ...result }) => ({
      ...result,
      case_id: tokenize(result.case_id),
      verdicts: result.verdicts.map(tokenizeVerdict),
      calibration: calibration && { ...calibration, check: tokenize(calibration.check) },
    })),
    aggregate: redactedRun.aggregate.map(tokenizeVerdict),
    artifacts: tokenizeKeys(redactedRun.artifacts, (artifact) => artifact),
    pinned: redactedRun.pinned?.map(tokenize).sort(),
    target_config: tokenizeConfig(redactedRun.target_config),
    judge_config: tokenizeConfig(redactedRun.judge_config),
  };
}

export const getRunFile = (run) => `.digline/acme/runs/support/${keyOf(run)}.json`;
export const BASELINE_FILE = ".digline/acme/baselines/support.json";
export const REGISTER_FILE = ".digline/acme/register/support.jsonl";

/** Both tools load a suite in order to read its store. Its target is never called. */
export const buildSuiteFiles = (cases) => ({
  "cases.json": cases,
  "suite.toml": `[suite]
tenant = "acme"
environment = "test"
name = "support"
cases = "cases.json"
samples = 2
min_agreement = 1.0

[target]
type = "http"
url = "http://never-called.invalid/"
output_path = "text"
body = { id = "case.id" }

[[assertions]]
type = "contains"
needle = "x"
`,
});
