// TOML suites that both tools run against one loopback server.

const formatSuiteHeader = (url, suiteSettings, targetSettings = "") => `[suite]
tenant = "acme"
environment = "test"
name = "support"
cases = "cases.json"
${suiteSettings}

[target]
type = "http"
url = "${url}"
output_path = "output"
cost_path = "usd"
latency_from_response = "ms"
body = { output = "case.vars.output", id = "case.id" }
${targetSettings}
`;

const formatAssertions = (...tables) =>
  tables.map((table) => `\n[[assertions]]\n${table.replaceAll("; ", "\n")}\n`).join("");

/** The server's response, which echoes the request's `output`. */
export const buildResponse = ({ output, id }) => ({
  output,
  usd: 0.0025,
  ms: 40 * [...id].length,
  usage: { input_tokens: 12, output_tokens: 5, cache_read_tokens: 2 },
  calls: [{ tool: "search", status: "success", arguments: { query: id, limit: 3 }, result: "found" }],
  config: { provider: "acme", model: "small", temperature: 0.2, base_url: "https://llm.example.com:8443/v1" },
});

export const buildLiveSuites = (url) => ({
  text: {
    "suite.toml":
      formatSuiteHeader(url, 'artifacts = ["prompt.md"]\npinned = ["prompt.md"]\nrecord_responses = true') +
      formatAssertions(
        'type = "equals"',
        'type = "contains"; needle = "Caffè 😀"; threshold = 1',
        'type = "not_contains"; needle = "STRASSE"; case_sensitive = false; tolerance = 0',
        'type = "affix"; affix = "."; at = "end"',
        'type = "regex"; pattern = \'(?i)^\\w+ \'; name = "opens with a word"',
        'type = "length"; minimum = 2; maximum = 4; unit = "words"',
        'type = "levenshtein"; threshold = 0.75',
        'type = "is_json"; top_level = "object"',
        'type = "pii_absent"',
        'type = "cost_budget"; max_usd = 0.01; tolerance = 0.05',
        'type = "latency_budget"; max_ms = 100; tolerance = 0.1',
        'type = "latency_budget"; max_ms = 100.0; tolerance = 0.1; name = "as a float"',
      ),
    "prompt.md": "Sii gentile 😀\r\n",
    "cases.json": [
      { id: "😀", vars: { output: "Caffè 😀 subito." }, expected: "Caffè 😀 subito." },
      { id: "street", vars: { output: "Straße 1, anna@example.com" }, expected: "Strasse 1" },
      { id: "10", vars: { output: '{"a": 1}' }, expected: "{}" },
      { id: "paused", suspended: "Waits for a policy" },
    ],
  },
  sampled: {
    "suite.toml":
      formatSuiteHeader(url, 'samples = 3\nmin_agreement = "2/3"') +
      formatAssertions(
        'type = "contains"; needle = "yes"; floor_standard_errors = 2',
        'type = "repeated"; samples = 2; min_agreement = 1.0; inner = { type = "levenshtein", tolerance = 0.05 }',
        'type = "accuracy"; over = "contains"; threshold = "1/2"; tolerance = "1/3"; by_group = true',
        ...["precision", "recall", "f1"].map(
          (type) => `type = "${type}"; over = "contains"; threshold = 1; tolerance = 0`,
        ),
      ),
    "cases.json": [
      { id: "a", vars: { output: "yes" }, expected: "yes", label: "positive", group: "～" },
      { id: "b", vars: { output: "no" }, expected: "not", label: "negative", group: "😀" },
      { id: "c", vars: { output: "yes!" }, expected: "yes", canary: true },
    ],
  },
  tools: {
    "suite.toml":
      formatSuiteHeader(
        url,
        "record_responses = true",
        'usage_path = "usage"\ntool_calls_path = "calls"\nconfig_path = "config"',
      ) +
      formatAssertions(
        'type = "tools_called"; expected = ["search"]',
        'type = "tool_called_with"; tool = "search"; arguments = { query = "a", limit = 3.0 }; match = "subset"',
        'type = "json_schema"; schema = { type = "object", properties = { n = { maximum = 1.0, minimum = 0 } } }',
      ),
    "cases.json": [
      { id: "a", vars: { output: { n: 0.5, é: [] } } },
      { id: "b", vars: { output: { n: 2 } } },
    ],
  },
});
