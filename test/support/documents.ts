// Builders for stored documents.

const roundScore = (value) => Number(value.toFixed(6));

/** `score` is a number, null for an error, or a list of samples. */
export function createVerdict(score, { name = "quality", threshold = 0.5, metadata = {}, ...overrides } = {}) {
  const samples = Array.isArray(score) ? score : undefined;
  const mean = samples ? roundScore(samples.reduce((sum, sample) => sum + sample) / samples.length) : score;
  return {
    assertion: name,
    assertion_id: `id-${name}`,
    score: mean,
    status: mean === null ? "error" : mean >= threshold ? "pass" : "fail",
    threshold,
    tolerance: 0,
    reason: `scored ${mean}`,
    metadata: samples ? { samples: samples.length, scores: samples, ...metadata } : metadata,
    ...(samples && { samples, sample_min: Math.min(...samples), sample_max: Math.max(...samples) }),
    ...overrides,
  };
}

export const buildCase = (id, verdicts, overrides = {}) => ({ case_id: id, suspended: false, verdicts, ...overrides });

let nextMinute = 0;

/** `cases` is a list of cases, or maps each id to a verdict or a list of them. Each run is newer than the last. */
export function buildRun(cases, overrides = {}) {
  return {
    schema_version: 21,
    tenant: "acme",
    environment: "test",
    suite: "support",
    config_hash: "0123456789abcdef",
    created_at: `${new Date(Date.UTC(2026, 0, 1, 0, nextMinute++)).toISOString().slice(0, 19)}.000001+00:00`,
    redacted: false,
    projected: false,
    git_commit: null,
    metadata: {},
    results: Array.isArray(cases)
      ? cases
      : Object.entries(cases).map(([id, verdicts]) => buildCase(id, [verdicts].flat())),
    aggregate: [],
    artifacts: {},
    target_config: {},
    judge_config: {},
    ...overrides,
  };
}
