import { isDeepStrictEqual } from "node:util";
import { compareCodePoints } from "../../python-compat/text.ts";
import { getOwnProperty, mapValues } from "../../util/collections.ts";
import { computeSha256 } from "../../util/hash.ts";
import { isRecord } from "../../util/json.ts";
import type { SystemContent } from "./content.ts";
import { type CaseResult, getRunMetadata, type Run, type SystemConfig } from "./run.ts";
import { isSdkConfig } from "./sdk-models.ts";

/**
 * Identifies the system and the rules that a measurement was taken of. Measurements may be combined into one run only
 * if their fingerprints match. A journal's header stores these fields, hence snake_case.
 */
export interface RunFingerprint {
  readonly tenant: string;
  readonly environment: string;
  readonly suite: string;
  readonly config_hash: string;
  readonly cases_digest: string;
  readonly git_commit: string | null;
  /** Path to SHA-256. */
  readonly artifacts: Readonly<Record<string, string | undefined>>;
  readonly pinned: readonly string[];
  readonly target_name?: string;
  readonly target_config: SystemConfig;
  readonly judge_config: SystemConfig;
  /** Only the files can show whether it changed. If both sides have `tracked`, it replaces `git_commit`. */
  readonly content?: SystemContent;
}

export type FingerprintField = Exclude<keyof RunFingerprint, "content">;

/** The fields of a run that exist before the first call. */
export type RunHeader = Omit<Run, "schema_version" | "created_at" | "redacted" | "projected" | "results" | "aggregate">;

/** `suspendedIds` defaults to the suspended cases of `run.results`. */
export function getRunFingerprint(
  run: RunHeader & { readonly results?: readonly CaseResult[] },
  suspendedIds = run.results?.filter(({ suspended }) => suspended).map((result) => result.case_id) ?? [],
): RunFingerprint {
  const caseDigests = Object.entries(getRunMetadata(run).cases ?? {}).sort(([a], [b]) => compareCodePoints(a, b));
  const casesDigest = computeSha256(JSON.stringify([caseDigests, suspendedIds.toSorted(compareCodePoints)]));
  return { ...getFingerprintWithoutCases(run), cases_digest: casesDigest };
}

/** For a caller that compares cases one by one, and so need not hash them all. */
export function getFingerprintWithoutCases(run: RunHeader): Omit<RunFingerprint, "cases_digest"> {
  return {
    tenant: run.tenant,
    environment: run.environment,
    suite: run.suite,
    config_hash: run.config_hash,
    git_commit: run.git_commit,
    artifacts: mapValues(run.artifacts, ({ sha }) => sha),
    pinned: run.pinned ?? [],
    target_name: getRunMetadata(run).target,
    target_config: run.target_config,
    judge_config: run.judge_config,
    content: getRunMetadata(run).content,
  };
}

export interface FingerprintChange {
  readonly field: FingerprintField;
  /** The dotted path of the first value that differs, starting with `field`. */
  readonly path: string;
  readonly before: unknown;
  readonly after: unknown;
}

/** One change for each field in which the fingerprints differ, except for the `ignored` fields. */
export function listFingerprintChanges(
  before: RunFingerprint,
  after: RunFingerprint,
  ignored: readonly FingerprintField[] = [],
): FingerprintChange[] {
  const [left, right] = [toComparable(before, after), toComparable(after, before)];
  return (Object.keys(left) as FingerprintField[])
    .filter((field) => !ignored.includes(field))
    .flatMap((field) => findDifference(field, field, left[field], right[field]) ?? []);
}

function toComparable(fingerprint: RunFingerprint, other: RunFingerprint): Record<FingerprintField, unknown> {
  const { target_config: target, judge_config: judge } = fingerprint;
  // Only a response reports `resolved_model`, so it is compared only if both sides have had one.
  const resolvedModel = other.target_config.values?.resolved_model && target.values?.resolved_model;
  return {
    tenant: fingerprint.tenant,
    environment: fingerprint.environment,
    suite: fingerprint.suite,
    config_hash: fingerprint.config_hash,
    cases_digest: fingerprint.cases_digest,
    // The first run itself adds untracked files, so `-dirty` is no evidence of a change.
    git_commit: fingerprint.content?.tracked && other.content?.tracked ? undefined : getCommitHash(fingerprint),
    artifacts: fingerprint.artifacts,
    pinned: fingerprint.pinned,
    target_name: fingerprint.target_name,
    // A provider's `fingerprint` varies by server, and the models of AI SDK results may vary by case.
    target_config: isSdkConfig(target.values)
      ? {}
      : { ...target.values, resolved_model: resolvedModel, fingerprint: undefined },
    judge_config: { identities: judge.identities, ...judge.values, resolved_model: undefined, fingerprint: undefined },
  };
}

function findDifference(
  field: FingerprintField,
  path: string,
  before: unknown,
  after: unknown,
): FingerprintChange | undefined {
  if (!isRecord(before) || !isRecord(after)) {
    return isDeepStrictEqual(before ?? null, after ?? null) ? undefined : { field, path, before, after };
  }
  return Object.keys({ ...before, ...after })
    .map((key) => findDifference(field, `${path}.${key}`, getOwnProperty(before, key), getOwnProperty(after, key)))
    .find(Boolean);
}

/** For example: `target_config.model` changed from "a" to "b". */
export function describeFingerprintChanges(changes: readonly FingerprintChange[]): string {
  // A SHA-256 is abbreviated, as git does.
  const formatValue = (value: unknown): string =>
    value == null ? "none" : JSON.stringify(value).replace(/^"([\da-f]{12})[\da-f]{28,}"$/, "$1");
  return changes
    .map(({ path, before, after }) => `\`${path}\` changed from ${formatValue(before)} to ${formatValue(after)}`)
    .join("; ");
}

/** `git_commit` without its `-dirty` suffix. */
export function getCommitHash(run: Pick<Run, "git_commit">): string | undefined {
  return run.git_commit?.replace(/-dirty$/, "");
}
