import type { RunDigest, RunFilter } from "../../app/history/run-browser.ts";
import type { GateCode } from "../../core/compare/exit-code.ts";
import { keyOf, NO_BASELINE } from "../../core/run/key.ts";
import {
  type Badge,
  type Column,
  formatName,
  renderBadge,
  renderNumberCell,
  renderTable,
  SEVERITY_STYLES,
  VERDICT_STYLES,
} from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { type Child, type Html, html } from "../../report/html/markup.ts";
import { LOG_MESSAGES } from "../../report/messages/log.ts";
import { abbreviateCommit } from "../../report/text.ts";
import type { RequestContext } from "../request-context.ts";
import {
  createPage,
  renderCommandCard,
  renderFilterForm,
  renderHiddenFields,
  renderPagination,
  renderSelectField,
  renderTextField,
  renderWarnings,
} from "./layout.ts";

const RUNS_PER_PAGE = 20;
/** Values of the `verdict` query parameter, indexed by exit code. */
const VERDICT_PARAMS = ["fine", "worse", "unjudged"];

export function parseRunFilter({ params }: RequestContext): RunFilter {
  const code = VERDICT_PARAMS.indexOf(params.verdict ?? "");
  return { text: params.q, verdict: code < 0 ? undefined : (code as GateCode), before: params.before };
}

export function renderRunFilterFields(request: RequestContext): Child {
  const { messages } = request;
  const choices = VERDICT_PARAMS.map((value, code) => [value, messages.verdictLabels[code] as string] as const);
  return [
    renderTextField(request, "q", messages.search, messages.runSearchPlaceholder),
    renderSelectField(request, "verdict", messages.verdict, choices),
  ];
}

export function getRunLink(
  { buildUrl, browser }: RequestContext,
  key: string,
  baselineKey = browser.resolveKey("baseline"),
): string {
  return buildUrl(key === baselineKey ? "/run" : "/compare", { run: key });
}

export function getBaselineBadge({ messages }: RequestContext): Badge {
  return { tone: "left", sign: "★", label: messages.baseline };
}

export function renderVerdictBadges(
  { messages, locale }: RequestContext,
  code: GateCode,
  { regressed, improved }: { regressed: number; improved: number },
): Html {
  const counts = [
    regressed > 0 && `${SEVERITY_STYLES.worse.sign} ${LOG_MESSAGES[locale].regressed(regressed)}`,
    improved > 0 && `${SEVERITY_STYLES.better.sign} ${LOG_MESSAGES[locale].improved(improved)}`,
  ].map((text) => text && html`<small class="figure">${text}</small>`);
  return html`<span class="row">${renderBadge({ ...VERDICT_STYLES[code], label: messages.verdictLabels[code] as string })}${counts}</span>`;
}

/** `replacing` is the baseline key at render time, not at submit time, so a concurrent promotion is detected. */
export function renderPromoteForm({ locale }: RequestContext, baselineKey: string | undefined, content?: Child): Html {
  return html`<form id="promote" class="row" method="post" action="/promote">${renderHiddenFields({ replacing: baselineKey ?? NO_BASELINE, locale })}${content}</form>`;
}

export function buildRunsPage(request: RequestContext, notice?: Child): Page {
  const { messages, pageMessages, browser, project, buildUrl, locale } = request;
  const { runs, total, older, unreadable, unfinished, baseline, acceptsPromotion } = browser.listRuns(
    parseRunFilter(request),
    RUNS_PER_PAGE,
  );
  const baselineKey = baseline.result && keyOf(baseline.result);
  const canPromote = request.allowPromote && acceptsPromotion;
  const columns: Column[] = [
    messages.run,
    messages.verdict,
    messages.system,
    pageMessages.passing,
    messages.diff,
    ...(canPromote ? [messages.promote] : []),
  ];
  const runTable = runs.length > 0 && [
    renderTable(
      columns,
      runs.map((run) => renderRunRow(run, request, baselineKey, canPromote)),
    ),
    html`<div class="row spread"><div>${renderPagination(request, older, (params) => buildUrl("/", params))}</div>
<form id="diff" action="/compare">${renderHiddenFields({ locale })}<button>${messages.diffSelected}</button></form></div>`,
    canPromote && renderPromoteForm(request, baselineKey),
  ];
  const baselineStatus = baselineKey
    ? html`${messages.baselineIs} <a href="${getRunLink(request, baselineKey, baselineKey)}"><code>${baselineKey}</code></a>`
    : baseline.refusalMessage === undefined && messages.noBaseline;
  const resumeHints = unfinished.map((key) => `${messages.unfinished} ${project.command("run", "--resume", key)}`);
  return createPage(
    messages.tabs.runs,
    notice,
    html`<p class="soft">${messages.runCount(total)}. ${baselineStatus}</p>`,
    renderWarnings(
      [...(baseline.refusalMessage ? [baseline.refusalMessage] : []), ...unreadable, ...resumeHints],
      request,
    ),
    total === 0
      ? renderCommandCard(messages.noRuns, project.command("run"))
      : [renderFilterForm(request, renderRunFilterFields(request)), runTable || html`<p>${messages.noMatch}</p>`],
  );
}

function renderRunRow(
  run: RunDigest,
  request: RequestContext,
  baselineKey: string | undefined,
  canPromote: boolean,
): Html {
  const { messages, pageMessages } = request;
  const { key, verdict, checks, promotability } = run;
  const isBaseline = key === baselineKey;
  const details = verdict?.details[request.locale];
  const systemAttributes = [
    run.target,
    run.model,
    run.environment,
    run.commit && abbreviateCommit(run.commit),
    run.rejudgedFrom && messages.rejudged,
  ];
  const action =
    promotability.status === "blocked"
      ? html`<details><summary><small>${messages.notPromotable}</small></summary><small>${promotability.reason}</small></details>`
      : promotability.status === "promotable" &&
        html`<button form="promote" name="run" value="${key}" aria-label="${messages.promote} ${key}">${messages.promote}</button>`;
  return html`<tr><th scope="row" class="figure"><a href="${getRunLink(request, key, baselineKey ?? "")}" title="${key}">${run.createdAt.slice(0, 19).replace("T", " ")}</a></th>
<td>${isBaseline ? renderBadge(getBaselineBadge(request)) : verdict && renderVerdictBadges(request, verdict.code, verdict.counts)}${!isBaseline && details && html`<small>${details}</small>`}</td>
<td class="soft">${systemAttributes.flatMap((attribute) => (attribute ? formatName(attribute) : [])).join(" · ")}</td>
${renderNumberCell(pageMessages.passing, `${checks.pass}/${checks.pass + checks.fail + checks.error}`)}
${renderNumberCell(messages.diff, html`<input type="checkbox" form="diff" name="run" value="${key}" aria-label="${messages.selectRun(key)}">`)}
${canPromote && html`<td>${action}</td>`}</tr>`;
}
