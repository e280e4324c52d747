import { validateHeaderName, validateHeaderValue } from "node:http";
import type { Case } from "../../core/run/case.ts";
import { assertEnvUrl, requireEnvVariable, requireSecret } from "../../system/environment.ts";
import { createHttpClient, sendWithRedirects } from "../../system/http-client.ts";
import { assertReachable } from "../../system/http-preflight.ts";
import { formatExcerpt, invalidateEnvironmentSecrets, registerUrlSecrets } from "../../system/secrets.ts";
import { mapValues } from "../../util/collections.ts";
import { getErrorMessage, quoteText, Refusal } from "../../util/errors.ts";
import type { OpenTarget, TargetContext } from "../target.ts";
import type { HttpTargetOptions } from "./options.ts";
import type { BodyBuilder } from "./request-body.ts";
import { parseHttpAnswer } from "./response.ts";

export async function openHttpTarget(
  options: HttpTargetOptions,
  buildBody: BodyBuilder,
  { cases, signal }: TargetContext,
): Promise<OpenTarget> {
  invalidateEnvironmentSecrets();
  const url = resolveUrl(options);
  const headers = { "Content-Type": "application/json", ...mapValues(options.headers ?? {}, resolveHeaderValue) };
  const send = createHttpClient(url);
  if (cases.length > 0) {
    if (typeof options.body !== "function") assertBodyBuildsForAnyCase(cases, buildBody);
    await assertReachable(send, url, { label: "The target", timeoutSeconds: options.timeout, signal });
  }
  return {
    timeoutSeconds: options.timeout,
    defaultTimeoutSeconds: 30,
    async call(testCase, callOptions) {
      const body = await buildBody(testCase);
      const response = await sendWithRedirects(send, {
        method: "POST",
        url,
        headers,
        body,
        signal: callOptions.signal,
      });
      const { status, text } = response;
      if (status >= 200 && status < 300) return parseHttpAnswer(text, body, options);
      const message = [`HTTP ${status}`, formatExcerpt(text)].filter(Boolean).join(": ");
      throw Object.assign(new Error(message), { status, headers: response.headers });
    },
  };
}

function resolveUrl({ url }: HttpTargetOptions): URL {
  if (typeof url === "string") return new URL(url);
  const resolvedUrl = (url.prefix ?? "") + requireEnvVariable(url.env, "The target's `url`");
  assertEnvUrl(url.env, resolvedUrl);
  registerUrlSecrets(resolvedUrl);
  return new URL(resolvedUrl);
}

function resolveHeaderValue(declared: NonNullable<HttpTargetOptions["headers"]>[string], name: string): string {
  const headerLabel = `The target's header ${quoteText(name)}`;
  const value =
    typeof declared === "string" ? declared : (declared.prefix ?? "") + requireSecret(declared.env, headerLabel);
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch {
    throw new Refusal(
      "invalid_input",
      `${headerLabel} has a character in its name or value that HTTP does not allow.`,
      { remedy: "Remove the character from `headers`." },
    );
  }
  return value;
}

/** A case that lacks a referenced value errors individually. If every case lacks one, `body` is invalid. */
function assertBodyBuildsForAnyCase(cases: readonly Case[], buildBody: BodyBuilder): void {
  let firstError: string | undefined;
  for (const testCase of cases) {
    try {
      return void buildBody(testCase);
    } catch (error) {
      firstError ??= `for ${quoteText(testCase.id)}, ${getErrorMessage(error)}`;
    }
  }
  throw new Refusal("invalid_input", `The target's \`body\` cannot be built for any case: ${firstError}`, {
    remedy: "Correct the reference in `body`, or add the value to the cases.",
  });
}
