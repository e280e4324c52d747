import { describe, expect, test } from "vitest";
import { computeCheckId } from "../../src/checks/identity.ts";
import * as d from "../../src/checks/index.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildToml, CONTAINS, captureRefusal, loadToml } from "./support.ts";

const limits = { threshold: 0.7, tolerance: 0.05 };
const LIMITS = "threshold = 0.7; tolerance = 0.05";

// The ids and hashes are those that the Python tool 0.34.0 gives the same checks.
describe("ids", () => {
  test.each([
    [CONTAINS, d.contains({ needle: "Northwind Support" }), "e989302a5befb3b2"],
    [`type = "contains"; needle = "Caffè 😀"`, d.contains({ needle: "Caffè 😀" }), "2c644d6d5b7f4983"],
    [
      `type = "latency_budget"; max_ms = 800.0; tolerance = 0`,
      d.latencyBudget({ maxMs: 800, tolerance: 0 }),
      "b0f42e6ea7e15d56",
    ],
    [
      `type = "cost_budget"; max_usd = 0.01; tolerance = 0`,
      d.costBudget({ maxUsd: 0.01, tolerance: 0 }),
      "1ce7dd96f1671c89",
    ],
    [`type = "pii_absent"`, d.piiAbsent(), "26aa28fe0511db05"],
    [
      `type = "repeated"; samples = 3; min_agreement = "2/3"; [assertions.inner]; type = "levenshtein"`,
      d.repeated({ inner: d.levenshtein(), samples: 3, minAgreement: "2/3" }),
      "04966f23403117dd",
    ],
    [`type = "equals"`, d.equals(), "8949d4f38793e974"],
    [`type = "affix"; affix = "."; at = "end"`, d.affix({ affix: ".", at: "end" }), "e891b8af25120981"],
    [`type = "regex"; pattern = '\\d+'`, d.regex({ pattern: "\\d+" }), "f51cb4113514ec2e"],
    [`type = "length"; maximum = 80`, d.length({ maximum: 80 }), "2766df8dcc97aecb"],
    [`type = "is_json"; top_level = "array"`, d.isJson({ topLevel: "array" }), "2387918573ec9949"],
    [`type = "json_schema"; schema = { maxItems = 2 }`, d.jsonSchema({ schema: { maxItems: 2 } }), "589226c32b42bd46"],
    [`type = "tools_called"; expected = []`, d.toolsCalled({ expected: [] }), "384e85532fcbee06"],
    [
      `type = "tool_called_with"; tool = "find"; arguments = { top_k = 3 }`,
      d.toolCalledWith({ tool: "find", arguments: { top_k: 3 } }),
      "e23a7f3b2a31d4b8",
    ],
    [
      `type = "faithfulness"; judge = "openai/m"; ${LIMITS}`,
      d.faithfulness({ judge: "openai/m", ...limits }),
      "98cdb648bc7de3a9",
    ],
  ])("%s, in TOML and in TypeScript", async (table, check, id) => {
    expect((await loadToml(buildToml({ checks: [table] }))).checks[0].id).toBe(id);
    expect(computeCheckId(check)).toBe(id);
  });

  test("a function as judge, and an integer where TypeScript has a float", async () => {
    expect(computeCheckId(d.llmRubric({ rubric: "Is it polite?", judge: () => {}, ...limits }))).toBe(
      "98ac2cbfb4905917",
    );
    const { checks } = await loadToml(buildToml({ checks: [`type = "latency_budget"; max_ms = 800; tolerance = 0`] }));
    expect(checks[0].id).toBe("d0e78b4eeb149101");
  });

  test("a var hashes identically in both formats, and a rubric under any line ending", async () => {
    const checks = [
      `type = "contains"; needle = { var = "q" }`,
      `type = "llm_rubric"; rubric = """a\nb"""; judge = { model = "openai/m", max_tokens = 9 }; ${LIMITS}`,
    ];
    const suite = await loadToml(`\ufeff${buildToml({ checks }).replaceAll("\n", "\r\n")}`, [
      { id: "one", vars: { q: "x" } },
    ]);
    const expectedChecks = [
      d.contains({ needle: d.fromVar("q") }),
      d.llmRubric({ rubric: "a\nb", judge: "openai/m", ...limits }),
    ];
    expect(suite.checks.map(({ id }) => id)).toEqual(expectedChecks.map(computeCheckId));
  });
});

test.each([
  ["", [CONTAINS], "fdd33981b9cb79fc"],
  [
    "timeout = 5; retries = 0; concurrency = 2; record_responses = true; commit_answers = true",
    [CONTAINS],
    "fdd33981b9cb79fc",
  ],
  ["", [`${CONTAINS}; threshold = 1`], "acb9d308a6b56720"],
  [
    `samples = 3; min_agreement = "2/3"`,
    [`${CONTAINS}; floor_standard_errors = 2`, `type = "recall"; over = "contains"; threshold = 1; tolerance = "1/3"`],
    "47b710d13b5cb91f",
  ],
])("config_hash of %j with %j", async (settings, checks, hash) => {
  expect((await loadToml(buildToml({ settings, checks }))).configHashes).toEqual([hash]);
});

test.each([
  [{ settings: "min_agrement = 1" }, /^suite\.toml, \[suite\]: .*Did you mean `min_agreement`/],
  [{ settings: "samples = 3" }, /^suite\.toml: `min_agreement` is missing/],
  [{ settings: `record_responses = "no"` }, /`record_responses` is not valid/],
  [{ settings: "disclosure = {}" }, /requires a TypeScript suite/],
  [{ settings: "name = 1" }, /not valid TOML at line 6/],
  [{ settings: "timeout = “5”" }, /curly quote/],
  [{ settings: "<<<<<<< HEAD" }, /merge conflict at line 6/],
  [{ settings: "timeout = inf" }, /`suite\.timeout` must be a finite number/],
  [{ settings: `${"a.".repeat(500)}a = 1` }, /nested more than/],
  [{ settings: "[asertions]" }, /Did you mean `assertions`/],
  [{ checks: [] }, /`assertions` must be one or more/],
  [{ checks: [], settings: `[assertions]; ${CONTAINS}` }, /each under \[\[assertions\]\]/],
  [
    { checks: [CONTAINS, `${CONTAINS}; case_sensitiv = true`] },
    /#2: contains: .*`case_sensitiv`. Did you mean `case_sensitive`/,
  ],
  [{ checks: [`${CONTAINS}; caseSensitive = true`] }, /`caseSensitive` is not a valid key/],
  [{ checks: [`type = "contain"`] }, /Did you mean `contains`/],
  [{ checks: [`type = "constructor"`] }, /is not a check type/],
  [{ checks: [`needle = "a"`] }, /`type` is missing/],
  [{ checks: [`type = "contains"; needle = 5`] }, /`needle` is not valid/],
  [{ checks: [`type = "regex"; pattern = "("`] }, /#1: regex: the pattern/],
  [{ checks: [`type = "repeated"; inner = { type = "cost_budget" }`] }, /`inner`: cost_budget: `max_usd` is missing/],
  [{ checks: [`type = "tool_called_with"; arguments = { on = 2024-01-01 }`] }, /arguments\.on` is a date/],
  [{ checks: [`type = "length"; maximum = 9007199254740993`] }, /past 2\^53/],
])("%j is refused with snake_case keys in the message", async (parts, message) => {
  expect(await captureRefusal(loadToml(buildToml(parts)))).toMatch(message);
});

test("named targets coexist with the default target", async () => {
  const namedTarget = `[targets.next]; type = "http"; url = "http://127.0.0.1:8099/"; output_path = "text"; body = {}`;
  expect([...(await loadToml(buildToml({ settings: namedTarget }))).targets.keys()]).toEqual(["", "next"]);
});

describe("through the CLI", () => {
  test("a CSV's cells reach the application as text, and each case has its own needle", async () => {
    const { url, requests } = await startServer(({ body }) => ({ text: body }));
    const project = makeProject({
      "suite.toml": buildToml({ url, cases: "cases.csv", checks: [`type = "contains"; needle = { var = "want" }`] }),
      "cases.csv": "ID,q,want\none,0042,0042\ntwo,1e3,1000\n",
    });
    const { results } = project.storedRun(await project.run());
    expect(requests.map(({ body }) => body).sort()).toEqual(['{"vars": "0042"}', '{"vars": "1e3"}']);
    expect(results.map(({ verdicts }) => verdicts[0].status)).toEqual(["pass", "fail"]);
  });

  test("an invalid schema exits 64 before any call", async () => {
    const { url, requests } = await startServer(() => ({ text: "{}" }));
    const project = makeProject({
      "suite.toml": buildToml({ url, checks: [`type = "json_schema"; schema = { type = "objet" }`] }),
      "cases.json": [{ id: "one", vars: { q: "?" } }],
    });
    expect(await project.digline("run")).toMatchObject({ code: 64, stderr: expect.stringContaining("`schema`") });
    expect(requests).toEqual([]);
  });
});
