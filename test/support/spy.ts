import { join } from "node:path";
import { REPO } from "./project.ts";

/** Returns the environment variables that preload spy-fs.cjs into the CLI. That file documents `plan`. */
export const buildSpyEnv = (plan) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(join(REPO, "test/support/spy-fs.cjs"))}`,
  SPY: JSON.stringify(plan),
});
