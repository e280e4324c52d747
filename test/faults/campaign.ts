import { rmSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { expect } from "vitest";
import { createRandom } from "../conformance/random.ts";
import { runInProcess } from "./in-process.ts";
import { mutateText } from "./mutate.ts";
import { canRegress, findFailureReason } from "./oracle.ts";
import { recordCount, SEED, selectSize } from "./scale.ts";

export const CAMPAIGN_TIMEOUT_MS = 3_600_000;
const BASELINE = ".digline/acme/baselines/support.json";
const TOTAL_MUTANT_COUNT = selectSize(2000, 100_000);

export function assertCondition(condition, message) {
  if (!condition) throw new Error(message);
}

/** Asserts that `code`, the exit code of `compare`, agrees with the oracle on the two documents. */
export function assertTrueVerdict(code, runText, baselineText) {
  if (code !== 0 && code !== 1) return;
  const [run, baseline] = [runText, baselineText].map((text) => JSON.parse(text.replace(/^\ufeff/, "")));
  if (code === 1) assertCondition(canRegress(run, baseline), "false alarm: no score dropped");
  else assertCondition(!findFailureReason(run, baseline), `false green: ${findFailureReason(run, baseline)}`);
}

/**
 * Stores a run with `args`, asserts that it is readable and that its verdict agrees with the oracle, and returns both.
 */
export async function storeAndCompare(digline, project, ...args) {
  const stored = await digline(...args);
  if (stored.stdout === "") return undefined;
  const [key, suiteFlags] = [stored.stdout.trim(), ["--suite", "support", "--tenant", "acme"]];
  const file = `.digline/acme/runs/support/${key}.json`;
  // A mutant may have changed the suite's tenant or name.
  if (!project.exists(file)) return undefined;
  const { code, stderr } = await digline("compare", "--run", key, ...suiteFlags);
  assertCondition(
    code !== 64 || /projected|only some/.test(stderr),
    `${args[0]} stored what compare refuses: ${stderr}`,
  );
  assertTrueVerdict(code, project.read(file), project.read(BASELINE));
  return { key, code, run: JSON.parse(project.read(file)) };
}

/** Runs a command and asserts that it neither crashes nor prints terminal control codes. It may refuse. */
async function runCheckedCommand(project, ...args) {
  const result = await runInProcess(project, ...args);
  const { code, stdout, stderr } = result;
  assertCondition(
    [0, 1, 2, 64].includes(code),
    `${args[0]} exited ${code}: ${stderr.split("\n").slice(1, 4).join("\n")}`,
  );
  assertCondition(code !== 64 || stderr.includes("digline: "), `${args[0]} refused without a message`);
  assertCondition(!`${stdout}${stderr}`.includes("\x1b[2J"), `${args[0]} printed a control code`);
  const leak = /.{0,60}\[object Object\].{0,30}/.exec(stdout + stderr);
  assertCondition(!leak, `${args[0]} printed ${leak}`);
  if (args.includes("--json") && code !== 64) result.json();
  return result;
}

/**
 * Writes `share` of all mutants to `file` in turn and calls `checkMutant`, which throws on a failure and returns
 * whether the product accepted the file. Failures are collected, so that one run reports every kind.
 */
export async function runCampaign({ subject, share, project, file, format = extname(file).slice(1) }, checkMutant) {
  const original = project.read(file);
  const snapshot = project.snapshot();
  const failures = new Map();
  const count = Math.ceil(TOTAL_MUTANT_COUNT * share);
  let acceptedCount = 0;
  // Index -1 is the original file: if that were refused, refusing its mutants would prove nothing.
  for (let index = -1; index < count; index++) {
    const random = createRandom(`${SEED} ${expect.getState().currentTestName} ${subject} ${index}`);
    const { mutant, edits } = index < 0 ? { mutant: original, edits: ["none"] } : mutateText(original, format, random);
    writeFileSync(project.path(file), mutant);
    let hasWritten = false;
    const digline = (...args) => {
      hasWritten ||= /^(run|gate|rejudge|promote|register|import|migrate)$/.test(args[0]);
      return runCheckedCommand(project, ...args);
    };
    try {
      const isAccepted = await checkMutant({ digline, random, text: String(mutant), isOneEdit: edits.length === 1 });
      if (index < 0) assertCondition(isAccepted, "the unchanged file was refused");
      else if (isAccepted) acceptedCount++;
    } catch ({ message }) {
      const kind = message.replace(/\d+|".*"/g, "").slice(0, 120);
      if (!failures.has(kind)) failures.set(kind, `${message}\nMutant ${index}: ${edits.join("; ")}`);
    }
    if (hasWritten) restoreSnapshot(project, snapshot);
  }
  writeFileSync(project.path(file), original);
  expect([...failures.values()]).toEqual([]);
  recordCount("mutated files", subject, count);
  recordCount("of those, read and not refused", subject, acceptedCount);
}

function restoreSnapshot(project, snapshot) {
  const current = project.snapshot();
  for (const name of Object.keys(current)) if (!(name in snapshot)) rmSync(project.path(`.digline/${name}`));
  for (const [name, text] of Object.entries(snapshot))
    if (current[name] !== text) project.write({ [`.digline/${name}`]: text });
}
