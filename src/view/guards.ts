import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { STYLE } from "../report/html/style.ts";
import { quoteText } from "../util/errors.ts";

/** The listening address. `host` is in URL form, with brackets around an IPv6 address. */
export interface Binding {
  readonly host: string;
  readonly port: number;
}

const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"];
const WILDCARD_HOSTS = ["0.0.0.0", "[::]"];

const computeSha256 = (text: string): Buffer => createHash("sha256").update(text).digest();
const createForbiddenError = (message: string): HTTPException => new HTTPException(403, { message });

export function isLoopback(host: string): boolean {
  return LOOPBACK_HOSTS.includes(host);
}

export function isWildcard(host: string): boolean {
  return WILDCARD_HOSTS.includes(host);
}

/** Forbids scripts, framing and external resources; allows only the inline stylesheet and same-origin forms. */
export function setSecurityHeaders(): MiddlewareHandler {
  const middleware = secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      styleSrc: [`'sha256-${computeSha256(STYLE).toString("base64")}'`],
      formAction: ["'self'"],
      baseUri: ["'none'"],
      frameAncestors: ["'none'"],
    },
    // With `no-referrer`, a browser would submit same-origin forms with `Origin: null`.
    referrerPolicy: "same-origin",
    strictTransportSecurity: false,
    xFrameOptions: "DENY",
  });
  return (context, next) => {
    context.header("Cache-Control", "no-store");
    return middleware(context, next);
  };
}

/** Returns the hostname of `origin` if its scheme is `http` and its port is `port`. */
function parseHostname(origin: string, port: number): string | undefined {
  const url = URL.parse(origin);
  return url?.protocol === "http:" && Number(url.port || 80) === port ? url.hostname : undefined;
}

/**
 * Validates the `Host` header to prevent DNS rebinding. A wildcard binding accepts any IP literal, which cannot be
 * rebound.
 */
export function requireOwnHost({ host, port }: Binding): MiddlewareHandler {
  return async (context, next) => {
    const hostname = parseHostname(`http://${context.req.header("host")}`, port) ?? "";
    const isAllowed =
      isLoopback(hostname) || (isWildcard(host) ? isIP(hostname.replace(/^\[|\]$/g, "")) > 0 : hostname === host);
    // Plain text, because the error page would disclose the suite name.
    return isAllowed
      ? next()
      : context.text(
          "The Host header does not match this server's address. Open the URL that `digline view` printed.\n",
          403,
        );
  };
}

/** Rejects a cross-origin form submission. A request without an `Origin` header still requires the session cookie. */
export function requireOwnOrigin({ port }: Binding): MiddlewareHandler {
  return (context, next) => {
    const { origin, host } = context.req.header();
    if (origin === undefined || origin === `http://${host}` || isLoopback(parseHostname(origin, port) ?? ""))
      return next();
    throw createForbiddenError(
      `Nothing was promoted: Origin ${quoteText(origin)} is not http://${host}. Submit the form from the viewer.`,
    );
  };
}

/**
 * A single-use `key` in the printed URL, exchanged for a session cookie, so that only the user who started the viewer
 * can promote.
 */
export class LaunchToken {
  readonly key = randomBytes(24).toString("base64url");
  private readonly sessionId = randomBytes(24).toString("base64url");
  private readonly cookieName: string;
  private isUsed = false;

  constructor({ port }: Binding) {
    // Cookies are not scoped by port, so the name includes it.
    this.cookieName = `digline-view-${port}`;
  }

  exchangeForCookie(context: Context, receivedKey: string): Response {
    if (this.isUsed || !matchesSecret(receivedKey, this.key)) {
      throw createForbiddenError(
        "The `launch` key was already used, or belongs to another viewer process. Restart `digline view` for a new one.",
      );
    }
    this.isUsed = true;
    setCookie(context, this.cookieName, this.sessionId, { httpOnly: true, sameSite: "Strict", path: "/" });
    return context.redirect("/", 303);
  }

  readonly requireSessionCookie: MiddlewareHandler = (context, next) => {
    if (matchesSecret(getCookie(context, this.cookieName) ?? "", this.sessionId)) return next();
    throw createForbiddenError(
      "The session cookie is missing or invalid. Promote from the browser that opened the URL that `digline view` printed.",
    );
  };
}

function matchesSecret(received: string, secret: string): boolean {
  return timingSafeEqual(computeSha256(received), computeSha256(secret));
}
