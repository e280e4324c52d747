import { join } from "node:path";
import { type Comparison, compare } from "../../core/compare/compare.ts";
import { exitCode, type GateCode } from "../../core/compare/exit-code.ts";
import { type CheckMean, computeCheckMeans } from "../../core/history/check-means.ts";
import { tallyRows } from "../../core/history/row-tally.ts";
import { type ListedRun, toListedRun } from "../../core/history/run-list.ts";
import { keyOf } from "../../core/run/key.ts";
import type { Run } from "../../core/run/run.ts";
import { LOCALES } from "../../report/messages/locale.ts";
import { formatVerdictDetails } from "../../report/summary/headline.ts";
import { readBaseline } from "../../store/baseline.ts";
import { listUnfinishedKeys } from "../../store/journal-files.ts";
import { describeUnrecognizedFile, listRunFiles, type RunFiles, readRun } from "../../store/runs.ts";
import { FileCache } from "../../system/file-cache.ts";
import { type RefusalResult, tryCatchRefusal } from "../../util/errors.ts";
import { assessPromotability, type Promotability } from "../commands/promote.ts";
import type { Project } from "../project/project.ts";
import { resolveRunReference } from "../project/resolve-run.ts";

interface VerdictDigest {
  readonly code: GateCode;
  readonly counts: { readonly regressed: number; readonly improved: number };
  /** By locale: why the run is unjudged, and how many rows fell or still fail. */
  readonly details: Readonly<Record<string, string>>;
}

/** The fields of a run that the run list and the trends display. */
export interface RunDigest extends ListedRun {
  readonly model: string | undefined;
  readonly means: readonly CheckMean[];
  /** The outcome against the current baseline, if there is a comparable one. */
  readonly verdict: VerdictDigest | undefined;
  readonly promotability: Promotability;
}

export interface RunFilter {
  /** A substring of the key, environment, target, model or commit. */
  readonly text?: string;
  readonly verdict?: GateCode;
  /** Only runs older than this key. */
  readonly before?: string;
}

interface RunListPage {
  /** Newest first. */
  readonly runs: readonly RunDigest[];
  readonly total: number;
  /** The `before` of the next page, if older runs remain. */
  readonly older: string | undefined;
  /** The error message for each unreadable file encountered. */
  readonly unreadable: readonly string[];
  readonly unfinished: readonly string[];
  readonly baseline: RefusalResult<Run | undefined>;
  /** False if the baseline is unreadable, because a promotion must name the key that it replaces. */
  readonly acceptsPromotion: boolean;
}

/** Caches one suite's runs for a server. `listRuns` reads only the files that it scans, and only if they changed. */
export class RunBrowser {
  private readonly listings = new FileCache<RunFiles>();
  private readonly baselines = new FileCache<RefusalResult<Run | undefined>>();
  private readonly digests = new FileCache<RefusalResult<RunDigest>>();
  private readonly project: Project;
  private readonly promotionTarget: string | undefined;

  /** With `promotionTarget`, only runs of that named target are promotable. */
  constructor(project: Project, promotionTarget?: string) {
    this.project = project;
    this.promotionTarget = promotionTarget;
  }

  /** Oldest first. */
  listKeys(): readonly string[] {
    return this.listFiles().keys;
  }

  getBaseline(): RefusalResult<Run | undefined> {
    const { store } = this.project;
    return this.baselines.get(store.baselineFile, () => {
      this.digests.clear();
      return tryCatchRefusal(() => readBaseline(store));
    });
  }

  /** The whole key that `reference` resolves to, or undefined if it matches no single run. */
  resolveKey(reference: string): string | undefined {
    return tryCatchRefusal(() => resolveRunReference(this.project, reference)).result?.key;
  }

  /** The run to show when none is named: the latest run, or else the baseline. */
  resolveDefaultKey(): string | undefined {
    return this.resolveKey("latest") ?? this.resolveKey("baseline");
  }

  assessPromotability(run: Run, baselineKey: string | undefined): Promotability {
    return assessPromotability(this.project, run, { baselineKey, target: this.promotionTarget });
  }

  listRuns(filter: RunFilter, size: number): RunListPage {
    const { store } = this.project;
    const { keys, unrecognizedFiles } = this.listFiles();
    const baseline = this.getBaseline();
    const runs: RunDigest[] = [];
    const unreadable = unrecognizedFiles.map(describeUnrecognizedFile);
    let index = keys.findLastIndex((key) => filter.before === undefined || key < filter.before);
    for (; index >= 0 && runs.length < size; index--) {
      const key = keys[index] as string;
      const { result, refusalMessage } = this.digests.get(join(store.runsDirectory, `${key}.json`), () =>
        tryCatchRefusal(() => this.buildDigest(readRun(store, key), baseline.result)),
      );
      if (result === undefined) unreadable.push(refusalMessage);
      else if (matchesFilter(result, filter)) runs.push(result);
    }
    const older = index >= 0 ? keys[index + 1] : undefined;
    return {
      runs,
      total: keys.length,
      older,
      unreadable,
      unfinished: listUnfinishedKeys(store),
      baseline,
      acceptsPromotion: baseline.refusalMessage === undefined,
    };
  }

  private listFiles(): RunFiles {
    const { store } = this.project;
    return this.listings.get(store.runsDirectory, () => listRunFiles(store));
  }

  private buildDigest(run: Run, baseline: Run | undefined): RunDigest {
    const { suite } = this.project;
    const comparison = baseline && tryCatchRefusal(() => compare(run, baseline, { declared: suite?.cases })).result;
    return {
      ...toListedRun(run),
      model: run.target_config.values?.model?.toString(),
      means: [...computeCheckMeans(run).values()],
      verdict: comparison && buildVerdictDigest(comparison),
      promotability: this.assessPromotability(run, baseline && keyOf(baseline)),
    };
  }
}

function buildVerdictDigest(comparison: Comparison): VerdictDigest {
  const tally = tallyRows(comparison);
  return {
    code: exitCode(comparison),
    counts: { regressed: comparison.counts.regressed, improved: tally.improved },
    details: Object.fromEntries(LOCALES.map((locale) => [locale, formatVerdictDetails(comparison, tally, locale)])),
  };
}

function matchesFilter(run: RunDigest, { text = "", verdict }: RunFilter): boolean {
  const searchText = text.trim().toLowerCase();
  const fields = [run.key, run.environment, run.target, run.model, run.commit];
  return (
    (verdict === undefined || run.verdict?.code === verdict) &&
    fields.some((field) => field?.toLowerCase().includes(searchText))
  );
}
