import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { classifyFailure } from "../app/failure.ts";
import { EXIT } from "../core/compare/exit-code.ts";
import type { Page } from "../report/html/document.ts";
import { maskSecrets } from "../system/secrets.ts";
import { isRefusal } from "../util/errors.ts";
import { type Binding, type LaunchToken, requireOwnHost, requireOwnOrigin, setSecurityHeaders } from "./guards.ts";
import { buildCasePage } from "./pages/case.ts";
import { buildCasesPage } from "./pages/cases.ts";
import { buildBaselinePage, buildComparePage } from "./pages/compare.ts";
import { buildFindingsPage } from "./pages/findings.ts";
import { buildErrorPage, renderView, type Tab } from "./pages/layout.ts";
import { handlePromotion } from "./pages/promotion.ts";
import { buildRegisterPage } from "./pages/register.ts";
import { buildRunsPage } from "./pages/runs.ts";
import { buildSuspendPage } from "./pages/suspend.ts";
import { buildTrendsPage } from "./pages/trends.ts";
import { createRequestContext, type RequestContext, type ServerContext } from "./request-context.ts";

interface RouterOptions {
  readonly binding: Binding;
  /** If `undefined`, `POST /promote`, the only route that writes, is not registered. */
  readonly launchToken: LaunchToken | undefined;
  readonly target: string | undefined;
  readonly onBug: (error: unknown) => void;
}

const MAX_FORM_BYTES = 4096;

export function createRouter(
  serverContext: ServerContext,
  { binding, launchToken, target, onBug }: RouterOptions,
): Hono {
  // Route on the encoded path, because a case id may contain a line break, which no route pattern matches.
  const app = new Hono({ getPath: ({ url }) => new URL(url).pathname });
  const addPageRoute = (
    path: string,
    tab: Tab,
    buildPage: (request: RequestContext, context: Context) => Page | Promise<Page>,
  ): void => {
    app.get(path, async (context) => {
      const url = new URL(context.req.url);
      const request = createRequestContext(serverContext, url.searchParams);
      return context.html(renderView(await buildPage(request, context), request, tab, url));
    });
  };
  const createErrorResponse = (context: Context, status: ContentfulStatusCode, message: string): Response => {
    const request = createRequestContext(serverContext, new URL(context.req.url).searchParams);
    return context.html(renderView(buildErrorPage(maskSecrets(message), request), request), status);
  };
  const getCaseId = ({ params }: RequestContext, context: Context): string =>
    context.req.param("id") ?? params.id ?? "";

  app.use(setSecurityHeaders(), requireOwnHost(binding));
  if (launchToken) {
    app.get("/", async (context, next) => {
      const launchKey = context.req.query("launch");
      // hono also routes HEAD here, and a link preview must not consume the launch key.
      return launchKey === undefined || context.req.method !== "GET"
        ? next()
        : launchToken.exchangeForCookie(context, launchKey);
    });
    const limitBodySize = bodyLimit({
      maxSize: MAX_FORM_BYTES,
      onError: (context) =>
        createErrorResponse(context, 413, `The request body must be at most ${MAX_FORM_BYTES} bytes.`),
    });
    app.post(
      "/promote",
      requireOwnOrigin(binding),
      launchToken.requireSessionCookie,
      limitBodySize,
      async (context) => {
        const request = createRequestContext(serverContext, new URLSearchParams(await context.req.text()));
        return context.html(renderView(await handlePromotion(request, target), request, "runs"));
      },
    );
  }

  addPageRoute("/", "runs", (request) => buildRunsPage(request));
  addPageRoute("/compare", "runs", (request, context) => buildComparePage(request, context.req.queries("run") ?? []));
  addPageRoute("/run", "runs", buildBaselinePage);
  addPageRoute("/trends", "trends", buildTrendsPage);
  addPageRoute("/cases", "cases", buildCasesPage);
  addPageRoute("/case/:id{.+}?", "cases", (request, context) => buildCasePage(request, getCaseId(request, context)));
  addPageRoute("/suspend/:id{.+}?", "cases", (request, context) =>
    buildSuspendPage(request, getCaseId(request, context)),
  );
  addPageRoute("/findings", "findings", buildFindingsPage);
  addPageRoute("/register", "register", buildRegisterPage);

  app.notFound((context) => createErrorResponse(context, 404, "There is no such page."));
  app.onError((error, context) => {
    if (error instanceof HTTPException) return createErrorResponse(context, error.status, error.message);
    const { exitCode, failure } = classifyFailure(error);
    // `signal.aborted` means that the client disconnected while sending the request body.
    if (exitCode === EXIT.refused || context.req.raw.signal.aborted)
      return createErrorResponse(context, isRefusal(error) && error.code === "not_found" ? 404 : 400, failure);
    onBug(error);
    return createErrorResponse(context, 500, "This is a bug in digline. The terminal has the details.");
  });
  return app;
}
