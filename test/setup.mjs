// Lets any script start from a fresh clone: installs what is missing, then builds.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const isInstalled = existsSync(new URL("../node_modules/.package-lock.json", import.meta.url));
// `npm ci` builds too, through the `prepare` script.
execSync(isInstalled ? "npm run -s build" : "npm ci --include=dev", { stdio: ["ignore", 2, 2] });
