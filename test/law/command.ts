import type * as fc from "fast-check";
import type { Result } from "./entry-points.ts";
import type { Model } from "./model.ts";
import type { Expectation } from "./oracle.ts";
import type { Project } from "./repository.ts";

export interface Real {
  project: Project;
  /** Collects the kinds of command, the exit codes and the oracle's causes that the test reached. */
  coverage: Set<string>;
}
export type Command = fc.AsyncCommand<Model, Real>;

/** Throws unless `expectation` allows the exit code of `result`. */
export type VerifyResult = (result: Result, expectation: Expectation) => void;

function describeViolation({ code }: Result, { exitCodes }: Expectation): string {
  if (code === 0) return "False green";
  return exitCodes.includes(0) ? "Needless non-zero exit" : "Wrong exit code";
}

/** A counter-example prints the command as `kind(parameters)`. */
export function defineCommand(
  kind: string,
  parameters: unknown[],
  execute: (model: Model, project: Project, verifyResult: VerifyResult) => unknown,
  check: (model: Model) => boolean = () => true,
): Command {
  const label = `${kind}(${parameters.map((parameter) => JSON.stringify(parameter)).join(", ")})`;
  return {
    check,
    toString: () => label,
    async run(model, { project, coverage }) {
      coverage.add(kind);
      await execute(model, project, (result, expectation) => {
        const { exitCodes, causes } = expectation;
        if (!exitCodes.includes(result.code as number)) {
          const summary = `${label} exited ${result.code}, expected ${exitCodes.join(" or ")} [${causes.join(", ")}]`;
          throw new Error(`${describeViolation(result, expectation)}: ${summary}\n${result.stdout}${result.stderr}`);
        }
        for (const entry of [`exit ${result.code}`, `${kind}: exit ${result.code}`, ...causes]) coverage.add(entry);
      });
    },
  };
}

/** One command that runs those of `commands` whose precondition holds, in order. */
export const combineCommands = (...commands: Command[]): Command => ({
  check: () => true,
  toString: () => commands.join("; "),
  async run(model, real) {
    for (const command of commands) if (command.check(model)) await command.run(model, real);
  },
});
