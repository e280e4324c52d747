import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { RunBrowser } from "../app/history/run-browser.ts";
import type { Project } from "../app/project/project.ts";
import type { Locale } from "../report/messages/locale.ts";
import { getErrorMessage, quoteText, Refusal } from "../util/errors.ts";
import { isLoopback, isWildcard, LaunchToken } from "./guards.ts";
import { createRouter } from "./routes.ts";

interface ViewerOptions {
  readonly host: string;
  /** 0 selects a free port. */
  readonly port: number;
  readonly locale: Locale;
  readonly allowPromote?: boolean;
  /** Only runs of this named target may be promoted. */
  readonly target?: string;
  /** Called with an internal error, one that the request did not cause. */
  readonly onBug: (error: unknown) => void;
}

interface Viewer {
  /** With `allowPromote`, includes the single-use launch key. */
  readonly url: string;
  /** True if the server is not bound to a loopback address. */
  readonly isExposed: boolean;
  close(): void;
}

/** Node responds with 408 if the entire request is not received within this time. */
const REQUEST_TIMEOUT_MS = 30_000;

export async function startViewer(project: Project, options: ViewerOptions): Promise<Viewer> {
  const { allowPromote = false, locale, target, onBug } = options;
  const host = normalizeHost(options.host);
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 1000 });
  try {
    await once(server.listen(options.port, host.replace(/^\[|\]$/g, "")), "listening");
  } catch (error) {
    throw new Refusal("invalid_argument", `Cannot listen on ${host}:${options.port}: ${getErrorMessage(error)}.`, {
      remedy: "Check --host, or select a free port with --port 0.",
    });
  }
  const binding = { host, port: (server.address() as AddressInfo).port };
  const launchToken = allowPromote ? new LaunchToken(binding) : undefined;
  const serverContext = { project, browser: new RunBrowser(project, target), allowPromote, defaultLocale: locale };
  server.on("request", getRequestListener(createRouter(serverContext, { binding, launchToken, target, onBug }).fetch));
  return {
    url: `http://${isWildcard(host) ? "127.0.0.1" : host}:${binding.port}/${launchToken ? `?launch=${launchToken.key}` : ""}`,
    isExposed: !isLoopback(host),
    close: () => server.close().closeAllConnections(),
  };
}

/** Returns `host` in the form that a browser sends in the `Host` header. */
function normalizeHost(host: string): string {
  const url = URL.parse(`http://${isIPv6(host) ? `[${host}]` : host}:1`);
  if (url?.port === "1") return url.hostname;
  throw new Refusal("invalid_argument", `--host must be a hostname or an IP address; received ${quoteText(host)}.`, {
    remedy: "Pass the host without a scheme or a port, such as --host 127.0.0.1.",
  });
}
