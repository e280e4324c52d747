// Credentials that are recognised by their format alone. Every quantifier is bounded, so matching takes linear time.

export const MASK = "***";

/** Key formats by issuer. Each is long enough that no word or identifier matches it. */
const KEY_FORMATS: Readonly<Record<string, RegExp>> = {
  "OpenAI, Anthropic, OpenRouter, DeepSeek, Langfuse": /sk-(?=[\w-]{0,60}[\d*])[\w*-]{20,4096}/,
  "Stripe, Clerk": /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,256}/,
  "Hugging Face, Groq, Replicate, npm, Notion, Linear": /(?:hf|gsk|r8|npm|ntn|lin_api)_[A-Za-z\d]{30,256}/,
  "xAI, Perplexity, Tavily": /(?:xai|pplx|tvly(?:-dev|-prod)?)-[A-Za-z\d]{32,256}/,
  "NVIDIA, Pinecone, LangSmith, Figma": /(?:nvapi-|pcsk_|lsv2_(?:pt|sk)_|figd_)[\w-]{40,256}/,
  AWS: /A[KS]IA[A-Z\d]{16}|ABSK[A-Za-z\d+/]{100,512}={0,2}/,
  Google: /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{30,4096}/,
  GitHub: /gh[pousr]_\w{36,256}|github_pat_\w{60,256}/,
  "GitLab, Docker": /(?:glpat-|dckr_pat_)(?=[\w-]{0,26}[A-Z\d])[\w-]{20,256}/,
  Slack:
    /(?:xox[abeoprs]|xapp)-\d[A-Za-z\d-]{16,256}|(?<=hooks\.slack\.com\/services\/)T\w{8,12}\/B\w{8,12}\/\w{20,64}/,
  "Shopify, DigitalOcean, Databricks, Supabase": /(?:shp(?:at|ca|pa|ss)_|do[opr]_v1_|dapi|sbp_)[a-f\d]{32,64}/,
  Vercel: /vc[aikpr]_[A-Za-z\d]{24,256}/,
  SendGrid: /SG\.[\w-]{22}\.[\w-]{43}/,
  PyPI: /pypi-AgE[\w-]{50,4096}/,
  Vault: /hv[bs]\.[\w-]{90,512}/,
  JWT: /eyJ[\w-]{8,512}\.eyJ[\w-]{8,4096}\.[\w-]{16,1024}/,
  "Authorization header":
    /(?<=Bearer )(?=\D{0,60}\d)[\w.~+/=-]{20,4096}|(?<=[Aa]uthorization["']?: ["']?Basic )(?=[a-z]{0,60}[A-Z\d])[A-Za-z\d+/]{12,4096}={0,2}/,
};

// In JSON text, a key may follow an escape such as `\n`, where there is no word boundary.
const KEY_PATTERN = new RegExp(
  `(\\b|\\\\[nrt])(?:${Object.values(KEY_FORMATS)
    .map(({ source }) => source)
    .join("|")})`,
  "g",
);
const PRIVATE_KEY_PATTERN = /(?<=-----BEGIN [A-Z ]{0,10}PRIVATE KEY-----)[A-Za-z\d+/=\s\\]{64,16384}/g;

/** `scheme://user:password@host`. The lookaheads exclude a port before an `@` in the path, and an image digest. */
const URL_PASSWORD_PATTERN =
  /(:(?:\\?\/){2}[^\s/:?#"[]{0,256}:)(?!(?:\d{1,5}|port)[/\\?#,;)'])([^\s/"]{1,256}|[^\s@"]{1,256})(?=@(?!sha\d)[\w[])/g;
/** A password in a query or a connection string, and a long key in a query. */
const URL_PARAMETER_PATTERN =
  /([?&;](?:password|passwd|pwd)=|[?&](?:api[_-]?key|access_token|client_secret)=(?=[\w%.~+/=-]{16})(?=\D{0,60}\d))([^\s&;"'<>\\`)]{1,4096})/gi;
/** What documentation writes in place of a password: a template variable, a run of `x` or `*`, or the word itself. */
const PLACEHOLDER_PATTERN =
  /^(?:[<[{].*[>\]}]|\$?\{.*|\$[A-Z_]+|%s|[x*.…]+|(?:(?:my|your|db)[_-]?)?(?:pass(?:word|wd)?|pwd?|secret|token))[.,]?$/i;

/** Returns `text` with each key of a known format, and each password in a URL, replaced by `MASK`. */
export function maskKnownFormats(text: string): string {
  let masked = text.replace(KEY_PATTERN, (key, prefix: string) => (/[_-]x{16,}$/i.test(key) ? key : prefix + MASK));
  if (masked.includes("PRIVATE KEY")) masked = masked.replace(PRIVATE_KEY_PATTERN, MASK);
  if (masked.includes("@")) masked = masked.replace(URL_PASSWORD_PATTERN, maskPassword);
  return masked.includes("=") ? masked.replace(URL_PARAMETER_PATTERN, maskPassword) : masked;
}

function maskPassword(match: string, prefix: string, password: string): string {
  return PLACEHOLDER_PATTERN.test(password) ? match : prefix + MASK;
}
