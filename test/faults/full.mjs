// Runs every fault test at its full count, and prints the counts that were reached.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MIN_COUNTS = { "kill -9": 1000, "mutated files": 100_000 };

const directory = mkdtempSync(join(tmpdir(), "digline-faults-"));
const file = join(directory, "tally.jsonl");
writeFileSync(file, "");
const env = { SEED: "1", ...process.env, FAULTS: "full", TALLY: file };
const vitest = [
  "node_modules/vitest/vitest.mjs",
  "run",
  "--project",
  "main",
  "--testTimeout=600000",
  "--maxWorkers=2",
  "test/faults",
];
const { status } = spawnSync(process.execPath, vitest, { env, stdio: "inherit" });

const faults = new Map(Object.keys(MIN_COUNTS).map((fault) => [fault, new Map()]));
for (const line of readFileSync(file, "utf8").split("\n").filter(Boolean)) {
  const { fault, subject, count } = JSON.parse(line);
  const subjects = faults.get(fault) ?? new Map();
  faults.set(fault, subjects.set(subject, (subjects.get(subject) ?? 0) + count));
}
rmSync(directory, { recursive: true });

process.exitCode = status === 0 ? 0 : 1;
console.log(`Seed ${env.SEED}`);
for (const [fault, subjects] of faults) {
  const total = [...subjects.values()].reduce((sum, count) => sum + count, 0);
  const isBelowMinimum = total < (MIN_COUNTS[fault] ?? 0);
  if (isBelowMinimum) process.exitCode = 1;
  console.log(`${String(total).padStart(7)}  ${fault}${isBelowMinimum ? `, short of ${MIN_COUNTS[fault]}` : ""}`);
  console.log(`         ${[...subjects].map(([subject, count]) => `${subject} ${count}`).join(", ")}`);
}
