import type { Case } from "../core/run/case.ts";
import { isErrored, type Usage, type UsageTotals } from "../core/run/run.ts";
import {
  hasSampleError,
  type MeasuredCase,
  markErrorsForRetry,
  mergeConfigs,
  mergeSample,
  type Sample,
} from "../core/run/sample.ts";
import { addTotals, NO_CALLS } from "../core/run/usage.ts";
import type { MeasurementLine, SampleLine } from "../format/stored/journal-lines.ts";
import type { Suite } from "../suite/suite.ts";
import { mapValues } from "../util/collections.ts";
import { aggregateCase } from "./case-result.ts";

/** The measurements of a run so far: the result of applying its journal lines in order. */
export class RunState {
  /** The completed cases, by id. */
  readonly cases = new Map<string, MeasuredCase>();
  /** By case id, then by index. A completed case keeps its samples only if it has an error to retry. */
  readonly samples = new Map<string, Sample[]>();
  /** The samples that confirm a break, by case id, then by index among those. */
  readonly extraSamples = new Map<string, Sample[]>();
  #hasDroppedExtraErrors = false;
  readonly #targetUsage = new UsageAccumulator();
  readonly #judgeUsage = new UsageAccumulator();

  constructor(lines: Iterable<MeasurementLine> = []) {
    for (const line of lines) this.apply(line);
  }

  apply(line: MeasurementLine): void {
    if (line.usage) this.#targetUsage.add(line.usage);
    if (line.judge_usage) this.#judgeUsage.add(line.judge_usage);
    if (line.kind === "case") this.#restoreCase(line);
    if (line.kind !== "sample") return;
    // A sample line after a case line is a retry of that case.
    if (!line.extra) this.cases.delete(line.case_id);
    const samples = (line.extra ? this.extraSamples : this.samples).getOrInsert(line.case_id, []);
    samples[line.index] = mergeSample(samples[line.index], line);
  }

  /** Errored extra scores are left out, so that new samples take their place. */
  #restoreCase({ extra_scores: extraScores = {}, ...measured }: MeasuredCase): void {
    const { case_id } = measured.case;
    this.cases.set(case_id, measured);
    for (const [checkId, scores] of Object.entries(extraScores)) {
      this.#hasDroppedExtraErrors ||= scores.includes(null);
      for (const [index, score] of scores.filter((value) => value !== null).entries())
        this.apply({
          kind: "sample",
          case_id,
          index,
          extra: true,
          scores: { [checkId]: { score, reason: "carried over" } },
        });
    }
  }

  /** Each check's extra scores of case `caseId`, up to the first sample that lacks one. */
  getExtraScores(caseId: string): MeasuredCase["extra_scores"] {
    const samples = this.extraSamples.get(caseId) ?? [];
    const scores = mapValues(samples[0]?.scores ?? {}, (_, checkId) => {
      const end = samples.findIndex((sample) => sample?.scores?.[checkId] === undefined);
      return samples.slice(0, end < 0 ? undefined : end).map((sample) => sample.scores?.[checkId]?.score ?? null);
    });
    return Object.keys(scores).length > 0 ? scores : undefined;
  }

  /** The completed case `caseId`, with what its extra samples scored and observed. */
  getMeasuredCase(caseId: string): MeasuredCase {
    const measured = this.cases.get(caseId) as MeasuredCase;
    const extraSamples = this.extraSamples.get(caseId);
    if (extraSamples === undefined) return measured;
    const targetConfigs = mergeConfigs([measured.target_seen, ...extraSamples.map((sample) => sample.target_seen)]);
    return { ...measured, extra_scores: this.getExtraScores(caseId), target_seen: targetConfigs };
  }

  /** Call it once `planSamples` has no task left for `testCase`. */
  completeCase(suite: Suite, testCase: Case): MeasuredCase {
    const samples = testCase.suspended ? [] : (this.samples.get(testCase.id) ?? []).slice(0, suite.samples);
    const measured = aggregateCase(suite, testCase, samples);
    this.cases.set(testCase.id, measured);
    if (!isErrored(measured.case) && !samples.some(hasSampleError)) this.samples.delete(testCase.id);
    return measured;
  }

  /** Removes every failed call and errored score, so that they are planned again. Returns whether there was any. */
  clearErrors(): boolean {
    let hasCleared = this.#hasDroppedExtraErrors;
    for (const [id, samples] of this.samples) {
      hasCleared ||= samples.some(hasSampleError);
      this.samples.set(id, samples.map(markErrorsForRetry));
    }
    for (const [id, measured] of this.cases) {
      // Its samples are not available, as in an imported run. It has no score that measuring it again would replace.
      if (measured.case.error_kind) hasCleared = this.cases.delete(id);
    }
    return hasCleared;
  }

  getUsage(): Usage {
    return { target: this.#targetUsage.getTotals(), judge: this.#judgeUsage.getTotals() };
  }

  /** Journal lines that restore this state. */
  *toLines(): Generator<MeasurementLine> {
    const { target, judge } = this.getUsage();
    yield { kind: "usage", usage: target, judge_usage: judge };
    for (const { case: result, target_seen, judge_seen } of this.cases.values())
      yield { kind: "case", case: result, target_seen, judge_seen };
    for (const id of this.samples.keys()) yield* this.toSampleLines(id);
    for (const [id, samples] of this.extraSamples)
      yield* samples.flatMap(
        (sample, index): SampleLine => ({ kind: "sample", case_id: id, index, extra: true, ...sample }),
      );
  }

  toSampleLines(caseId: string): SampleLine[] {
    const samples = this.samples.get(caseId) ?? [];
    return samples.flatMap((sample, index) => ({ kind: "sample", case_id: caseId, index, ...sample }));
  }
}

/** Sums costs in ascending order, so that the total does not depend on which call finished first. */
class UsageAccumulator {
  #totals = NO_CALLS;
  readonly #costs: number[] = [];

  add(totals: UsageTotals): void {
    this.#totals = addTotals(this.#totals, totals);
    if (totals.spent_usd > 0) this.#costs.push(totals.spent_usd);
  }

  getTotals(): UsageTotals {
    const spent = Float64Array.from(this.#costs)
      .sort()
      .reduce((sum, cost) => sum + cost, 0);
    return { ...this.#totals, spent_usd: Math.min(spent, Number.MAX_SAFE_INTEGER) };
  }
}
