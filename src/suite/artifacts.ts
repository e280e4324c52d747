import type { Run } from "../core/run/run.ts";
import { mergeSorted } from "../python-compat/text.ts";
import { decodeUtf8, readBytes } from "../system/read-file.ts";
import type { Target } from "../targets/target.ts";
import { quoteText, Refusal } from "../util/errors.ts";
import { computeSha256 } from "../util/hash.ts";
import { MAX_MB } from "../util/limits.ts";
import { resolveProjectFile } from "./origin.ts";
import type { Suite } from "./suite.ts";

export type RecordedFiles = Pick<Run, "artifacts" | "pinned">;

/** Reads the artifacts of a run of `target` once, so that the run uses the same content that it records. */
export function readArtifacts(suite: Suite, target: Target): RecordedFiles {
  const files = [...(suite.artifacts ?? []), ...(target.artifacts ?? [])].map((path) =>
    resolveProjectFile(suite, path),
  );
  const artifacts = Object.fromEntries(
    files.map(({ path, relativePath }) => {
      const bytes = readBytes(path, relativePath, MAX_MB.artifact) ?? Buffer.alloc(0);
      return [relativePath, { sha: computeSha256(bytes), text: decodeUtf8(bytes, relativePath) }];
    }),
  );

  const allTargetArtifacts = [...suite.targets.values()].flatMap((suiteTarget) => suiteTarget.artifacts ?? []);
  const pinnedPaths = mergeSorted((suite.pinned ?? []).map((path) => resolveProjectFile(suite, path).relativePath));
  const pinned = pinnedPaths.filter((pinnedPath) => Object.hasOwn(artifacts, pinnedPath));
  const unrecordedPath = pinnedPaths.find(
    (pinnedPath) =>
      !pinned.includes(pinnedPath) &&
      !allTargetArtifacts.some((path) => resolveProjectFile(suite, path).relativePath === pinnedPath),
  );
  if (unrecordedPath !== undefined) {
    throw new Refusal(
      "invalid_input",
      `\`pinned\` contains ${quoteText(unrecordedPath)}, which is not a recorded artifact.`,
      {
        location: suite.location,
        remedy: "Add it to `artifacts`.",
      },
    );
  }
  return { artifacts, pinned: pinned.length > 0 ? pinned : undefined };
}
