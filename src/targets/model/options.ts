import type { ModelOptions } from "../../checks/judge/model.ts";
import type { JsonObject } from "../../util/json.ts";

/** In the prompt and the system prompt, `{name}` is replaced by the case's `vars.name`. */
export interface PromptOptions {
  /** Relative to the suite file, and recorded with each run. */
  readonly promptFile: string;
  readonly system?: string;
  readonly systemFile?: string;
  /** `anthropic/…`: the prefix of the assistant message. It is included in the output. */
  readonly prefill?: string;
  /** `openai/…`: sent as `response_format`. */
  readonly responseFormat?: JsonObject;
}

/** `provider` is TOML's name for `model`. */
export type ModelTargetOptions = PromptOptions &
  (ModelOptions | (Omit<ModelOptions, "model"> & { readonly provider: string }));
