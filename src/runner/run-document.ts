import { buildAggregateInputs, computeAggregateVerdict } from "../checks/builtin/aggregates.ts";
import type { Case } from "../core/run/case.ts";
import type { RunHeader } from "../core/run/fingerprint.ts";
import {
  type CaseResult,
  type ConfigValues,
  getRunMetadata,
  hasTargetAnswer,
  type Run,
  type SystemConfig,
  withRunMetadata,
} from "../core/run/run.ts";
import type { MeasuredCase } from "../core/run/sample.ts";
import { isSdkConfig, resolveSdkConfig } from "../core/run/sdk-models.ts";
import { roundUsage } from "../core/run/usage.ts";
import { WRITTEN_SCHEMA } from "../format/stored/migrations.ts";
import type { Suite } from "../suite/suite.ts";
import { getOwnProperty } from "../util/collections.ts";
import { buildFailedCaseResult } from "./case-result.ts";

/**
 * Builds the stored run, for the runner, for joined shards and for imports. `measured` is in the suite's order, so
 * nothing depends on which case finished first. `header` holds the declared settings, to which the observed ones are
 * added. Other tools' results have no `suite`.
 */
export function buildRunDocument(
  header: RunHeader & Pick<Run, "created_at">,
  measured: readonly MeasuredCase[],
  suite?: Suite,
): Run {
  const sdkConfig = resolveSdkConfig(measured.flatMap(({ target_seen: configs = [] }) => configs));
  const addDeclared = (config: ConfigValues): ConfigValues => ({
    ...header.target_config.values,
    ...(isSdkConfig(config) ? sdkConfig : config),
  });
  const targetConfigs = measured.flatMap(({ target_seen: configs = [] }) => configs.map(addDeclared));
  const [firstConfig] = targetConfigs;
  const casesById = new Map(suite?.cases.map((testCase) => [testCase.id, testCase]));
  // The first answer defines the run's target. A case that another system answered is an error.
  const results = measured.map(({ case: result, target_seen: configs }): CaseResult => {
    const field = configs
      ?.map((config) => findChangedSetting(firstConfig as ConfigValues, addDeclared(config)))
      .find(Boolean);
    if (field === undefined || suite === undefined) return result;
    const reason = `the target's ${field} changed during the run, so this answer came from another system`;
    return buildFailedCaseResult(suite, casesById.get(result.case_id) as Case, { kind: "raised", reason });
  });
  const isWholeSuite = suite !== undefined && results.length === suite.cases.length;
  const aggregates = isWholeSuite ? buildAggregateInputs(suite.aggregates, suite.cases) : undefined;
  const extraScores = measured.flatMap(({ case: result, extra_scores: scores }) =>
    scores ? [[result.case_id, scores]] : [],
  );
  const confirmations = extraScores.length > 0 ? Object.fromEntries(extraScores) : undefined;
  const { judge_config: judges, usage } = header;
  const observedJudge = getCommonValues(measured.flatMap(({ judge_seen: configs = [] }) => configs));
  return {
    schema_version: WRITTEN_SCHEMA,
    redacted: false,
    projected: false,
    ...header,
    metadata: withRunMetadata(header.metadata, { ...getRunMetadata(header), aggregates, confirmations }),
    usage: usage && roundUsage(usage),
    results,
    aggregate: isWholeSuite ? suite.aggregates.map((rule) => computeAggregateVerdict(rule, suite.cases, results)) : [],
    target_config: firstConfig
      ? toSystemConfig({ ...firstConfig, fingerprint: getCommonValues(targetConfigs).fingerprint ?? null })
      : header.target_config,
    judge_config: judges.values ? { ...judges, values: { ...observedJudge, ...judges.values } } : judges,
  };
}

/** The inverse of `buildRunDocument` for one case, to carry it over into another run. */
export function toMeasuredCase(result: CaseResult, run: Run): MeasuredCase {
  const { target_config: target, judge_config: judge } = run;
  // A case that got no response observed nothing, and the run's settings may then lack those that responses add.
  const isJudged = result.verdicts.some(({ judged, score }) => judged && score !== null);
  return {
    case: result,
    extra_scores: getOwnProperty(getRunMetadata(run).confirmations, result.case_id),
    target_seen: hasTargetAnswer(result) && target.values ? [target.values] : undefined,
    judge_seen: isJudged && judge.values ? [judge.values] : undefined,
  };
}

/** A provider's `fingerprint` varies by server, so it is no change of system. */
function findChangedSetting(expected: ConfigValues, actual: ConfigValues): string | undefined {
  return Object.keys({ ...expected, ...actual }).find((key) => key !== "fingerprint" && expected[key] !== actual[key]);
}

export function toSystemConfig(values: ConfigValues = {}): SystemConfig {
  const entries = Object.entries(values).filter(([, value]) => value != null);
  return entries.length > 0 ? { values: Object.fromEntries(entries) } : {};
}

/** The fields that have one value in all of `configs`. */
export function getCommonValues(configs: readonly ConfigValues[]): ConfigValues {
  const entries = Object.entries(configs[0] ?? {});
  return Object.fromEntries(entries.filter(([field, value]) => configs.every((config) => config[field] === value)));
}
