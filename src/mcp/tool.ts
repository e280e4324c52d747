import * as z from "zod/mini";
import type { Project, ProjectOptions } from "../app/project/project.ts";
import { assertShape, buildIntegerSchema, getNonEmptySchema } from "../util/validation.ts";
import { openConfinedProject } from "./confine.ts";
import { type Pageable, paginateResponse } from "./pagination.ts";
import type { Progress } from "./worker-client.ts";

export interface CallContext {
  readonly options: ProjectOptions;
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

export interface Tool {
  readonly description: string;
  readonly input: z.ZodMiniObject;
  /** Whether the tool makes calls that may cost money, and stores a run. */
  readonly paid?: boolean;
  readonly handleCall: (input: unknown, context: CallContext) => Promise<object>;
}

export function buildOptionalSchema<Schema extends z.ZodMiniType>(
  schema: Schema,
  description: string,
): z.ZodMiniOptional<Schema> {
  return z.optional(schema).check(z.describe(description));
}

export const SUITE_SCHEMA = buildOptionalSchema(
  getNonEmptySchema(),
  "A suite file relative to the root, or a stored suite's name. Leave it out if there is only one.",
);

const OFFSET_SCHEMA = buildOptionalSchema(
  buildIntegerSchema(0),
  "For the next page of a truncated response: its `truncated.next_offset`.",
);

type ToolInput<Shape extends z.core.$ZodShape> = z.input<z.ZodMiniObject<Shape, z.core.$strict>>;

export function defineTool<Shape extends z.core.$ZodShape>(
  description: string,
  shape: Shape,
  handleCall: (input: ToolInput<Shape>, context: CallContext) => Promise<object>,
): Tool {
  const input = z.strictObject(shape);
  return {
    description,
    input,
    handleCall(rawInput, context) {
      assertShape(input, rawInput, "The tool's input");
      return handleCall(rawInput, context);
    },
  };
}

/** Defines a read-only tool whose response is paginated. */
export function definePagedTool<Shape extends z.core.$ZodShape>(
  description: string,
  shape: Shape,
  read: (input: ToolInput<Shape>, context: CallContext) => Promise<Pageable>,
): Tool {
  return defineTool(description, { ...shape, offset: OFFSET_SCHEMA }, async (input, context) =>
    paginateResponse(await read(input as ToolInput<Shape>, context), (input as { offset?: number }).offset),
  );
}

/** Defines a paginated tool that reads one suite. */
export function defineSuiteTool<Shape extends z.core.$ZodShape>(
  description: string,
  shape: Shape,
  read: (project: Project, input: ToolInput<Shape>) => Pageable | Promise<Pageable>,
): Tool {
  return definePagedTool(description, { suite: SUITE_SCHEMA, ...shape }, async (input, { options }) =>
    read(await openConfinedProject((input as { suite?: string }).suite, options), input as ToolInput<Shape>),
  );
}
