// Replaces src/system/git.ts in the mutation campaigns: it behaves as if there were no repository, and starts no process.

export function runGit() {}
export function runGitSync() {}
export function getHeadCommit() {}
export const isIgnoredFile = () => false;
export const describeCommit = () => null;
