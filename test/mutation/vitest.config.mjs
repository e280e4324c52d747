import { defineConfig } from "vitest/config";
import { WarmWorker } from "./warm-worker.mjs";

// Stryker forces the `threads` pool on any configuration, so ours is set once that has been resolved.
const warmPool = {
  name: "warm-pool",
  configureVitest({ project }) {
    project.config.pool = "warm";
    project.config.poolRunner = { name: "warm", createPoolWorker: (options) => new WarmWorker(options) };
  },
};

export default defineConfig({
  plugins: [warmPool],
  test: {
    // Only fast tests that import the sources: a test that starts the CLI runs the bundle, which contains no mutant.
    include: ["test/core/*.test.ts", "test/diff/{diff,redact}.test.ts", "test/findings/{detectors,dimensions}.test.ts"],
    setupFiles: ["test/mutation/reset-mutant.mjs", "test/support/seed.ts"],
    env: { RUNS: "10" },
    isolate: false,
    reporters: [{}],
    testTimeout: 0,
  },
});
