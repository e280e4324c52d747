import type { TypedJson } from "../../python-compat/json.ts";
import type { JsonObject } from "../../util/json.ts";
import type { ConfigValues, OutputKind, Tokens } from "./run.ts";

// biome-ignore lint/suspicious/noExplicitAny: cases read from a file have no static type
export type AnyVars = Record<string, any>;

export interface Message {
  readonly role: string;
  readonly content: string;
}

/** Text, a structured object, or a conversation. */
export type Output = string | Readonly<Record<string, unknown>> | readonly Message[];

export function getOutputKind(output: Output): OutputKind {
  if (typeof output === "string") return "text";
  return Array.isArray(output) ? "conversation" : "structured";
}

/** A fixed answer whose score is known, to show that the judge still grades on the same scale. */
export interface Calibration {
  readonly output: string;
  readonly input: string;
  /** The name of one judged check. */
  readonly check: string;
  readonly low: number;
  readonly high: number;
}

export interface CaseDefinition<Vars = AnyVars> {
  readonly id: string;
  readonly vars?: Vars;
  readonly expected?: Output;
  readonly context?: readonly string[];
  readonly metadata?: Readonly<Record<string, unknown>>;
  /** The reason why the case is suspended. A suspended case is neither sent to the target nor scored. */
  readonly suspended?: string;
  readonly label?: string;
  readonly group?: string;
  /** Any change in this case's score, in either direction, means that the model changed. */
  readonly canary?: boolean;
  readonly calibration?: Calibration;
}

export interface Case<Vars = AnyVars> extends CaseDefinition<Vars> {
  readonly vars: Vars;
  readonly context: readonly string[];
  readonly metadata: Readonly<Record<string, unknown>>;
  /** The case with its file's number types preserved (`1.0` is not `1`), for request bodies and prompts. */
  readonly written?: { readonly [field: string]: TypedJson | undefined };
}

export interface ToolCall {
  /** Null when the target reported a call without its name. */
  readonly tool: string | null;
  readonly arguments?: unknown;
  readonly result?: unknown;
  readonly resultAbsence?: "not_reported" | "not_recorded";
  readonly status?: "success" | "error" | "not_reported";
}

/** The cost and token usage of one paid call. An absent field is unknown, never zero. */
export interface CallCost {
  readonly costUsd?: number;
  readonly usage?: Tokens;
}

/** One answer from the target. */
export interface Answer extends CallCost {
  readonly output: Output;
  /** What the target was asked, as a judge should see it. */
  readonly input?: string;
  readonly latencyMs?: number;
  /** The names of the tools called, in order. Absent means not reported, which is not the same as none. */
  readonly tools?: readonly (string | null)[];
  readonly toolCalls?: readonly ToolCall[];
  /** How many times the model was called to reach the answer. */
  readonly modelSteps?: number;
  /** The system that answered: `provider`, `model` and its settings. */
  readonly config?: ConfigValues;
  readonly metadata?: JsonObject;
}
