import { addAbortListener } from "node:events";
import { type Agent, Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent, type RequestOptions } from "node:https";
import { Refusal } from "../util/errors.ts";
import { isHttpUrl } from "../util/options.ts";
import { registerUrlSecrets } from "./secrets.ts";

/** Node removes `signal` from the options that an agent receives, so a request repeats it under this name. */
export interface TunnelOptions extends RequestOptions {
  readonly tunnelSignal?: AbortSignal;
}

/** Node leaves the socket to the proxy open when CONNECT is rejected or the request is aborted before the response. */
class TunnelAgent extends HttpsAgent {
  override createConnection(
    options: TunnelOptions,
    callback?: Parameters<Agent["createConnection"]>[1],
  ): ReturnType<Agent["createConnection"]> {
    const abortListener = options.tunnelSignal && addAbortListener(options.tunnelSignal, () => proxySocket?.destroy());
    const proxySocket = super.createConnection(options, (error, socket) => {
      abortListener?.[Symbol.dispose]();
      if (error) proxySocket?.destroy();
      callback?.(error, socket);
    });
    return proxySocket;
  }
}

/**
 * Creates a keep-alive agent for the origin of `url`, which uses the environment's proxy if one applies.
 *
 * Node's agent receives the selected proxy and not `process.env`. It would ignore `all_proxy`, and silently connect
 * directly if the proxy's scheme is missing, upper-case or SOCKS. It would also proxy hosts that `no_proxy` lists
 * with spaces, as `*suffix` or as `.suffix:port`.
 */
export function createAgent(url: URL): Agent {
  const proxyUrl = selectProxyUrl(url);
  const options = { keepAlive: true, proxyEnv: { http_proxy: proxyUrl, https_proxy: proxyUrl } };
  if (url.protocol === "http:") return new HttpAgent(options);
  return proxyUrl === undefined ? new HttpsAgent(options) : new TunnelAgent(options);
}

/** Returns the normalized URL of the proxy for `url`, or `undefined` for a direct connection. */
export function selectProxyUrl(url: URL): string | undefined {
  const scheme = url.protocol.slice(0, -1);
  const variable = findSetVariable(`${scheme}_proxy`) ?? findSetVariable("all_proxy");
  if (variable === undefined || matchesNoProxy(url)) return undefined;
  const proxyUrl = variable.value.includes("://") ? variable.value : `${scheme}://${variable.value}`;
  if (!isHttpUrl(proxyUrl) || !hasDecodableCredentials(new URL(proxyUrl))) {
    throw new Refusal("missing_dependency", "must be an http:// or https:// URL, with percent-encoded credentials.", {
      location: variable.name,
      remedy: `Correct it, or add ${url.hostname} to no_proxy.`,
    });
  }
  registerUrlSecrets(proxyUrl);
  return new URL(proxyUrl).href;
}

/** The lower-case name takes precedence over the upper-case one. An empty value counts as unset. */
function findSetVariable(lowerCaseName: string): { name: string; value: string } | undefined {
  return [lowerCaseName, lowerCaseName.toUpperCase()]
    .map((name) => ({ name, value: process.env[name] ?? "" }))
    .find(({ value }) => value !== "");
}

function matchesNoProxy({ protocol, hostname, port }: URL): boolean {
  const effectivePort = Number(port) || (protocol === "https:" ? 443 : 80);
  const entries = findSetVariable("no_proxy")?.value.toLowerCase().split(/[,\s]/) ?? [];
  return entries.some((entry) => {
    const [, pattern = entry, entryPort] = /^(.+):(\d+)$/.exec(entry) ?? [];
    if (Number(entryPort) > 0 && Number(entryPort) !== effectivePort) return false;
    return /^[.*]/.test(pattern) ? hostname.endsWith(pattern.replace(/^\*/, "")) : hostname === pattern;
  });
}

function hasDecodableCredentials({ username, password }: URL): boolean {
  try {
    decodeURIComponent(`${username}:${password}`);
    return true;
  } catch {
    return false;
  }
}
