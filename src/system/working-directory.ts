/** Runs `work` with `directory` as the process's working directory. Calls must not overlap. */
export async function runInDirectory<Result>(
  directory: string | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const originalDirectory = process.cwd();
  if (directory === undefined || directory === originalDirectory) return work();
  process.chdir(directory);
  try {
    return await work();
  } finally {
    process.chdir(originalDirectory);
  }
}
