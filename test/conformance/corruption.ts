// Single-value corruptions of a regressed run that has every field of the schema.
import { keyOf } from "../../src/core/run/key.ts";
import { computeSha256 } from "../../src/util/hash.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { listDisagreements } from "./agreement.ts";
import { recordDeparture } from "./departures.ts";
import { BASELINE_FILE, buildSuiteFiles, getRunFile } from "./documents.ts";
import { judgeRestatedRuns } from "./restated-runs.ts";

function buildFullRun(createdAt, samples) {
  const tokens = { input_tokens: 9, output_tokens: 5, cache_read_tokens: 1, thinking_tokens: 2 };
  const totals = { calls: 2, counted: 1, spent_usd: 0.5, tokens, every_call_seen: true, every_cost_known: true };
  const toolCall = { tool: "search", arguments: "{}", result: "found", status: "error" };
  const response = { output: "hi", kind: "text", input: "?", cost_usd: 0.1, usage: tokens, tool_calls: [toolCall] };
  const gradedVerdict = createVerdict(samples, {
    judged: true,
    sample_means: true,
    floor_standard_errors: 1,
    tolerance: 0.01,
  });
  const calibration = { check: "quality", assertion_id: "id-quality", low: 0.4, high: 0.8 };
  const values = { provider: "acme", model: "small" };
  return buildRun(
    [
      buildCase("graded", [gradedVerdict], { responses: [response], error_kind: "raised" }),
      buildCase("paused", [], { suspended: true, suspended_reason: "flaky" }),
      buildCase("canary", [createVerdict(1)], { canary: true }),
      buildCase("scale", [createVerdict(0.6)], { calibration }),
    ],
    {
      created_at: createdAt,
      git_commit: "1111",
      aggregate: [createVerdict(0.8, { name: "accuracy", metadata: { considered: 4 } })],
      artifacts: { prompt: { sha: computeSha256("one"), text: "one" } },
      pinned: ["prompt"],
      target_config: { values, withheld: ["base_url"] },
      judge_config: { values: { ...values }, identities: ["acme/small"] },
      digline_version: "0.34.0",
      rejudged_from: "2026-01-01T00-00-00-00-00-0123456789abcdef",
      judge_samples: 2,
      resumed_at: [createdAt],
      usage: { target: totals },
      modules_unchecked: ["app"],
    },
  );
}

const baseline = buildFullRun("2026-03-01T00:00:00+00:00", [0.9, 0.92]);
const intactRun = buildFullRun("2026-03-02T00:00:00+00:00", [0.6, 0.62]);
for (const { usage } of [baseline, intactRun]) usage.judge = { calls: 0, counted: 0, spent_usd: 0 };

/** Replacement values as JSON text. The empty string deletes the value. */
const REPLACEMENT_VALUES = [
  "",
  "null",
  '""',
  '"x"',
  '"\\ud800"',
  "-1",
  "0",
  "1.0",
  "1.0000004",
  "NaN",
  "true",
  "[]",
  "{}",
];

/** Values that neither tool writes and that each reports differently: a check id with two names, an empty source key. */
const INCOMPARABLE_CORRUPTIONS = /assertion = |^rejudged_from = ""/;

function listPaths(value, path = []) {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return entries.flatMap(([key, item]) => [[...path, key], ...listPaths(item, [...path, key])]);
}

function serializeWithReplacement(path, text) {
  const run = JSON.parse(JSON.stringify(intactRun));
  const [parent, key] = [path.slice(0, -1).reduce((value, segment) => value[segment], run), path.at(-1)];
  if (text === "" && Array.isArray(parent)) parent.splice(key, 1);
  else parent[key] = text === "" ? undefined : "<placeholder>";
  return JSON.stringify(run).replace('"<placeholder>"', text);
}

export function generateCorruptRuns() {
  const text = JSON.stringify(intactRun);
  const runWithDuplicateCase = { ...intactRun, results: [...intactRun.results, baseline.results[0]] };
  const corruptions = [
    ["intact", text],
    ["a byte-order mark", `\ufeff${text}`],
    ["a duplicate key", text.replace('"tolerance":', '"tolerance":1,"tolerance":')],
    ["a duplicate case", JSON.stringify(runWithDuplicateCase)],
    ["an integer above 2^53", text.replace('"metadata":{}', '"metadata":{"n":9007199254740993}')],
    ...listPaths(intactRun).flatMap((path) =>
      REPLACEMENT_VALUES.map((value) => [
        `${path.join(".")} = ${value || "absent"}`,
        serializeWithReplacement(path, value),
      ]),
    ),
  ];
  return corruptions.map(([name, corruptText]) => ({
    name,
    baseline,
    text: corruptText,
    files: { ...buildSuiteFiles([{ id: "graded" }]), [BASELINE_FILE]: baseline, [getRunFile(intactRun)]: corruptText },
    commands: [["compare", "--run", keyOf(intactRun), "--json", "full"]],
  }));
}

/** Either tool may refuse what the other reads. This tool must never exit 70, nor 0 unless the reference does. */
export async function findCorruptionMismatches(scenario, referenceResults, actualResults, runReference) {
  const [referenceCode, actualCode] = [referenceResults[0].code, actualResults[0].code];
  if (actualCode === 70 || (actualCode === 0 && referenceCode !== 0))
    return [`${scenario.name}: the reference exits ${referenceCode}; this tool exits ${actualCode}`];
  const isReadByBoth = referenceCode <= 2 && actualCode <= 2;
  if (scenario.name === "intact" || (isReadByBoth && !INCOMPARABLE_CORRUPTIONS.test(scenario.name))) {
    const parsed = { ...scenario, run: { results: [], aggregate: [], ...JSON.parse(scenario.text) } };
    const restatedRows = await judgeRestatedRuns(runReference, parsed);
    return listDisagreements({ ...parsed, restatedRows }, referenceResults, actualResults);
  }
  if (isReadByBoth || referenceCode !== actualCode) recordDeparture("damaged-documents");
  return [];
}
