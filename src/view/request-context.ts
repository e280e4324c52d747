import type { RunBrowser } from "../app/history/run-browser.ts";
import type { Project } from "../app/project/project.ts";
import { LOCALES, type Locale } from "../report/messages/locale.ts";
import { PAGE_MESSAGES, type PageMessages } from "../report/messages/page.ts";
import { VIEW_MESSAGES, type ViewMessages } from "./messages.ts";

/** State shared by all requests to one server. */
export interface ServerContext {
  readonly project: Project;
  readonly browser: RunBrowser;
  readonly allowPromote: boolean;
  readonly defaultLocale: Locale;
}

export type Params = Readonly<Record<string, string | undefined>>;

/** The per-request input of a page builder. */
export interface RequestContext extends ServerContext {
  /** An empty parameter counts as absent. */
  readonly params: Params;
  readonly locale: Locale;
  readonly messages: ViewMessages;
  readonly pageMessages: PageMessages;
  /** Builds a viewer URL that preserves the request's locale. */
  readonly buildUrl: (path: string, params?: Params) => string;
  readonly caseLink: (caseId: string, page?: "case" | "suspend", params?: Params) => string;
}

export function createRequestContext(serverContext: ServerContext, query: URLSearchParams): RequestContext {
  const params = Object.fromEntries([...query].filter(([, value]) => value !== ""));
  const locale = LOCALES.find((candidate) => candidate === params.locale) ?? serverContext.defaultLocale;
  const buildUrl: RequestContext["buildUrl"] = (path, extraParams) => {
    const entries = Object.entries<string | undefined>({
      locale: locale === serverContext.defaultLocale ? undefined : locale,
      ...extraParams,
    });
    const search = new URLSearchParams(entries.filter((pair): pair is [string, string] => pair[1] !== undefined));
    return search.size > 0 ? `${path}?${search}` : path;
  };
  // A browser would normalize the ids `.` and `..` as path segments, so they go in the query string.
  const caseLink: RequestContext["caseLink"] = (id, page = "case", extraParams = {}) =>
    /^\.\.?$/.test(id)
      ? buildUrl(`/${page}`, { id, ...extraParams })
      : buildUrl(`/${page}/${encodeURIComponent(id.toWellFormed())}`, extraParams);
  return {
    ...serverContext,
    params,
    locale,
    messages: VIEW_MESSAGES[locale],
    pageMessages: PAGE_MESSAGES[locale],
    buildUrl,
    caseLink,
  };
}
