import { computeScopedDigest, type EvidenceRecord, type RecordedJob } from "./evidence-record.ts";

type Field =
  | { readonly role: "identity"; readonly dimension: string }
  | { readonly role: "condition"; readonly dimension: string; readonly varies: boolean }
  | { readonly role: "observation" | "eligibility" | "measurement" | "limitation" };

const defineIdentity = (dimension: string): Field => ({ role: "identity", dimension });
const defineFixedCondition = (dimension: string): Field => ({ role: "condition", dimension, varies: false });
const defineVariableCondition = (dimension: string): Field => ({ role: "condition", dimension, varies: true });

/**
 * The role of each `EvidenceRecord` field. All keys and conditions derive from it; a test checks it against the schema.
 */
export const FIELDS: Readonly<Record<string, Field>> = {
  version: defineIdentity("evidence_version"),
  run_key: { role: "eligibility" },
  "state.version": defineIdentity("state_version"),
  "state.digest": defineIdentity("state"),
  "state.capture": defineVariableCondition("capture"),
  "state.complete": { role: "eligibility" },
  "state.incomplete[]": { role: "eligibility" },
  "state.elapsed_ms": { role: "measurement" },
  "state.counts.index_entries": { role: "measurement" },
  "state.counts.paths": { role: "measurement" },
  "state.bytes": { role: "measurement" },
  "state.components.head": { role: "measurement" },
  "state.components.index": { role: "measurement" },
  "state.components.worktree": { role: "measurement" },
  "state.exclusions[]": { role: "limitation" },
  "execution.version": defineFixedCondition("execution_version"),
  "execution.complete": { role: "eligibility" },
  "execution.incomplete[]": { role: "eligibility" },
  "writer.implementation": defineFixedCondition("writer"),
  "writer.release": defineFixedCondition("writer"),
  config_digest: defineFixedCondition("config"),
  setup_digest: defineFixedCondition("setup"),
  mode: defineVariableCondition("mode"),
  concurrency: defineVariableCondition("concurrency"),
  "jobs[].id": defineIdentity("job"),
  "jobs[].stage": defineIdentity("job"),
  "jobs[].kind": defineIdentity("job"),
  "jobs[].definition_digest": defineFixedCondition("definition"),
  "jobs[].outcome": { role: "observation" },
};

/** A run's or a job's value on one dimension. `key` is untruncated, and sorts in the same order as `label`. */
export interface DimensionValue {
  readonly dimension: string;
  readonly key: string;
  readonly label: string;
}

export function createDimensionValue(dimension: string, ...values: readonly unknown[]): DimensionValue {
  const label = values.map((value) => String(value).replace(/\b([0-9a-f]{12})[0-9a-f]{20,}/, "$1")).join(" ");
  return { dimension, key: `${label}\0${JSON.stringify(values)}`, label };
}

export function joinDimensionKeys(values: readonly DimensionValue[]): string {
  return values.map(({ key }) => key).join("\0");
}

const JOB_PATH_PREFIX = "jobs[].";

function selectKeyFields(isJobField: boolean, varies: boolean): { dimension: string; steps: string[] }[] {
  return Object.entries(FIELDS).flatMap(([path, field]) =>
    "dimension" in field &&
    path.startsWith(JOB_PATH_PREFIX) === isJobField &&
    ("varies" in field && field.varies) === varies
      ? { dimension: field.dimension, steps: path.replace(JOB_PATH_PREFIX, "").split(".") }
      : [],
  );
}

const KEY_FIELDS = {
  fixed: selectKeyFields(false, false),
  variable: selectKeyFields(false, true),
  job: selectKeyFields(true, false),
};

function readDimensions(source: object, fields: typeof KEY_FIELDS.job): DimensionValue[] {
  const getValueAtPath = (segments: string[]): unknown =>
    segments.reduce((parent, segment) => parent[segment as keyof object], source);
  return [...Map.groupBy(fields, ({ dimension }) => dimension)].map(([dimension, members]) =>
    createDimensionValue(dimension, ...members.map(({ steps }) => getValueAtPath(steps))),
  );
}

/** The dimensions that must be equal for two runs to be compared. */
export function getFixedDimensions(evidence: EvidenceRecord): DimensionValue[] {
  return readDimensions(evidence, KEY_FIELDS.fixed);
}

/** The execution dimensions. Together with `siblings`, they form the run's context. */
export function getVariableDimensions(evidence: EvidenceRecord): DimensionValue[] {
  return readDimensions(evidence, KEY_FIELDS.variable);
}

/** Hashes all of `jobKeys` once per plan. A group has a single job, so equal plans imply equal siblings. */
export function getSiblingsDimension(jobKeys: readonly string[]): DimensionValue {
  const size = `${jobKeys.length} ${jobKeys.length === 1 ? "job" : "jobs"}`;
  return createDimensionValue("siblings", size, "in plan", computeScopedDigest("plan", jobKeys.toSorted().join("\n")));
}

export function getJobDimensions(job: RecordedJob): DimensionValue[] {
  return readDimensions(job, KEY_FIELDS.job);
}

const JOB_FIELDS = KEY_FIELDS.job.map(({ steps }) => steps.join() as keyof RecordedJob);

/** A key over the same fields as `getJobDimensions`, cheap enough to compute for every job of every run. */
export function getJobKey(job: RecordedJob): string {
  return JOB_FIELDS.map((field) => job[field]).join("\0");
}

export function isSameJob(left: RecordedJob, right: RecordedJob): boolean {
  return JOB_FIELDS.every((field) => left[field] === right[field]);
}
