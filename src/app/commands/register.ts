import { buildRegisterEntry, type Decision, type Register, type RegisterEntry } from "../../core/history/register.ts";
import { appendToRegister, getRegisterLocation, readRegister } from "../../store/register.ts";
import { getTimestamp } from "../../system/clock.ts";
import { maskSecrets } from "../../system/secrets.ts";
import { VERSION } from "../../util/version.ts";
import type { Project } from "../project/project.ts";
import { requireBaseline } from "../project/resolve-baseline.ts";
import { findExactRun } from "../project/resolve-run.ts";
import { annotateStaleness, compareWith } from "./compare.ts";

export interface RegisterRequest extends Decision {
  /** A whole key, or `latest`. */
  readonly run: string;
}

interface Registration {
  readonly entry: RegisterEntry;
  /** The path to commit, relative to the root. */
  readonly file: string;
  readonly notes: readonly string[];
}

/** Appends a decision on a run's comparison with the current baseline to the register. Does not promote. */
export async function recordDecision(project: Project, request: RegisterRequest): Promise<Registration> {
  const { run, notes, latest } = findExactRun(project, request.run);
  const comparison = annotateStaleness(
    project,
    compareWith(project, run, requireBaseline(project)),
    latest ? "newest" : "key",
  );
  const note = maskSecrets(request.note?.trim() ?? "") || undefined;
  const entry = buildRegisterEntry(comparison, { disposition: request.disposition, note }, getTimestamp(), VERSION);
  const repaired = await appendToRegister(project.store, entry);
  const file = getRegisterLocation(project.store);
  return { entry, file, notes: [...notes, ...(repaired ? [`Cleared an unfinished last line from ${file}.`] : [])] };
}

export function listDecisions({ store }: Project): Register {
  return readRegister(store);
}
