import type { Answer, AnyVars, Case } from "../core/run/case.ts";
import type { ConfigValues } from "../core/run/run.ts";

export interface CallOptions {
  /** The zero-based index of the sample within its case. */
  readonly sample: number;
  /** Aborts on a timeout or an interruption. Pass it to `fetch` and to SDKs. */
  readonly signal: AbortSignal;
}

/** The system under test, as a suite declares it. Declaring one loads nothing and calls nothing. */
export interface Target {
  readonly kind: "target";
  /** Files that affect its answers, relative to the suite file. They are recorded as artifacts. */
  readonly artifacts?: readonly string[];
  /** The digest of the declared pricing, which is an input of `config_hash`. */
  readonly priceDigest?: string;
  /** True if answers carry their own `latencyMs`, so that concurrent calls cannot distort a latency budget. */
  readonly reportsLatency?: boolean;
  /** Throws a `Refusal` for any failure that is detectable before the first paid call. */
  open(context: TargetContext): Promise<OpenTarget>;
}

export interface TargetContext {
  /** The cases that `call` will receive. */
  readonly cases: readonly Case[];
  readonly signal: AbortSignal;
  /** The recorded text of one of its `artifacts`. */
  artifactText(path: string): string;
}

export interface OpenTarget {
  /** The configuration that is known before the first response. Each answer's `config` is merged into it. */
  readonly config?: ConfigValues;
  readonly timeoutSeconds?: number;
  /** Applies when neither `timeoutSeconds` nor the suite's `timeout` is set. */
  readonly defaultTimeoutSeconds?: number;
  /**
   * One attempt, which never retries. The runner retries an error whose `status` or `statusCode` is 408, 429 or 5xx,
   * or whose `code` is that of a dropped connection, and reads `Retry-After` from its `headers` or `responseHeaders`.
   */
  call(testCase: Case, options: CallOptions): Promise<Answer>;
}

/** What the AI SDK's `generateText`, or an agent's `generate`, returns. */
export interface GeneratedText {
  readonly text: string;
  readonly steps: readonly unknown[];
  readonly toolResults: readonly unknown[];
}

/** A bare string is the output. */
export type TargetReply = string | Answer | GeneratedText;

export type TargetFunction<Vars = AnyVars> = (request: Case<Vars> & CallOptions) => TargetReply | Promise<TargetReply>;

/** The target returned without throwing, but its return value is not a valid answer. */
export class ShapeError extends Error {
  override readonly name = "ShapeError";
}
