import * as z from "zod/mini";
import { compareStored } from "../app/commands/compare.ts";
import { diffStored } from "../app/commands/diff.ts";
import { explainStored } from "../app/commands/explain.ts";
import { detectFindings } from "../app/commands/findings.ts";
import { listRuns } from "../app/commands/list.ts";
import { readLog } from "../app/commands/log.ts";
import { runProject } from "../app/commands/run.ts";
import { findSuiteFiles } from "../app/project/find-suites.ts";
import { type Project, requireSuite, resolveProjectRoot } from "../app/project/project.ts";
import { requireBaseline } from "../app/project/resolve-baseline.ts";
import { findRun } from "../app/project/resolve-run.ts";
import { assertOwnRun, readOwnBaseline } from "../app/project/suite-identity.ts";
import { keyOf } from "../core/run/key.ts";
import { redact } from "../core/run/redact.ts";
import type { Run } from "../core/run/run.ts";
import { countTargetCalls } from "../core/run/run-plan.ts";
import { toCompareFullJson } from "../format/output/compare-json.ts";
import { toDiffFullJson } from "../format/output/diff-json.ts";
import { toExplainJson } from "../format/output/explain-json.ts";
import { OUTPUT_VERSION } from "../format/output/json-output.ts";
import { toLogJson } from "../format/output/log-json.ts";
import { toListJson, toRunJson } from "../format/output/run-json.ts";
import { toFindingsJson } from "../report/findings/json.ts";
import { formatDiffHeadline, summarizeDiff } from "../report/summary/diff.ts";
import { formatHeadline } from "../report/summary/headline.ts";
import { listItems } from "../report/summary/items.ts";
import { describePlan } from "../report/terminal/run.ts";
import { listStoredSuites } from "../store/layout.ts";
import { toRelativePath } from "../system/paths.ts";
import { Refusal } from "../util/errors.ts";
import { buildIntegerSchema, getNonEmptySchema, getPositiveSchema } from "../util/validation.ts";
import { assertInsideRoot, isInsideRoot, openConfinedProject } from "./confine.ts";
import type { Pageable } from "./pagination.ts";
import { buildOptionalSchema, definePagedTool, defineSuiteTool, defineTool, SUITE_SCHEMA, type Tool } from "./tool.ts";

const RUN_SCHEMA = buildOptionalSchema(
  getNonEmptySchema(),
  "A key, a part that only one key has, `baseline` or `latest` (the default).",
);

const runTool = defineTool(
  "Measures the suite and stores the run, which may cost money. Call it first without acknowledge_calls: the refusal " +
    "gives the number of calls to the target. A judge's calls come on top. It gives no verdict: compare does.",
  {
    suite: SUITE_SCHEMA,
    acknowledge_calls: buildOptionalSchema(
      buildIntegerSchema(0),
      "The exact number of calls to the target that you accept.",
    ),
    target: buildOptionalSchema(getNonEmptySchema(), "Which of the suite's named targets."),
    max_cost: buildOptionalSchema(getPositiveSchema(), "Stop once the run has spent more than this many USD."),
  },
  async (input, { options, signal, onProgress }) => {
    const project = await openConfinedProject(input.suite, options);
    const { cases, samples } = requireSuite(project, "run");
    const callCount = countTargetCalls(cases, samples);
    if (input.acknowledge_calls !== callCount) {
      throw new Refusal(
        "invalid_argument",
        `acknowledge_calls must be ${callCount}, the number of calls that this run makes to the target; received ${input.acknowledge_calls ?? "none"}.`,
        { remedy: `Nothing was called. To proceed, pass acknowledge_calls: ${callCount}` },
      );
    }
    let progress = 0;
    const observer = { onCase: () => onProgress({ progress: ++progress, total: cases.length }) };
    const request = { target: input.target, maxCost: input.max_cost, signal, observer, launcher: "mcp" as const };
    const report = await runProject(project, request);
    return toRunJson(report, describePlan(report.plan));
  },
);

/** No tool promotes, registers or deletes, and none returns a verdict's reason or a recorded answer. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(
  Object.entries({
    list_suites: definePagedTool(
      "The suite files under the root, and the suites in its store.",
      {},
      async (_, { options }) => {
        const root = resolveProjectRoot();
        assertInsideRoot(root, ".digline");
        const files = (await findSuiteFiles(root)).filter((file) => isInsideRoot(root, file));
        const stored = listStoredSuites(root).filter(({ tenant }) => tenant === (options.tenant ?? tenant));
        const document = {
          output_version: OUTPUT_VERSION,
          files: files.map((file) => toRelativePath({ root }, file)),
          stored,
        };
        return { document, list: "files" };
      },
    ),
    list_runs: defineSuiteTool("The stored runs, newest first, and the baseline's key.", {}, (project) => ({
      document: toListJson(listRuns(project)),
      list: "runs",
    })),
    get_run: defineSuiteTool(
      "One run's scores by case, without reasons or answers.",
      { run: RUN_SCHEMA },
      (project, input) => toRedactedPageable(project, findRun(project, input.run).run),
    ),
    get_baseline: defineSuiteTool("The approved baseline's scores by case, without reasons.", {}, (project) =>
      toRedactedPageable(project, requireBaseline(project)),
    ),
    compare: defineSuiteTool(
      "The verdict on a run against the baseline, with every row. A stale run passes only if `run` names it by its key.",
      { run: RUN_SCHEMA },
      async (project, input) => {
        const comparison = await compareStored(project, { run: input.run, baseline: readOwnBaseline(project) });
        assertOwnRun(project, comparison.run);
        const notableRows = listItems(comparison).flatMap(({ rows }) => rows);
        const document = toCompareFullJson(comparison, formatHeadline(comparison, "en"));
        return { document, list: "deltas", rank: createRanker(notableRows, comparison.rows) };
      },
    ),
    diff: defineSuiteTool(
      "Two runs side by side, approving neither. Each is named as `compare` names a run, or by its target.",
      { run1: getNonEmptySchema(), run2: getNonEmptySchema() },
      (project, { run1, run2 }) => {
        const diff = diffStored(project, { left: run1, right: run2 });
        const document = toDiffFullJson(diff, formatDiffHeadline(diff, "en"));
        return { document, list: "checks", rank: createRanker(summarizeDiff(diff, "en").rows, diff.rows) };
      },
    ),
    explain: defineSuiteTool(
      "The facts of a run: what changed in the system, and each check that moved. It needs no baseline.",
      { run: RUN_SCHEMA },
      async (project, input) => ({ document: toExplainJson(await explainStored(project, input.run)), list: "facts" }),
    ),
    findings: defineSuiteTool(
      "Across the stored runs, which checks are flaky and which differ by how they were run.",
      {
        case: buildOptionalSchema(getNonEmptySchema(), "Only this case, with every tally."),
        check: buildOptionalSchema(getNonEmptySchema(), "Only this check, by name or id, with every tally."),
        dirty_legacy: buildOptionalSchema(
          z.boolean(),
          "Also compare runs with uncommitted edits and no evidence file.",
        ),
        all: buildOptionalSchema(z.boolean(), "Every finding, and not 20 of each kind."),
      },
      (project, input) => {
        const findings = detectFindings(project, { ...input, dirtyLegacy: input.dirty_legacy });
        return { document: toFindingsJson(findings, project.command), list: "findings" };
      },
    ),
    log: defineSuiteTool(
      "Which models answered over time, and what people decided.",
      {
        since: buildOptionalSchema(getNonEmptySchema(), "A date (2026-09-14, in UTC) or a time with its zone."),
        until: buildOptionalSchema(getNonEmptySchema(), "The same, inclusive."),
      },
      (project, { since, until }) => ({ document: toLogJson(readLog(project, { since, until })), list: "register" }),
    ),
    run: { ...runTool, paid: true },
  }),
);

function toRedactedPageable({ suite }: Project, stored: Run): Pageable {
  const document = { ...redact(stored, suite?.disclosure), output_version: OUTPUT_VERSION, key: keyOf(stored) };
  return { document, list: "results" };
}

/** Ranks `priorityRows`, in their order, before the other entries of `rows`. */
function createRanker<Row>(priorityRows: readonly Row[], rows: readonly Row[]): Pageable["rank"] {
  const ranks = new Map(priorityRows.map((row, rank) => [row, rank]));
  return (index) => ranks.get(rows[index] as Row) ?? priorityRows.length;
}
