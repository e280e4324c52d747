import { inject, vi } from "vitest";

// The thread is reused across mutants, so reload all modules once per run: a static mutant takes effect only at load
// time, and module state must not leak from the previous mutant.
if (globalThis.lastMutationRunId !== inject("runId")) {
  globalThis.lastMutationRunId = inject("runId");
  vi.resetModules();
}

// Only a static mutant may be active while modules load.
if (inject("mutantActivation") !== "static") globalThis.__stryker__.activeMutant = undefined;
globalThis.__stryker__.hitCount = 0;
