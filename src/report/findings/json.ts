import { listConditions, listLimitations, selectShownContexts } from "../../core/findings/basis.ts";
import type { Finding, Findings } from "../../core/findings/detectors.ts";
import { EVIDENCE_VERSION } from "../../core/findings/evidence-record.ts";
import { countObservations, type Group, getFirstRun, sumCounts } from "../../core/findings/groups.ts";
import { CURRENT_BASIS } from "../../core/findings/history.ts";
import type { FindingJson, FindingsJson } from "../../format/output/findings-schema.ts";
import { OUTPUT_VERSION } from "../../format/output/json-output.ts";
import { mapValues } from "../../util/collections.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { buildFindingView, buildGroupView, type FindingView, formatContextLabel } from "./finding.ts";

export function toFindingsJson(result: Findings, command: CommandLine): FindingsJson {
  const { runs, detectors, findings, groups, checks } = result;
  return {
    output_version: OUTPUT_VERSION,
    findings_total: detectors.reduce((total, detector) => total + detector.findings, 0),
    runs: { ...runs, excluded: Object.fromEntries(runs.excluded) },
    detectors: [...detectors],
    findings: findings.map((finding) => toFindingJson(finding, buildFindingView(finding, checks, command))),
    tallies: groups?.map((group) => ({
      ...toGroupJson(group),
      basis: getFirstRun(group).basis,
      where: buildGroupView(group, checks).revision,
    })),
    tallies_total: groups && result.groupsTotal,
  };
}

function toGroupJson(group: Group): Pick<FindingJson, "subject" | "contexts" | "evidence"> {
  const { job, contexts: countsByContext } = group;
  const totalCounts = sumCounts(countsByContext);
  return {
    subject: { case_id: job.caseId, assertion_id: job.checkId, occurrence: job.occurrence },
    contexts: selectShownContexts(group).map((contextCounts) => ({
      label: formatContextLabel(contextCounts),
      ...sumCounts([contextCounts]),
    })),
    evidence: { runs: countObservations(totalCounts), ...totalCounts, contexts: countsByContext.length },
  };
}

function toFindingJson(finding: Finding, { summary, nextSteps }: FindingView): FindingJson {
  const groupJson = toGroupJson(finding);
  const { runs, red, green, excluded } = groupJson.evidence;
  const { matched, differing } = listConditions(finding);
  const kind = getFirstRun(finding).basis;
  const isComplete = kind === CURRENT_BASIS;
  return {
    ...groupJson,
    detector: finding.detector,
    summary,
    next_step: nextSteps.map(({ label, command }) => `${label}: ${command}`).join("\n"),
    basis: {
      kind,
      coverage: { comparable: red + green, denominator: runs, unit: "job-observations" },
      validation_state: { version: isComplete ? EVIDENCE_VERSION : null, complete: isComplete },
      matched_conditions: matched,
      differing_conditions: differing,
      legacy_events: isComplete ? 0 : runs,
      excluded_events: excluded,
      limitations: listLimitations(finding),
      values: mapValues(groupJson.evidence, (value) => ({ value, kind: "observed" })) as NonNullable<
        FindingJson["basis"]
      >["values"],
    },
  };
}
