import type { AnyVars, Case } from "../../core/run/case.ts";
import type { ConfigValues } from "../../core/run/run.ts";

/** A value that is read from the environment when a run starts, and masked in all output. */
export interface FromEnvironment {
  readonly env: string;
  /** Prepended to the value, such as `"Bearer "`. */
  readonly prefix?: string;
}

/** Each path is a dot-separated list of keys in the JSON response, such as `reply.text`. */
export interface HttpTargetOptions {
  readonly url: string | FromEnvironment;
  readonly headers?: Readonly<Record<string, string | FromEnvironment>>;
  /** The JSON to POST, or a function that returns it. A string such as `"case.vars.question"` is replaced by that value. */
  readonly body: Readonly<Record<string, unknown>> | ((testCase: Case<AnyVars>) => unknown);
  /** The timeout of one call in seconds. It overrides the suite's `timeout`. */
  readonly timeout?: number;
  readonly outputPath: string;
  readonly costPath?: string;
  /** The path of the application's own latency in milliseconds. Without it, the round trip is timed. */
  readonly latencyFromResponse?: string;
  readonly usagePath?: string;
  readonly toolsPath?: string;
  readonly toolCallsPath?: string;
  /** The path of the `provider`, `model` and settings that produced the answer. */
  readonly configPath?: string;
  /** The values that the object at `configPath` must contain. */
  readonly expectConfig?: ConfigValues;
}
