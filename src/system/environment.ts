import { Refusal } from "../util/errors.ts";
import { isHttpUrl } from "../util/options.ts";
import { registerSecret } from "./secrets.ts";

/** Returns the trimmed value, or `undefined` if it is blank: CI sets a secret to "" when it withholds it from a fork. */
export function getEnvVariable(name: string): string | undefined {
  return (Object.hasOwn(process.env, name) && process.env[name]?.trim()) || undefined;
}

export function requireEnvVariable(name: string, requiredBy: string): string {
  const value = getEnvVariable(name);
  if (value !== undefined) return value;
  throw new Refusal("missing_dependency", `${requiredBy} needs ${name}, which is not set.`, {
    remedy: "Export it, or add it to .env in the project's root.",
  });
}

/** Returns the credential in the variable `name`, and registers it for masking. */
export function requireSecret(name: string, requiredBy: string): string {
  const value = requireEnvVariable(name, requiredBy);
  registerSecret(value);
  if (/^[ -~]+$/.test(value)) return value;
  throw new Refusal(
    "missing_dependency",
    "contains a line break or another character that is invalid in an HTTP header.",
    {
      location: name,
      remedy: "Set it again, with printable ASCII characters only.",
    },
  );
}

/** `url` comes from the variable `name`. The refusal omits it, because it may contain a credential. */
export function assertEnvUrl(name: string, url: string): void {
  if (isHttpUrl(url)) return;
  throw new Refusal("missing_dependency", "must be a URL that starts with http:// or https://.", {
    location: name,
    remedy: "Correct it in the environment, or in .env in the project's root.",
  });
}
