import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  invalidateEnvironmentSecrets,
  maskSecrets,
  registerIfSecret,
  registerSecret,
} from "../../src/system/secrets.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildTomlSuite, PROVIDERS, sendResponse, setEnv } from "./support.ts";

const encodeBase64 = (text) => Buffer.from(text).toString("base64");

/** The encodings in which an error response may echo `key`. */
const buildEchoes = (key) => [
  key,
  encodeURIComponent(key),
  key.replaceAll("/", "\\/"),
  Buffer.from(key).toString("hex"),
  ...["", "u:", "me:", "you:"].map((user) => encodeBase64(user + key)),
  `${key.slice(0, 14)} [cut]`,
  `${key.slice(0, 6)}********${key.slice(-4)}`,
  `...${key.slice(-4)}`,
];

function expectMasked(text, key) {
  const inBase64 = [0, 1, 2].map((skip) => encodeBase64(key.slice(skip)).slice(0, 12));
  const traces = [key.slice(0, 8), key.slice(-8), `*${key.slice(-4)}`, `.${key.slice(-4)}`, ...inBase64];
  for (const trace of [...traces, Buffer.from(key).toString("hex").slice(0, 16)]) expect(text).not.toContain(trace);
}

describe("maskSecrets", () => {
  test("masks a key in every encoding", async () => {
    await fc.assert(
      fc.property(fc.stringMatching(/^[A-Za-z0-9]{15}[+/][A-Za-z0-9]{8,30}$/), (key) => {
        registerSecret(key);
        for (const echo of buildEchoes(key)) expectMasked(maskSecrets(`Bad key "${echo}".`), key);
      }),
      { numRuns: 25 },
    );
  });

  test("masks unregistered keys of a known format", () => {
    const text = `upstream: sk-proj-${"a1".repeat(20)}, sk-abc12${"*".repeat(30)}wxyz, Bearer ${"b2".repeat(12)}`;
    expect(maskSecrets(text)).toBe("upstream: ***, ***, Bearer ***");
  });

  test("masks a key of each prefix, also after an escape in JSON text", async () => {
    const prefixes = "sk_live_ rk_test_ whsec_ hf_ gsk_ r8_ npm_ xai- pplx- nvapi- pcsk_ glpat- ghp_ xoxb-1".split(" ");
    await fc.assert(
      fc.property(fc.constantFrom(...prefixes), fc.stringMatching(/^[A-Z][A-Za-z0-9]{40,60}$/), (prefix, body) => {
        expect(maskSecrets(`key=${prefix}${body}, "a\\n${prefix}${body}"`)).toBe('key=***, "a\\n***"');
      }),
    );
  });

  test.each([
    ["postgres://app:hunter2@db/app", "postgres://app:***@db/app"],
    ["redis://:p%40ss!@cache:6379, then", "redis://:***@cache:6379, then"],
    ["amqp://me@corp.test:a@b#c@[::1]/", "amqp://me@corp.test:***@[::1]/"],
    ["https://app:Ab1/Cd2+@host.test/", "https://app:***@host.test/"],
    ["https://app:12345678@host.test/", "https://app:***@host.test/"],
    ["mysql:\\/\\/app:swordfish@db", "mysql:\\/\\/app:***@db"],
    ["jdbc:mysql://db/app?user=me&password=hunter2&ssl=1", "jdbc:mysql://db/app?user=me&password=***&ssl=1"],
    [`Authorization: Basic ${encodeBase64("me:swordfish")}`, "Authorization: Basic ***"],
    [`eyJ${"a1".repeat(8)}.eyJ${"b2".repeat(20)}.${"c3".repeat(20)}`, "***"],
    [`-----BEGIN PRIVATE KEY-----\n${"Ab1+".repeat(40)}\n-----END`, "-----BEGIN PRIVATE KEY-----***-----END"],
  ])("masks the credential in %s", (text, expected) => {
    expect([maskSecrets(text), maskSecrets(expected)]).toEqual([expected, expected]);
  });

  test.each([
    "postgres://user:password@localhost/db or https://USER:<token>@host.test or redis://:$REDIS_PASSWORD@cache",
    "http://localhost:3000/@scope/name http://host.test:80?to=me@corp.test http://[::1]:80/@me ssh://git@host.test:22/a",
    '{"url":"http://host.test:80","mail":"me@corp.test"} docker://alpine:3.18@sha256:abc',
    "hf_hub_download npm_config_user_agent sk_live_xxxxxxxxxxxxxxxxxxxxxxxx xai-grok-4-fast-reasoning ?api_key=YOUR_API_KEY_HERE",
  ])("leaves %s unchanged", (text) => expect(maskSecrets(text)).toBe(text));

  test.each([
    ["PGPASSWORD", "Tr0ub4dor&3", "Tr0ub4dor&3"],
    ["MYSQL_PWD", "falcon7", "falcon7"],
    ["SSHPASS", "Wn4-rT8-kQ1", "Wn4-rT8-kQ1"],
    ["API_AUTHORIZATION", "Token Ju7Hy6Gt5Fr4", "Ju7Hy6Gt5Fr4"],
    ["AUTH_HEADER", "Authorization: Bearer Lo9Ki8Mj7Nh6", "Lo9Ki8Mj7Nh6"],
    ["AUTH_HEADER", `Basic ${encodeBase64("me:Vb5Cx4Zs3")}`, "Vb5Cx4Zs3"],
    ["OTEL_EXPORTER_OTLP_HEADERS", "team=eval,api-key=Qa1Ws2Ed3Rf4", "Qa1Ws2Ed3Rf4"],
    ["SQL_CONNECTION", "Server=db;Password=Yh6Uj7Ik8;", "Yh6Uj7Ik8"],
    ["SENTRY_DSN", "https://0f1e2d3c4b5a69788796@errors.test/1", "0f1e2d3c4b5a69788796"],
  ])("masks the credential in %s", (name, value, secret) => {
    setEnv({ [name]: value });
    invalidateEnvironmentSecrets();
    expect(maskSecrets(`rejected ${secret} twice`)).toBe("rejected *** twice");
  });

  test("handles 8 MB of text without whitespace", () => {
    registerSecret("Zq81Lm4Xv7Tb2Rk9");
    expect(maskSecrets(`sk-1${"a".repeat(8e6)} Zq81Lm4Xv7Tb2Rk9`).replaceAll("a", "")).toBe("*** ***");
  });

  test("leaves settings and ordinary text unchanged", () => {
    setEnv({
      MAX_TOKENS: "12345678",
      TOKEN_FILE: "tokens.json",
      DB_PASSWORD: "postgres",
      GIT_AUTHOR_NAME: "Northwind Bot",
    });
    setEnv({
      SSH_AUTH_SOCK: "/tmp/agent/socket",
      TOKEN_URL: "https://login.test/token",
      OLDPWD: "/northwind",
      AUTH_HEADER: "Authorization",
      API_KEY_HEADER: "X-Api-Key",
      AUTHOR: "Northwind Bot",
      APP_SECRET: "my-shipping-secret-9",
    });
    invalidateEnvironmentSecrets();
    registerIfSecret("Accept", "application/json");
    registerIfSecret("Authorization", "Bearer free");
    registerIfSecret("X-Tenant", "northwind");
    const text =
      "Authorization, X-Api-Key, /northwind, Northwind Bot: northwind's postgres, 12345678, tokens.json, /tmp/agent/socket, https://login.test/token, " +
      "application/json... free shipping *** a task-oriented-dialogue-system-2 and Bearer authentication-is-required";
    expect(maskSecrets(`${text} my-shipping-secret-9`)).toBe(`${text} ***`);
  });
});

describe("no key reaches the terminal, a journal or a stored document", () => {
  const KEYS = {
    header: "Hd7q+Lm4Xv/Tb2Rk9Wd5n3Pc",
    dotEnv: "Ev3n8Yu1Qa6Zs0Xd4Cf7Vg2B",
    password: "Pw5t9Jk2Mn7Bh4Gv1Fc8Dx3S",
    query: "Qy6r1Ui8Op3As5Df0Gh7Jk4L",
  };
  const cases = ["fails", "says", "last"].map((id) => ({ id, vars: { q: id } }));

  /** Returns all that a run prints and writes, including a snapshot of its journal during the last case. */
  async function captureRunOutput(buildFiles, handleRequest, env = {}) {
    let journal = {};
    const { url } = await startServer((request, response) => {
      if (request.body.includes("last")) journal = project.snapshot();
      return handleRequest(request, response);
    });
    const project = makeProject({ "cases.json": cases, ...buildFiles(url) });
    const { code, stdout, stderr } = await project.start(["run", "--concurrency", "1"], env).done;
    expect(code, stderr).toBe(0);
    expect(JSON.stringify(journal)).toContain("***");
    return {
      text: JSON.stringify([stdout, stderr, journal, project.snapshot()]),
      run: project.storedRun(stdout.trim()),
    };
  }

  test.each(Object.entries(KEYS))("from an HTTP target's %s", async (_, key) => {
    const echoedText = buildEchoes(key).join(" ");
    const buildFiles = (url) => ({
      ".env": `APP_ACCESS=${KEYS.dotEnv}`,
      "notes.md": `Call it with ${key}.`,
      "suite.toml": buildTomlSuite(
        `type = "http"
url = "${url.replace("//", `//me:${KEYS.password}@`)}/ask?code=${KEYS.query}"
headers = { X-Api-Key = "${KEYS.header}", X-Access = { env = "APP_ACCESS" } }
output_path = "text"
config_path = "system"
body = { q = "case.id" }`,
        { suite: 'record_responses = true\nartifacts = ["notes.md"]' },
      ),
    });
    const { text, run } = await captureRunOutput(buildFiles, ({ body }, response) =>
      body.includes("fails")
        ? sendResponse(response, 401, echoedText)
        : { text: echoedText, system: { provider: "p", model: `m-${key}` } },
    );
    expectMasked(text, key);
    expect(run.target_config.values.model).toBe("m-***");
  });

  test("from a provider's error response, while the model still gets the prompt as written", async () => {
    const { openai } = PROVIDERS;
    const key = KEYS.dotEnv;
    const buildFiles = (url) => ({
      "prompt.md": `{q} ${key}`,
      "suite.toml": buildTomlSuite(
        `type = "provider"\nprovider = "openai/m"\nbase_url = "${url}"\nprompt_file = "prompt.md"`,
        {
          suite: "record_responses = true",
        },
      ),
    });
    const handleRequest = ({ body }, response) =>
      body.includes("fails")
        ? sendResponse(response, 401, openai.buildError(buildEchoes(key).join(" ")))
        : openai.buildResponse(body.includes(key) ? `Paris ${key}` : "Rome");
    const { text, run } = await captureRunOutput(buildFiles, handleRequest, { OPENAI_API_KEY: key });
    expectMasked(text, key);
    expect(run.results.map(({ verdicts }) => verdicts[0].status)).toEqual(["error", "pass", "pass"]);
  });

  test("from the suite's own code", async () => {
    const env = { SEARCH_API_KEY: KEYS.query, DATABASE_URL: `postgres://app:${KEYS.password}@db/app` };
    const secretsExpression = "[process.env.SEARCH_API_KEY, process.env.DATABASE_URL].join()";
    const project = makeProject({
      "suite.ts":
        buildSuiteSource(`recordResponses: true, cases: [{ id: "a" }, { id: "b", suspended: ${secretsExpression} }],
        target: () => ({ output: { said: ${secretsExpression} }, toolCalls: [{ tool: "t", arguments: { said: ${secretsExpression} } }] }),
        assertions: [d.custom({ name: "c", score: () => ({ score: 1, reason: ${secretsExpression}, metadata: { [${secretsExpression}]: [${secretsExpression}] } }) })]`),
      "broken.ts": `throw new Error(${secretsExpression});`,
    });
    const run = await project.start(["run", "--meta", `note=${KEYS.query}`], env).done;
    const broken = await project.start(["run", "--suite", "broken.ts"], env).done;
    expect([run.code, broken.code]).toEqual([0, 64]);
    for (const key of [KEYS.query, KEYS.password]) expectMasked(JSON.stringify([run, broken, project.snapshot()]), key);
  });
});
