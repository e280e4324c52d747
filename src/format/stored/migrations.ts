import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";

export const OLDEST_SCHEMA = 7;
export const WRITTEN_SCHEMA = 21;
export const NEWEST_SCHEMA = 25;

type RawObject = Record<string, unknown>;

/** The versions that need more than a new `schema_version`. `apply` receives an unvalidated document. */
const MIGRATION_STEPS: readonly {
  readonly to: number;
  readonly apply: (document: RawObject, location: string) => void;
}[] = [
  { to: 8, apply: (document) => Object.assign(document, { target_config: {}, judge_config: {}, ...document }) },
  { to: 9, apply: (document) => forEachVerdict(document, copySamplesFromMetadata) },
  { to: 17, apply: bindCalibrationBands },
  { to: 18, apply: (document) => Object.assign(document, { projected: false, ...document }) },
];

/** Migrates `document` in place to `WRITTEN_SCHEMA`. A newer document keeps its `schema_version`. */
export function migrateDocument(document: RawObject, fromVersion: number, location: string): void {
  for (const step of MIGRATION_STEPS) if (fromVersion < step.to) step.apply(document, location);
  document.schema_version = Math.max(fromVersion, WRITTEN_SCHEMA);
  forEachVerdict(document, roundVerdictNumbers);
}

function filterRecords(list: unknown): RawObject[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

function forEachVerdict(document: RawObject, visit: (verdict: RawObject) => void): void {
  const visitAll = (verdicts: unknown): void => {
    if (Array.isArray(verdicts)) for (const verdict of verdicts) if (isRecord(verdict)) visit(verdict);
  };
  for (const result of filterRecords(document.results)) visitAll(result.verdicts);
  visitAll(document.aggregate);
}

/** False outside (0, 1), so that rounding cannot make an out-of-range value valid. */
function isUnrounded(value: unknown): value is number {
  return typeof value === "number" && value > 0 && value < 1 && value !== roundTo6Decimals(value);
}

/** Every comparison rule uses six decimals, whatever precision another writer stored. */
function roundVerdictNumbers(verdict: RawObject): void {
  const { score, threshold, tolerance, samples, sample_min: min, sample_max: max } = verdict;
  if (isUnrounded(score)) verdict.score = roundTo6Decimals(score);
  if (isUnrounded(threshold)) verdict.threshold = roundTo6Decimals(threshold);
  if (typeof tolerance === "number" && tolerance > 0) verdict.tolerance = roundTo6Decimals(tolerance);
  if (isUnrounded(min)) verdict.sample_min = roundTo6Decimals(min);
  if (isUnrounded(max)) verdict.sample_max = roundTo6Decimals(max);
  if (Array.isArray(samples) && samples.some(isUnrounded)) {
    verdict.samples = samples.map((sample) => (isUnrounded(sample) ? roundTo6Decimals(sample) : sample));
  }
}

function copySamplesFromMetadata(verdict: RawObject): void {
  const scores: unknown = isRecord(verdict.metadata) && verdict.metadata.scores;
  if (!Array.isArray(scores) || scores.length === 0 || scores.some((score) => typeof score !== "number")) return;
  const sorted = scores.toSorted((a, b) => a - b);
  Object.assign(verdict, { samples: scores, sample_min: sorted[0], sample_max: sorted.at(-1) });
}

function bindCalibrationBands(document: RawObject, location: string): void {
  for (const result of filterRecords(document.results)) {
    const band = result.calibration;
    if (!isRecord(band)) continue;
    const verdicts = filterRecords(result.verdicts);
    const verdictsWithName = verdicts.filter((verdict) => verdict.assertion === band.check);
    const bandVerdicts = [verdicts, verdictsWithName].find(
      (candidates) => new Set(candidates.map((verdict) => verdict.assertion_id)).size === 1,
    );
    if (bandVerdicts === undefined) {
      throw new Refusal(
        "invalid_input",
        `the calibration band of case ${JSON.stringify(result.case_id)} does not match exactly one check.`,
        { location },
      );
    }
    band.assertion_id = bandVerdicts[0]?.assertion_id;
  }
}
