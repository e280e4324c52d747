import { HTTPException } from "hono/http-exception";
import { renderNotice } from "../../report/html/components.ts";
import { type Page, renderDocument } from "../../report/html/document.ts";
import { type Child, type Html, html } from "../../report/html/markup.ts";
import { formatSuiteName } from "../../report/text.ts";
import { quoteText } from "../../util/errors.ts";
import type { ViewMessages } from "../messages.ts";
import type { Params, RequestContext } from "../request-context.ts";

export type Tab = keyof ViewMessages["tabs"];

const TAB_PATHS: Readonly<Record<Tab, string>> = {
  runs: "/",
  trends: "/trends",
  cases: "/cases",
  findings: "/findings",
  register: "/register",
};
const MAX_WARNINGS = 5;

/** Renders `page` with the navigation bar. If `url` is given, adds a link to the same page in the other locale. */
export function renderView(page: Page, request: RequestContext, currentTab?: Tab, url?: URL): string {
  const { locale, messages, buildUrl, project } = request;
  const tabs = (Object.keys(TAB_PATHS) as Tab[]).map(
    (tab) =>
      html`<a href="${buildUrl(TAB_PATHS[tab])}" ${tab === currentTab && html`aria-current="page"`}>${messages.tabs[tab]}</a>`,
  );
  const otherLocale = locale === "en" ? "it" : "en";
  const search = new URLSearchParams(url?.search);
  search.set("locale", otherLocale);
  const languageLink =
    url && html`<a href="?${search.toString()}" lang="${otherLocale}"><small>${messages.otherLanguage}</small></a>`;
  return renderDocument(page, {
    locale,
    subject: formatSuiteName(project.store),
    aside: html`<nav class="row">${tabs}${languageLink}</nav>`,
  });
}

export function createPage(title: string, ...content: Child[]): Page {
  return { title, body: html`<div class="stack"><h1>${title}</h1>${content}</div>` };
}

export function buildErrorPage(message: string, { messages }: RequestContext): Page {
  return createPage(messages.errorTitle, renderNotice("warn", message));
}

export function createNotFoundError(resourceType: string, name: string): HTTPException {
  return new HTTPException(404, { message: `This suite has no ${resourceType} ${quoteText(name)} on this machine.` });
}

/** Resolves `reference` to a full run key, or throws a 404 error. */
export function requireRunKey({ browser }: RequestContext, reference: string): string {
  const key = browser.resolveKey(reference);
  if (key === undefined) throw createNotFoundError("run", reference);
  return key;
}

export function renderWarnings(texts: readonly string[], { pageMessages }: RequestContext): Child {
  const omittedCount = texts.length - MAX_WARNINGS;
  return [...texts.slice(0, MAX_WARNINGS), ...(omittedCount > 0 ? [pageMessages.omittedCount(omittedCount)] : [])].map(
    (text) => renderNotice("warn", text),
  );
}

export function renderHiddenFields(fields: Params): Child {
  return Object.entries(fields).map(
    ([name, value]) => value !== undefined && html`<input type="hidden" name="${name}" value="${value}">`,
  );
}

/** A GET form that reloads the current page with `fields` as its query parameters. */
export function renderFilterForm(
  { locale, messages }: RequestContext,
  fields: Child,
  submitLabel = messages.filter,
): Html {
  return html`<form class="row">${renderHiddenFields({ locale })}${fields}<button>${submitLabel}</button></form>`;
}

export function renderTextField({ params }: RequestContext, name: string, label: string, placeholder = ""): Html {
  return html`<label>${label} <input name="${name}" value="${params[name]}" placeholder="${placeholder}" size="26"></label>`;
}

export function renderSelectField(
  { params, messages }: RequestContext,
  name: string,
  label: string,
  choices: readonly (readonly [value: string, label: string])[],
): Html {
  const options = choices.map(
    ([value, text]) => html`<option value="${value}" ${value === params[name] && "selected"}>${text}</option>`,
  );
  return html`<label>${label} <select name="${name}"><option value="">${messages.anyOption}</option>${options}</select></label>`;
}

/** `buildPageUrl` returns the current page's URL for the given parameters, which include the `before` cursor. */
export function renderPagination(
  { params, messages }: RequestContext,
  olderCursor: string | undefined,
  buildPageUrl: (params: Params) => string,
): Child {
  const renderLink = (before: string | undefined, label: string): Html =>
    html`<a href="${buildPageUrl({ ...params, before })}">${label}</a>`;
  return (
    (params.before ?? olderCursor) &&
    html`<p class="row">${params.before && renderLink(undefined, `← ${messages.newestRuns}`)}${olderCursor && renderLink(olderCursor, `${messages.olderRuns} →`)}</p>`
  );
}

export function renderCommandCard(label: string, command: string): Html {
  return html`<div class="card"><div class="stack"><p>${label}</p><pre class="command">${command}</pre></div></div>`;
}
