/** True if a file named `name` is discovered without `--suite`. */
export function isSuiteFileName(name: string): boolean {
  return /^(?:[^.].*\.)?suite\.(?:ts|mts|js|mjs|toml)$/s.test(name);
}
