import { parseExpectedBaseline, promoteRun } from "../../app/commands/promote.ts";
import { countStatuses } from "../../core/history/run-list.ts";
import { renderNotice } from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { formatShellCommand } from "../../util/command-line.ts";
import { isRefusal, Refusal } from "../../util/errors.ts";
import type { RequestContext } from "../request-context.ts";
import { buildRunsPage } from "./runs.ts";

/**
 * Calls `promoteRun` and returns the runs page with a success or refusal notice. The form cannot accept changed pins.
 */
export async function handlePromotion(request: RequestContext, target: string | undefined): Promise<Page> {
  const { run, replacing } = request.params;
  if (run === undefined || replacing === undefined) {
    throw new Refusal("invalid_argument", `The form field \`${run === undefined ? "run" : "replacing"}\` is missing.`, {
      remedy: "Send `run`, and `replacing`: the key of the baseline that the run was compared with.",
    });
  }
  const runsRequest = { ...request, params: {} };
  try {
    const expectedBaseline = parseExpectedBaseline(replacing);
    const { key, baseline, accepted, files } = await promoteRun(request.project, { run, expectedBaseline, target });
    const successMessage = request.messages.promoted(
      key,
      countStatuses(baseline).fail,
      accepted?.counts.regressed ?? 0,
    );
    return buildRunsPage(runsRequest, renderNotice("good", `✓ ${successMessage} git add ${formatShellCommand(files)}`));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return buildRunsPage(runsRequest, renderNotice("bad", `✗ ${error.message}`));
  }
}
