import { getOwnProperty } from "../../util/collections.ts";
import { computeSha256 } from "../../util/hash.ts";
import { isRecord } from "../../util/json.ts";
import type { Artifact, Run } from "./run.ts";

const LINE_ENDINGS = ["\n", "\r\n", "\r"];
const BYTE_ORDER_MARK = "\ufeff";

/** By an artifact's `sha`: the digests of the same file with each of `LINE_ENDINGS`. */
export type LineEndingDigests = Readonly<Record<string, readonly string[]>>;

type RecordedFiles = Pick<Run, "artifacts" | "pinned"> & Partial<Pick<Run, "metadata">>;

/** Compares digests and never texts, because equal masked texts may hide an edit. */
export function differsOnlyInLineEndings(before: Run, after: Run, path: string): boolean {
  const [beforeDigests, afterDigests] = [listEquivalentDigests(before, path), listEquivalentDigests(after, path)];
  return beforeDigests.some((digest) => afterDigests.includes(digest));
}

/**
 * The value of `metadata.digline.line_ending_digests`, for a comparison in which a pin's text is masked or omitted.
 * Call it before masking.
 */
export function computeLineEndingDigests(files: RecordedFiles): LineEndingDigests | undefined {
  const entries = files.pinned?.flatMap((path) => {
    const [sha, ...digests] = listEquivalentDigests(files, path);
    return digests.length > 0 ? [[sha, digests]] : [];
  });
  return entries?.length ? Object.fromEntries(entries) : undefined;
}

/** The `sha` of the artifact at `path`, then every known digest of it with other line endings. */
function listEquivalentDigests({ artifacts, metadata }: RecordedFiles, path: string): string[] {
  const artifact = getOwnProperty(artifacts, path);
  if (artifact?.sha === undefined) return [];
  const content = restoreContent(artifact);
  if (content !== undefined)
    return [artifact.sha, ...LINE_ENDINGS.map((ending) => computeSha256(content.replace(/\r\n?|\n/g, ending)))];
  const digestsBySha = isRecord(metadata?.digline) ? metadata.digline.line_ending_digests : undefined;
  const digests = isRecord(digestsBySha) ? getOwnProperty(digestsBySha, artifact.sha) : undefined;
  return [artifact.sha, ...(Array.isArray(digests) ? digests.filter((digest) => typeof digest === "string") : [])];
}

/** The file's exact content, unless `text` is masked or omitted. Decoding removed any byte-order mark. */
function restoreContent({ sha, text }: Artifact): string | undefined {
  if (text === undefined) return undefined;
  return [text, BYTE_ORDER_MARK + text].find((content) => computeSha256(content) === sha);
}
