import type { Answer, AnyVars, Case } from "../core/run/case.ts";
import type { CheckScore, OutputKind } from "../core/run/run.ts";
import type { SampleScore } from "../core/run/sampling.ts";
import type { TypedJson } from "../python-compat/json.ts";
import type { Judge, JudgeRequest } from "./judge/judge.ts";

/** Options common to all checks. */
export interface CheckOptions {
  /** Shown in reports, and part of the check's id. */
  readonly name?: string;
  /** The lowest score that passes, from 0 to 1. */
  readonly threshold?: number;
  /** How far a score may move from the baseline's and still count as unchanged. */
  readonly tolerance?: number;
  /** The width of the noise floor, in standard errors. It needs several samples of a graded score. */
  readonly floorStandardErrors?: number;
  /** The probability that an unchanged system fails, from 0.001 to 0.5. Checks that declare it are tested jointly. */
  readonly falseAlarmRate?: number;
  /** `"k/n"`: the case passes when `k` of its `n` judgings reach the threshold, whatever their mean. */
  readonly atLeast?: string;
  /** The output kinds that the check accepts; any other is an error. */
  readonly accepts?: readonly OutputKind[];
}

/** Provided by the runner. A check performs I/O only through these methods. */
export interface CheckContext {
  /** On a retry, this check's incomplete score of the same sample. */
  readonly previous?: CheckScore;
  /** Returns the judge's unvalidated reply. Throws when the judge fails or times out. */
  callJudge(judge: Judge, request: JudgeRequest): Promise<unknown>;
  /** Runs the user's own code under the suite's timeout. */
  runUserCode<Result>(work: (signal: AbortSignal) => Result | Promise<Result>): Promise<Result>;
}

export interface Check<Vars = AnyVars> {
  readonly kind: "check";
  /** The Python tool's class name for this check, hashed into the id. */
  readonly className: string;
  readonly name: string;
  readonly accepts: readonly OutputKind[];
  /** The other fields hashed into the id, under the Python tool's field names. */
  readonly parameters: { readonly [field: string]: TypedJson | undefined };
  readonly threshold: number;
  readonly tolerance: number;
  /** The limits written as integers in TOML, which hash differently from floats. */
  readonly integerLimits?: readonly ("threshold" | "tolerance")[];
  readonly floorStandardErrors?: number;
  readonly falseAlarmRate?: number;
  readonly atLeast?: string;
  /** The number of evaluations per answer, if greater than 1. */
  readonly repeats?: number;
  /** True if a judge produces the score, so that the check can be calibrated and rejudged. */
  readonly judged?: boolean;
  readonly judge?: Judge;
  /** The part of the answer that the check reads instead of `output`. If set, every output kind is accepted. */
  readonly reads?: "latency" | "cost" | "tools";
  /** The user's scoring function, whose source is recorded by digest. */
  readonly scorer?: (input: never) => unknown;
  /** The check runs user code that can read the answer's `metadata`. */
  readonly readsMetadata?: boolean;
  /** Throws a refusal if the check can never evaluate `testCase`. */
  readonly assertApplicable?: (testCase: Case) => void;
  /** Loads lazy dependencies and finishes validating the options, before any paid call. */
  readonly open?: () => Promise<unknown>;
  /** Called only with an accepted output kind. An exception errors only this check. */
  evaluate(answer: Answer, testCase: Case<Vars>, context: CheckContext): SampleScore | Promise<SampleScore>;
}

/**
 * A check that infers the type of `vars` from its suite. It is not callable: the call signature only makes TypeScript
 * infer the suite's cases before the check's options.
 */
export interface InferredCheck<Vars> extends Check<Vars> {
  (typesOnly: never): never;
}
