import { defineConfig } from "vitest/config";

const shared = { testTimeout: 120_000, hookTimeout: 600_000, setupFiles: ["test/support/seed.ts"] };
// These two need more than Node: Chromium, and a package registry.
const APART = ["browser", "package"];

export default defineConfig({
  test: {
    // Most tests wait for a child process, so the default of one core fewer leaves a small machine half idle.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          ...shared,
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: APART.map((name) => `test/${name}/**`),
        },
      },
      ...APART.map((name) => ({ test: { ...shared, name, include: [`test/${name}/**/*.test.ts`] } })),
    ],
  },
});
