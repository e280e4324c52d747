import { isDeepStrictEqual } from "node:util";
import { mergeLoadedFiles, type SystemContent } from "../../core/run/content.ts";
import { getRunMetadata, type Run, withRunMetadata } from "../../core/run/run.ts";
import type { MeasuredCase } from "../../core/run/sample.ts";
import { addUsage, NO_USAGE } from "../../core/run/usage.ts";
import { assertOneRun, formatShardName, type Shard } from "../../importers/digline/shards.ts";
import { compareCodePoints } from "../../python-compat/text.ts";
import { buildRunDocument, getCommonValues, toMeasuredCase } from "../../runner/run-document.ts";
import { computeCaseDigests } from "../../runner/run-header.ts";
import { selectShard } from "../../runner/selection.ts";
import { computeInputDigest } from "../../suite/cases/input-digest.ts";
import type { Suite } from "../../suite/suite.ts";
import { findContentChange } from "../../system/content-change.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { quoteText, Refusal } from "../../util/errors.ts";

/** The run that `suite` would have given unsharded. It has the newest shard's time, so a repeated shard gives a new key. */
export function joinShards(suite: Suite, unsortedShards: readonly Shard[]): Run {
  const shards = unsortedShards.toSorted((a, b) => a.index - b.index);
  assertOneRun(shards, (content) => findContentChange(suite.root, content));
  const digests = computeCaseDigests(suite.cases);
  for (const shard of shards) assertMatchesSuite(shard, suite, digests);

  const runs = shards.map(({ run }) => run);
  const newest = runs.reduce((latest, run) => (run.created_at > latest.created_at ? run : latest));
  const measuredById = new Map(
    runs.flatMap((run) => run.results.map((result) => [result.case_id, toMeasuredCase(result, run)])),
  );
  const resumedAt = runs.flatMap((run) => run.resumed_at ?? []).sort(compareCodePoints);
  const commonMetadata = Object.entries(newest.metadata).filter(([key, value]) =>
    runs.every(({ metadata }) => isDeepStrictEqual(getOwnProperty(metadata, key), value)),
  );
  const { partial: _partial, ...runMetadata } = getRunMetadata(newest);
  const inputDigests = runMetadata.case_inputs && computeCaseDigests(suite.cases, computeInputDigest);
  // From the shards, because the suite's judge may depend on environment variables that this machine lacks.
  const { judge_config: judges } = newest;
  return buildRunDocument(
    {
      ...newest,
      git_commit: (runs.find((run) => run.git_commit?.endsWith("-dirty")) ?? newest).git_commit,
      metadata: withRunMetadata(Object.fromEntries(commonMetadata), {
        ...runMetadata,
        cases: digests,
        case_inputs: inputDigests,
        content: joinContent(runs),
      }),
      resumed_at: resumedAt.length > 0 ? resumedAt : undefined,
      usage: runs.map((run) => run.usage ?? NO_USAGE).reduce(addUsage),
      judge_config: {
        ...judges,
        values: judges.values && getCommonValues(runs.map((run) => run.judge_config.values ?? {})),
      },
    },
    suite.cases.map(({ id }) => measuredById.get(id) as MeasuredCase),
    suite,
  );
}

/** Undefined unless every shard has a content record. */
function joinContent(runs: readonly Run[]): SystemContent | undefined {
  const contents = runs.flatMap((run) => getRunMetadata(run).content ?? []);
  const [reference] = contents;
  return reference && contents.length === runs.length ? mergeLoadedFiles(reference, contents) : undefined;
}

function assertMatchesSuite(shard: Shard, suite: Suite, digests: Readonly<Record<string, string>>): void {
  const { run } = shard;
  const createRefusal = (reason: string): Refusal =>
    new Refusal("incompatible", `Shard ${formatShardName(shard)} does not match ${suite.location}: ${reason}.`, {
      remedy: "Join shards on the commit that made them.",
    });
  if (!suite.configHashes.includes(run.config_hash)) throw createRefusal("it was made under other rules");

  const unmatched = new Map(run.results.map((result) => [result.case_id, result]));
  for (const { id, suspended } of selectShard(suite.cases, shard.index, shard.count)) {
    const result = unmatched.get(id);
    if (result === undefined) throw createRefusal(`it lacks case ${quoteText(id)}`);
    const isSameCase =
      getOwnProperty(getRunMetadata(run).cases, id) === digests[id] && result.suspended === (suspended !== undefined);
    if (!isSameCase) throw createRefusal(`its case ${quoteText(id)} differs`);
    unmatched.delete(id);
  }
  for (const id of unmatched.keys())
    throw createRefusal(`it holds case ${quoteText(id)}, which belongs to no such shard`);
}
