// Installs a release of the Python tool into its own virtual environment.
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";

export const REFERENCE_VERSION = "0.34.0";

const PYTHON_VERSION_CHECK = "import sys; assert sys.version_info >= (3, 15)";

const isSuccessful = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;
const runCommand = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });

/** Returns a Python 3.15 or newer from PATH, or installs one under `cacheDirectory` with micromamba. */
function findPython(cacheDirectory) {
  const prefix = join(cacheDirectory, "python");
  const condaPython = join(prefix, "bin/python");
  const python = ["python3", "python3.15", condaPython].find((candidate) =>
    isSuccessful(candidate, "-c", `import ensurepip; ${PYTHON_VERSION_CHECK}`),
  );
  if (python) return python;
  if (!isSuccessful("micromamba", "--version")) {
    throw new Error("PATH has no Python 3.15 or newer with `ensurepip`. Install one, or install micromamba.");
  }
  runCommand("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "python=3.15");
  return condaPython;
}

/** Returns the `bin` directory of the environment in `directory`. Recreates it if incomplete or outdated. */
export function installRelease(directory, version = REFERENCE_VERSION) {
  const binDirectory = join(directory, "bin");
  const python = join(binDirectory, "python");
  const releaseCheck = `import importlib.metadata as m, digline.cli; assert m.version("digline") == "${version}"`;
  if (isSuccessful(python, "-c", `${PYTHON_VERSION_CHECK}; ${releaseCheck}`)) return binDirectory;
  console.error(`Installing Python digline ${version} in ${directory}`);
  runCommand(findPython(dirname(directory)), "-m", "venv", "--clear", directory);
  runCommand(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", `digline==${version}`);
  return binDirectory;
}
