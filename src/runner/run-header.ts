import { existsSync } from "node:fs";
import { join } from "node:path";
import { isForbiddenPath } from "../core/compare/promotion.ts";
import type { Case } from "../core/run/case.ts";
import type { SystemContent } from "../core/run/content.ts";
import { getRunFingerprint, type RunFingerprint, type RunHeader } from "../core/run/fingerprint.ts";
import { computeLineEndingDigests } from "../core/run/line-endings.ts";
import { type ConfigValues, type RunMetadata, withRunMetadata } from "../core/run/run.ts";
import type { RecordedFiles } from "../suite/artifacts.ts";
import { computeCaseDigest } from "../suite/cases/digest.ts";
import { computeInputDigest } from "../suite/cases/input-digest.ts";
import { computeConfigHash } from "../suite/config-hash.ts";
import type { Suite } from "../suite/suite.ts";
import { maskSecrets } from "../system/secrets.ts";
import { mapValues } from "../util/collections.ts";
import { VERSION } from "../util/version.ts";
import { buildJudgeConfig, describeScorers } from "./judges.ts";
import { toSystemConfig } from "./run-document.ts";

/** What a run measures. */
export interface RunInputs {
  readonly suite: Suite;
  readonly cases: readonly Case[];
  readonly files: RecordedFiles;
  readonly commit: string | null;
  readonly content: SystemContent | undefined;
  readonly targetName: string;
  readonly priceDigest: string | undefined;
  readonly declaredConfig?: ConfigValues;
  readonly partial?: RunMetadata["partial"];
}

export function computeCaseDigests(cases: readonly Case[], computeDigest = computeCaseDigest): Record<string, string> {
  return Object.fromEntries(cases.map((testCase) => [testCase.id, computeDigest(testCase)]));
}

/** Call it before any user code runs, because that code may mutate the cases. */
export function buildRunHeader(inputs: RunInputs): RunHeader {
  const { suite, files, priceDigest } = inputs;
  // The `location` of a definition that was passed without its file is not a path.
  const hasSuiteFile = !isForbiddenPath(suite.location) && existsSync(join(suite.root, suite.location));
  const runMetadata: RunMetadata = {
    case_inputs: suite.recordResponses ? computeCaseDigests(inputs.cases, computeInputDigest) : undefined,
    cases: computeCaseDigests(inputs.cases),
    line_ending_digests: computeLineEndingDigests(files),
    content: inputs.content,
    min_agreement: suite.samples > 1 ? suite.minAgreement : undefined,
    partial: inputs.partial,
    scorers: describeScorers(suite),
    records_answer_metadata: suite.recordResponses || undefined,
    rules_hash: priceDigest && computeConfigHash(suite),
    suite_file: hasSuiteFile ? suite.location : undefined,
    target: inputs.targetName || undefined,
  };
  return {
    digline_version: VERSION,
    tenant: suite.tenant,
    environment: suite.environment,
    suite: suite.name,
    config_hash: computeConfigHash(suite, priceDigest),
    git_commit: inputs.commit,
    // Only a TOML suite is known to load no code that the run does not record.
    modules_unchecked: suite.location.endsWith(".toml") ? [] : undefined,
    metadata: withRunMetadata({}, runMetadata),
    pinned: files.pinned,
    // `sha` stays the digest of the unmasked bytes.
    artifacts: mapValues(files.artifacts, (file) => ({ ...file, text: file.text && maskSecrets(file.text) })),
    target_config: toSystemConfig(inputs.declaredConfig),
    judge_config: buildJudgeConfig(suite),
  };
}

export function getPlannedFingerprint(header: RunHeader, cases: readonly Case[]): RunFingerprint {
  const suspendedIds = cases.filter(({ suspended }) => suspended).map(({ id }) => id);
  return getRunFingerprint(header, suspendedIds);
}
