import * as z from "zod/mini";
import {
  EVIDENCE_VERSION,
  type EvidenceRecord,
  INCOMPLETE_REASONS,
  JOB_KINDS,
  JOB_OUTCOMES,
  LAUNCHERS,
  SELECTIONS,
} from "../../core/findings/evidence-record.ts";
import type { EvidenceError } from "../../core/findings/history.ts";
import { buildIntegerSchema, createSchemaGetter, getNonEmptySchema } from "../../util/validation.ts";

const [text, count, version] = [getNonEmptySchema(), buildIntegerSchema(0), z.literal(EVIDENCE_VERSION)];
const completeness = { version, complete: z.boolean(), incomplete: z.array(z.enum(INCOMPLETE_REASONS)) };

export const evidenceSchema = z.strictObject({
  version,
  run_key: text,
  state: z.strictObject({
    ...completeness,
    digest: z.optional(text),
    capture: z.enum(["before-load", "after-load"]),
    elapsed_ms: count,
    counts: z.optional(z.strictObject({ index_entries: count, paths: count })),
    bytes: z.optional(count),
    components: z.optional(z.strictObject({ head: text, index: text, worktree: text })),
    exclusions: z.array(text),
  }),
  execution: z.strictObject(completeness),
  writer: z.strictObject({ implementation: text, release: text }),
  config_digest: text,
  setup_digest: text,
  mode: z.enum(LAUNCHERS.flatMap((launcher) => SELECTIONS.map((selection) => `${launcher}/${selection}` as const))),
  concurrency: buildIntegerSchema(1),
  jobs: z.array(
    z.strictObject({
      id: text,
      stage: z.literal("case"),
      kind: z.enum(JOB_KINDS),
      definition_digest: text,
      outcome: z.enum(JOB_OUTCOMES),
    }),
  ),
}) satisfies z.ZodMiniType<EvidenceRecord>;

// Evidence is only read in bulk.
const getEvidenceSchema = createSchemaGetter(() => evidenceSchema);

export function parseEvidence(json: string): EvidenceRecord | EvidenceError {
  try {
    const document = JSON.parse(json) as EvidenceRecord;
    const versions = [document.version, document.state?.version, document.execution?.version];
    if (versions.some((declaredVersion) => Number.isInteger(declaredVersion) && declaredVersion !== EVIDENCE_VERSION))
      return "unknown-version";
    return z.validate(getEvidenceSchema(Infinity), document) && isConsistent(document) ? document : "corrupt";
  } catch {
    return "corrupt";
  }
}

function isConsistent({ state, execution }: EvidenceRecord): boolean {
  const flagsMatchReasons = [state, execution].every(
    ({ complete, incomplete }) => complete === (incomplete.length === 0),
  );
  return flagsMatchReasons && state.complete === (state.digest !== undefined);
}
