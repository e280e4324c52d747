import * as fc from "fast-check";

// The same inputs on every run; SEED=n explores others. A failure prints its seed.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20_260_101), numRuns: Number(process.env.RUNS ?? 100) });
