import { buildHistory, type Log, type UnreadFile } from "../../core/history/log.ts";
import { collectLoggedRuns } from "../../core/history/logged-run.ts";
import { isInWindow, parseTimeWindow } from "../../core/history/time-window.ts";
import { keyOf } from "../../core/run/key.ts";
import type { Run } from "../../core/run/run.ts";
import { NEWEST_SCHEMA, OLDEST_SCHEMA } from "../../format/stored/migrations.ts";
import { readBaseline } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { readRawRun } from "../../store/raw-document.ts";
import { readRegister } from "../../store/register.ts";
import { describeUnrecognizedFile, listRunFiles, readRun } from "../../store/runs.ts";
import { tryCatchRefusal } from "../../util/errors.ts";
import type { DeclaredProject } from "../project/project.ts";

export interface LogRequest {
  /** A date, or a time with its zone. Both bounds are inclusive. */
  readonly since?: string;
  readonly until?: string;
}

/** An unreadable run or register is reported in the result and does not abort the log. */
export function readLog({ store }: DeclaredProject, { since, until }: LogRequest = {}): Log {
  const window = parseTimeWindow(since, until);
  const baseline = readBaseline(store);
  const { keys, unrecognizedFiles } = listRunFiles(store);
  const unreadFiles = unrecognizedFiles.map((name) => classifyUnreadFile(store, name, describeUnrecognizedFile(name)));
  function* readRunsNewestFirst(): Iterable<Run> {
    for (const key of keys.toReversed()) {
      const { result: run, refusalMessage } = tryCatchRefusal(() => readRun(store, key, keys.length));
      if (run === undefined) unreadFiles.push(classifyUnreadFile(store, `${key}.json`, refusalMessage));
      else if (isInWindow(window, run.created_at)) yield run;
    }
  }
  const runs = collectLoggedRuns(readRunsNewestFirst());
  const { result: register = { entries: [], torn: false }, refusalMessage: registerFault } = tryCatchRefusal(() =>
    readRegister(store),
  );
  const history = buildHistory(runs, baseline, register, window);
  return { ...history, tenant: store.tenant, suite: store.suite, unreadFiles, registerError: registerFault };
}

function classifyUnreadFile(store: Store, name: string, refusalMessage: string): UnreadFile {
  const document = readRawRun(store, name);
  if (document === undefined) return { refusalMessage, fault: "not_json" };
  const { schema_version: schema = 0, created_at, config_hash } = document;
  const hasKey = typeof created_at === "string" && typeof config_hash === "string";
  if (hasKey && `${keyOf({ created_at, config_hash })}.json` !== name) return { refusalMessage, fault: "misfiled" };
  if (typeof schema !== "number" || !Number.isInteger(schema)) return { refusalMessage, fault: "not_json" };
  return { refusalMessage, fault: schema < OLDEST_SCHEMA || schema > NEWEST_SCHEMA ? schema : "invalid" };
}
