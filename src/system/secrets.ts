import { MASK, maskKnownFormats } from "./secret-formats.ts";

export { MASK };

/** The length of the shortest substring of a secret that is masked. */
const MIN_FRAGMENT_LENGTH = 8;
/** An unambiguous word may also end a longer one, as in `PGPASSWORD`. */
const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|license|master)key|(?:pg|ssh|db)pass|[_-]pwd?|(?:^|[_-])(?:key|keys|secrets|pass|pat|jwt|bearer|cred(?:ential)?s?|o?auth(?!or(?:s|ity)?(?:$|[_-]))\w*|cookies?|sig(?!nal)\w*))(?:$|[_\d-])/i;
const PASSWORD_NAME = /(?:pass(?:word|wd|phrase)?|_pwd?)$/i;
const NON_SECRET_NAME = /_(?:name|file|path|dir|model|type|user(?:name)?)$/i;
/** A path, a number or a plain word is probably a setting or a placeholder, and registering it would mask ordinary text. */
const SETTING_VALUE = /^(?:.{0,7}|[a-z]{0,11}|\d+|(?:\/[a-z.][\w.-]*){2,})$/;
/** Values that match `SETTING_VALUE`, but are credentials in a variable that matches `PASSWORD_NAME`. */
const SHORT_PASSWORD = /^(?:(?=.*[a-z])(?=.*[^a-z]).{6,7}|\d{8,})$/i;
const HEADER_NAME = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:-(?:[A-Z]?[a-z]+|[A-Z]+))*$/;
/** A partly redacted key, as a provider quotes an invalid one: `sk-ab***wxyz`. */
const REDACTED_KEY = /([\w-]{0,24})(?:\*{3,}|\.{3}|…)([\w-]{0,12})/g;

interface SecretRegistry {
  readonly values: Set<string>;
  /** Each of `values`, raw and in each encoding, longest first. */
  forms: string[];
  /** Every substring of `forms` that has `MIN_FRAGMENT_LENGTH` characters. */
  readonly pieces: Set<string>;
  environmentRead: boolean;
  readonly deferred: (() => void)[];
}

// Global, because a suite may declare its target with another copy of this module. That copy may be another release,
// so the member names of `SecretRegistry` must not change.
const globals = globalThis as { [key: symbol]: SecretRegistry | undefined };
const REGISTRY_KEY = Symbol.for("digline.secrets");
globals[REGISTRY_KEY] ??= { values: new Set(), forms: [], pieces: new Set(), environmentRead: false, deferred: [] };
const registry: SecretRegistry = globals[REGISTRY_KEY];

/** Registers `credential` for `maskSecrets`. A short word, such as `none` or `ollama`, is a placeholder and is ignored. */
export function registerSecret(credential: string): void {
  const [, basicCredentials] = /^\s*Basic +(\S+)/i.exec(credential) ?? [];
  if (basicCredentials)
    registerSecret(/:([ -~]+)$/.exec(Buffer.from(basicCredentials, "base64").toString())?.[1] ?? "");
  const value = credential.trim().replace(/^(?:Bearer|Basic|Token) +/i, "");
  if (/^(?:.{0,3}|[a-z]{0,7})$/i.test(value) || registry.values.has(value)) return;
  registry.values.add(value);
  const bytes = Buffer.from(value);
  // Within a longer base64 string, `value` has one encoding per byte offset modulo 3. The boundary characters vary.
  const base64 = [0, 1, 2].map((offset) =>
    Buffer.from(" ".repeat(offset) + value)
      .toString("base64")
      .slice(offset && offset + 1)
      .replace(/.=+$/, ""),
  );
  const encoded = [encodeURIComponent(bytes.toString()), JSON.stringify(value).slice(1, -1), bytes.toString("hex")];
  const forms = [value, ...[...encoded, ...base64].filter((form) => form.length >= MIN_FRAGMENT_LENGTH)];
  registry.forms = [...new Set([...registry.forms, ...forms])].sort((a, b) => b.length - a.length);
  for (const form of forms)
    for (let index = 0; index + MIN_FRAGMENT_LENGTH <= form.length; index++)
      registry.pieces.add(form.slice(index, index + MIN_FRAGMENT_LENGTH));
}

function looksRandom(value: string): boolean {
  return /^(?=.*\d)(?=.*[a-z])(?=.*[a-z\d]{12})[\w+/=.~-]{16,}$/i.test(value) && !value.includes("//");
}

function toSnakeCase(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2");
}

/** Registers a header or query parameter if `name` denotes a credential or `value` looks randomly generated. */
export function registerIfSecret(name: string, value: string): void {
  if (!looksRandom(value) && !SECRET_NAME.test(toSnakeCase(name))) return;
  registerSecret(value);
  if (/^cookie$/i.test(name))
    for (const [, cookieValue = ""] of value.matchAll(/=([^;]{8,})/g)) registerSecret(cookieValue);
}

export function registerUrlSecrets(url: string): void {
  const { username, password, pathname, searchParams } = new URL(url);
  registerSecret(password || username);
  registerSecret(new URLSearchParams(`=${(password || username).replaceAll("+", "%2B")}`).get("") ?? "");
  for (const segment of pathname.split("/")) registerIfSecret("", segment);
  for (const [name, value] of searchParams) registerIfSecret(name, value);
}

/** Defers `register` until the next `maskSecrets` call, so that a read-only command never runs it. */
export function deferSecretRegistration(register: () => void): void {
  registry.deferred.push(register);
}

/** Call it when a run starts: the environment may have changed since `maskSecrets` last read it. */
export function invalidateEnvironmentSecrets(): void {
  registry.environmentRead = false;
}

function registerEnvironmentSecrets(): void {
  registry.environmentRead = true;
  for (const [name, value = ""] of Object.entries(process.env))
    for (const secret of findVariableSecrets(toSnakeCase(name), value)) registerSecret(secret);
}

/** Returns the credentials in the environment variable `name`: its whole `value`, or parts of it. */
function findVariableSecrets(name: string, value: string): string[] {
  const urlPassword = /:\/\/[^/:@]*:([^/]+)@/.exec(value)?.[1] ?? "";
  // The pairs of a query, a connection string or a list of headers.
  const pairs = value.matchAll(/(?:^|[?&;,{])\s*"?([\w-]{1,64})(?:=|":\s*"|: )([^&;,"]+)/g);
  const secrets = [urlPassword, ...pairs.flatMap(([, key = "", part = ""]) => (isSecretName(key) ? [part] : []))];
  if (value.includes("://")) {
    // A DSN has its key in the username, and a webhook in the path.
    const parts = /webhook/i.test(name) ? value.split("/").slice(3) : [/:\/\/([^/:@]+)@/.exec(value)?.[1] ?? ""];
    secrets.push(...parts.filter(looksRandom));
  } else if (/_headers?$/i.test(name)) {
    // `AUTH_HEADER` holds a header's name, its value, or both.
    if (isSecretName(name) && !HEADER_NAME.test(value)) secrets.push(value.replace(/^[\w-]+: */, ""));
  } else if (isSecretName(name)) {
    if (PASSWORD_NAME.test(name) && SHORT_PASSWORD.test(value)) return [value];
    secrets.push(value);
  }
  return secrets.filter((secret) => !SETTING_VALUE.test(secret));
}

function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !NON_SECRET_NAME.test(name);
}

/** Returns `text` with every known credential masked. Call it before truncating `text`. */
export function maskSecrets(text: string): string {
  if (!registry.environmentRead) registerEnvironmentSecrets();
  while (registry.deferred.length > 0) registry.deferred.pop()?.();
  let masked = text;
  for (const form of registry.forms) if (masked.includes(form)) masked = masked.replaceAll(form, MASK);
  masked = maskKnownFormats(masked);
  if (registry.values.size === 0) return masked;
  if (/\*{3}|\.{3}|…/.test(masked)) masked = masked.replace(REDACTED_KEY, maskRedactedKey);
  return masked.replace(/\S{8,4096}/g, maskFragments);
}

function maskRedactedKey(quoted: string, prefix: string, suffix: string): string {
  const matchesSecret = (value: string): boolean =>
    value.length >= 16 &&
    ((prefix.length >= 6 && value.startsWith(prefix)) || (suffix.length >= 4 && value.endsWith(suffix)));
  return [...registry.values].some(matchesSecret) ? MASK : quoted;
}

/** Masks each substring that `word` shares with a secret, unless it is short and could be a word or a number. */
function maskFragments(word: string): string {
  let [masked, copiedLength] = ["", 0];
  for (let start = 0; start + MIN_FRAGMENT_LENGTH <= word.length; start++) {
    let end = start;
    while (registry.pieces.has(word.slice(end, end + MIN_FRAGMENT_LENGTH))) end++;
    if (end === start) continue;
    const fragment = word.slice(start, end + MIN_FRAGMENT_LENGTH - 1);
    if (fragment.length >= 12 || /\d[a-z]|[a-z]\d/i.test(fragment) || /[a-z][A-Z]/.test(fragment)) {
      masked += word.slice(copiedLength, start) + MASK;
      copiedLength = start + fragment.length;
    }
    start = end;
  }
  return masked + word.slice(copiedLength);
}

/** Returns `text` masked, on one line and truncated to 300 characters, for use in an error message. */
export function formatExcerpt(text: string): string {
  const line = maskSecrets(text.slice(0, 8192)).replace(/\s+/g, " ").trim();
  return line.length > 300 ? `${[...line].slice(0, 299).join("")}…` : line;
}
