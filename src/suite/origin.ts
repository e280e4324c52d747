import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isForbiddenPath } from "../core/compare/promotion.ts";
import { toRelativePath } from "../system/paths.ts";
import { tryIgnoreMissing } from "../system/read-file.ts";
import { quoteText, Refusal } from "../util/errors.ts";

/** A suite's source. Its paths are relative to `directory`, and must stay inside `root`. */
export interface SuiteOrigin {
  /** A real path (symlinks resolved), as is `directory`. */
  readonly root: string;
  readonly directory: string;
  /** The suite's `location` in a refusal. */
  readonly location: string;
}

export interface ProjectFile {
  readonly path: string;
  /** Relative to the root, with forward slashes. */
  readonly relativePath: string;
}

/** Resolves a path declared in a suite. The file must exist, inside `root` and outside `.git` and `.digline`. */
export function resolveProjectFile(origin: SuiteOrigin, declaredPath: string): ProjectFile {
  const absolutePath = resolve(origin.directory, declaredPath);
  const path = tryIgnoreMissing(() => realpathSync.native(absolutePath));
  if (path === undefined)
    throw new Refusal(
      "not_found",
      `the path ${quoteText(declaredPath)} resolves to ${toRelativePath(origin, absolutePath)}, which does not exist.`,
      { location: origin.location },
    );
  const location = toRelativePath(origin, path);
  if (!isForbiddenPath(location)) return { path, relativePath: location };
  throw new Refusal(
    "invalid_input",
    `the path ${quoteText(declaredPath)} is outside the root, or in .git or .digline.`,
    {
      location: origin.location,
      remedy: "Move the file, or pass a --root that contains it.",
    },
  );
}
