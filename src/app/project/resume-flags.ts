import type { Selection } from "../../runner/selection.ts";

/** The options that a resume command repeats as they are, by their flags. Some matter only to the front end. */
const FLAGS = {
  target: "--target",
  samples: "--samples",
  env: "--env",
  concurrency: "--concurrency",
  timeout: "--timeout",
  retries: "--retries",
  maxCost: "--max-cost",
  keepErrors: "--keep-errors",
  acceptingBaselineSchema: "--accepting-baseline-schema",
  baselineRef: "--baseline-ref",
  acceptedSince: "--accepted-since",
  out: "--out",
  markdown: "--markdown",
  junit: "--junit",
  artifact: "--artifact",
  locale: "--locale",
  json: "--json",
} as const;

type ResumableRequest = Selection & {
  readonly [Option in keyof typeof FLAGS]?: string | number | boolean;
} & { readonly meta?: Readonly<Record<string, string>> };

/** Every flag of `request` but `--resume`, `--retry-errors` and `--repeat`, which `--resume KEY` replaces. */
export function buildResumeFlags(request: ResumableRequest): string[] {
  const { cases = [], groups = [], shard, meta = {} } = request;
  return [
    ...cases.flatMap((id) => ["--case", id]),
    ...groups.flatMap((group) => ["--group", group]),
    ...(shard ? ["--shard", `${shard.index}/${shard.count}`] : []),
    ...Object.entries(meta).flatMap(([key, value]) => ["--meta", `${key}=${value}`]),
    ...Object.entries(FLAGS).flatMap(([option, flag]) => {
      const value = request[option as keyof typeof FLAGS];
      if (value === undefined || value === false || (option === "locale" && value === "en")) return [];
      return value === true ? [flag] : [flag, String(value)];
    }),
  ];
}
