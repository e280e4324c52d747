// The public API of targets. `src/index.ts` re-exports every name.
export type { ModelOptions, Pricing, SdkModel } from "../checks/judge/model.ts";
export { type FunctionTargetOptions, functionTarget, priced } from "./function/function-target.ts";
export { httpTarget } from "./http/http-target.ts";
export type { FromEnvironment, HttpTargetOptions } from "./http/options.ts";
export { modelTarget } from "./model/model-target.ts";
export type { ModelTargetOptions } from "./model/options.ts";
export type { GeneratedText, Target, TargetFunction, TargetReply } from "./target.ts";
