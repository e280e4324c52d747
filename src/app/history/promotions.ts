import { keyOf } from "../../core/run/key.ts";
import type { Run } from "../../core/run/run.ts";
import { getBaselineLocation } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { readRegister } from "../../store/register.ts";
import { runGit } from "../../system/git.ts";
import { tryCatchRefusal } from "../../util/errors.ts";

const MAX_COMMITS = 100;

/** Lists the keys known to have been the baseline: `current`, those in git history, and those in the register. */
export async function listPromotedKeys(store: Store, current: Run | undefined): Promise<string[]> {
  const registered =
    tryCatchRefusal(() => readRegister(store)).result?.entries.map(({ baseline }) => baseline.key) ?? [];
  return [...new Set([...(await listCommittedKeys(store)), ...registered, ...(current ? [keyOf(current)] : [])])];
}

/** `git grep` extracts the two top-level fields that form a key, so no old baseline is parsed. */
async function listCommittedKeys(store: Store): Promise<string[]> {
  const pathspec = ["--", getBaselineLocation(store)];
  const commits = (await runGit(store.root, ["rev-list", `--max-count=${MAX_COMMITS}`, "HEAD", ...pathspec]))
    ?.toString()
    .match(/\w+/g);
  if (!commits) return [];
  const grepOutput = await runGit(store.root, [
    "grep",
    "--no-color",
    "-E",
    '^  "(created_at|config_hash)": ',
    ...commits,
    ...pathspec,
  ]);
  const extractField = (commit: string, name: string): string | undefined =>
    new RegExp(`^${commit}:.*"${name}": "([^"]+)"`, "m").exec(String(grepOutput))?.[1];
  return commits.flatMap((commit) => {
    const [created_at, config_hash] = [extractField(commit, "created_at"), extractField(commit, "config_hash")];
    return created_at && config_hash ? keyOf({ created_at, config_hash }) : [];
  });
}
