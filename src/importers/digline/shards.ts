import {
  type ContentChange,
  describeContentChange,
  findLoadedChange,
  type SystemContent,
} from "../../core/run/content.ts";
import { describeFingerprintChanges, getRunFingerprint, listFingerprintChanges } from "../../core/run/fingerprint.ts";
import { getRunMetadata, hasTargetAnswer, type Run } from "../../core/run/run.ts";
import { Refusal } from "../../util/errors.ts";

const MAX_LISTED_SHARDS = 20;

export interface RunFile {
  readonly location: string;
  readonly run: Run;
}

export interface Shard extends RunFile {
  readonly index: number;
  readonly count: number;
}

/** Undefined for a complete run. Refuses a subset that is no shard. */
export function toShard(file: RunFile): Shard | undefined {
  const { partial } = getRunMetadata(file.run);
  if (partial === undefined) return undefined;
  const { shard: index, of: count } = partial;
  if (index !== undefined && count !== undefined && index <= count) return { ...file, index, count };
  throw new Refusal("invalid_input", "holds only the cases selected with --case or --group.", {
    location: file.location,
    remedy: "Import a complete run, or every shard of one.",
  });
}

export function formatShardName({ index, count, location }: Shard): string {
  return `${index}/${count} (${location})`;
}

/** How the files on this machine differ from `content`. */
type FindLocalChange = (content: SystemContent) => ContentChange | undefined;

/** Refuses unless `shards` holds every shard of one run exactly once. */
export function assertOneRun(shards: readonly Shard[], findLocalChange: FindLocalChange): void {
  // Only a response shows the settings of a function or an HTTP target, so a shard with answers is the reference.
  const reference = shards.find(hasAnswers) ?? (shards[0] as Shard);
  for (const shard of shards) assertSameRun(reference, shard);
  assertSameContent(shards, findLocalChange);
  const { count } = reference;
  const shardsByIndex = Map.groupBy(shards, ({ index }) => index);
  for (const [index, copies] of shardsByIndex) {
    if (copies.length === 1) continue;
    const locations = copies.map(({ location }) => location).join(" and ");
    throw new Refusal("invalid_argument", `Shard ${index}/${count} is repeated: ${locations}.`, {
      remedy: "Give it once.",
    });
  }
  const missing: string[] = [];
  for (let index = 1; index <= count && missing.length < MAX_LISTED_SHARDS; index++)
    if (!shardsByIndex.has(index)) missing.push(`${index}/${count}`);
  if (missing.length === 0) return;
  const subject = missing.length === 1 ? `Shard ${missing[0]} is` : `Shards ${missing.join(", ")} are`;
  throw new Refusal("not_found", `${subject} missing.`, {
    remedy: `Give the files of all ${count} shards to one import.`,
  });
}

function hasAnswers({ run }: RunFile): boolean {
  return run.results.some(hasTargetAnswer);
}

function assertSameRun(reference: Shard, shard: Shard): void {
  const changes = listFingerprintChanges(
    getRunFingerprint(reference.run),
    getRunFingerprint(shard.run),
    hasAnswers(shard) ? ["cases_digest"] : ["cases_digest", "target_config"],
  );
  if (changes.length === 0 && shard.count === reference.count) return;
  throw createMismatchRefusal(reference, shard, describeFingerprintChanges(changes) || "the number of shards differs");
}

function assertSameContent(shards: readonly Shard[], findLocalChange: FindLocalChange): void {
  const recordedShards = shards.flatMap((shard) => {
    const { content } = getRunMetadata(shard.run);
    return content ? [{ shard, content }] : [];
  });
  // Every pair is compared, because only some shards may have loaded a module.
  for (const [index, left] of recordedShards.entries()) {
    for (const right of recordedShards.slice(index + 1)) {
      // Digests also differ if one machine had committed a file that was untracked on the other.
      const hasSameDigest = left.content.tracked?.digest === right.content.tracked?.digest;
      const change =
        findLoadedChange(left.content, right.content) ??
        (hasSameDigest ? undefined : (findLocalChange(left.content) ?? findLocalChange(right.content)));
      if (change) throw createMismatchRefusal(left.shard, right.shard, describeContentChange(change));
    }
  }
}

function createMismatchRefusal(reference: Shard, shard: Shard, difference: string): Refusal {
  return new Refusal(
    "incompatible",
    `Shards ${formatShardName(reference)} and ${formatShardName(shard)} are not of one run: ${difference}.`,
    { remedy: "Run every shard on the same files, with the same flags." },
  );
}
