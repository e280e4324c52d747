import fs from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildScoredSuite, createApprovedProject, WORSE } from "../ci/support.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, CLI, makeProject } from "../support/project.ts";

async function connectClient(root, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  const args = [CLI, "mcp", "--root", root, ...flags];
  const protocolErrors = [];
  client.onerror = (error) => protocolErrors.push(error);
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  onTestFinished(() => client.close());
  /** The response, or `{ error }`. */
  const call = async (name, input = {}, options = {}) => {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input }, options);
    expect(protocolErrors).toEqual([]);
    if (isError) return { error: content[0].text };
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return structuredContent;
  };
  return { client, call };
}

test("only run writes, and no tool promotes, registers or deletes", async () => {
  const { client } = await connectClient(makeProject().root);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "list_suites list_runs get_run get_baseline compare diff explain findings log run",
  );
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name)).toEqual(["run"]);
  expect(tools.find(({ name }) => name === "diff").inputSchema).toMatchObject({
    required: ["run1", "run2"],
    properties: { suite: { type: "string", description: expect.stringContaining("suite file") } },
  });
  await expect(client.callTool({ name: "promote" })).rejects.toThrow("no tool promote");
});

test("responses equal those of --json, name the terminal's baseline key, and hold no reason or answer", async () => {
  const project = await createApprovedProject();
  const key = await project.score(WORSE).run();
  const { call } = await connectClient(project.root);
  const before = project.snapshot();
  const equivalentCommands = {
    compare: [{}, "compare --json full"],
    list_runs: [{}, "list --json"],
    explain: [{}, "explain --json"],
    diff: [{ run1: "baseline", run2: "latest" }, "diff baseline latest --json full"],
    log: [{}, "log --json"],
    findings: [{ check: "quality" }, "findings --check quality --json"],
  };
  const responses = { get_run: await call("get_run"), get_baseline: await call("get_baseline", { suite: "support" }) };
  for (const [name, [input, command]] of Object.entries(equivalentCommands)) {
    const [response, cli] = await Promise.all([call(name, input), project.digline(...command.split(" "))]);
    expect(response).toEqual(cli.json());
    responses[name] = response;
  }
  expect(responses.compare).toMatchObject({ exit_code: 1, baseline_key: project.baselineKey });
  expect((await project.digline("compare")).stdout).toContain(`against baseline ${responses.compare.baseline_key}\n`);
  expect([responses.get_run.key, responses.get_baseline.key]).toEqual([key, project.baselineKey]);
  expect(responses.get_run.results[0].verdicts[0].score).toBe(0.78);
  expect(JSON.stringify(responses)).not.toContain("secret");
  expect(project.snapshot()).toEqual(before);
});

test("run calls nothing until the exact number is acknowledged", async () => {
  const project = await createApprovedProject();
  const { call } = await connectClient(project.root);
  for (const input of [{}, { acknowledge_calls: 4 }]) {
    expect((await call("run", input)).error).toContain("acknowledge_calls: 3");
  }
  expect((await call("run", { acknowledge_call: 3 })).error).toContain("unknown key");
  expect(project.exists("calls.txt")).toBe(false);
  const onprogress = vi.fn();
  const { key } = await call("run", { acknowledge_calls: 3 }, { onprogress });
  expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 3 });
  expect(project.read("calls.txt")).toBe("xxx");
  expect(project.read(`.digline/acme/runs/support/.evidence/${key}.json`)).toContain("mcp/full");
});

test("an edited import is seen by the next call, and a suite that prints or exits affects no other call", async () => {
  const source = buildSuiteSource(
    'cases: [{ id: "a" }], target: () => reply, assertions: [d.contains({ needle: "yes" })]',
    'import { reply } from "./app.mjs"; console.log("noise");',
  );
  const project = makeProject({ "suite.ts": source, "app.mjs": 'export const reply = "yes";' });
  await project.approve();
  const { call } = await connectClient(project.root);
  const runGate = async () =>
    (await call("compare", { run: (await call("run", { acknowledge_calls: 1 })).key })).exit_code;
  expect(await runGate()).toBe(0);
  project.write({ "app.mjs": "export let reply; process.exit(0);" });
  expect((await call("compare")).error).toContain("ended with 64");
  project.write({ "app.mjs": 'export const reply = "no";' });
  expect(await runGate()).toBe(1);
});

test("cancelling a run stops it, unfinished", async () => {
  const target =
    '() => { fs.writeFileSync("pid", String(process.pid)); return new Promise((done) => setTimeout(done, 1e6)); }';
  const fields = `cases: [{ id: "a" }], target: ${target}, assertions: [d.contains({ needle: "a" })]`;
  const project = makeProject({ "suite.ts": buildSuiteSource(fields, 'import fs from "node:fs";') });
  const { call } = await connectClient(project.root);
  const cancel = new AbortController();
  const running = call("run", { acknowledge_calls: 1 }, { signal: cancel.signal });
  await vi.waitFor(() => expect(project.read("pid")).not.toBe(""), 60_000);
  cancel.abort();
  await expect(running).rejects.toThrow();
  await vi.waitFor(() => expect(() => process.kill(Number(project.read("pid")), 0)).toThrow(), 60_000);
  expect(await call("list_runs")).toMatchObject({ runs: [], unfinished: [expect.any(String)] });
});

test("no path or link leaves the root, and --tenant holds", async () => {
  const outer = makeProject({ "outside.suite.ts": 'throw new Error("it was loaded")', "app/notes.txt": "" });
  outer.store({ baseline: buildRun({ a: createVerdict(1) }) });
  fs.symlinkSync(outer.path("outside.suite.ts"), outer.path("app/suite.ts"));
  fs.symlinkSync(outer.root, outer.path("app/up"));
  const { call } = await connectClient(outer.path("app"), "--tenant", "other");
  expect(await call("list_suites")).toMatchObject({ files: [], stored: [] });
  for (const suite of [undefined, "suite.ts", "../outside.suite.ts", outer.path("gone.ts"), "up/outside.suite.ts"]) {
    expect((await call("list_runs", { suite })).error).toContain("outside this server's root");
  }
  outer.write({ "app/b.suite.ts": buildScoredSuite(), "app/scores.json": { a: 1 } });
  expect((await call("list_runs", { suite: "b.suite.ts" })).error).toContain('--tenant is "other"');
  fs.symlinkSync(outer.path(".digline"), outer.path("app/.digline"));
  expect((await call("get_baseline", { suite: "support" })).error).toContain("outside this server's root");
});

test("a large response is paginated, with the regression first and the verdict on each", async () => {
  const buildCases = (lastScore) =>
    Array.from({ length: 300 }, (_, index) =>
      buildCase(`case-${1000 + index}`, [createVerdict(index === 299 ? lastScore : 0.9)]),
    );
  const huge = buildRun([buildCase("x".repeat(100_000), [createVerdict(1)])]);
  const project = makeProject().store({ baseline: buildRun(buildCases(0.9)), runs: [huge, buildRun(buildCases(0.6))] });
  const { call } = await connectClient(project.root);
  const caseIds = [];
  for (let offset = 0; offset !== null;) {
    const page = await call("compare", { offset });
    expect(JSON.stringify(page).length).toBeLessThanOrEqual(40_000);
    expect(page).toMatchObject({ exit_code: 1, truncated: { list: "deltas", total: 300, shortened: [] } });
    caseIds.push(...page.deltas.map(({ case_id }) => case_id));
    offset = page.truncated.next_offset;
  }
  expect([caseIds[0], caseIds.length, new Set(caseIds).size]).toEqual(["case-1299", 300, 300]);
  const { key } = (await call("list_runs")).runs[1];
  expect((await call("get_run", { run: key })).truncated.shortened).toEqual(["case_id"]);
});

test("a call that was sent before stdin ended is answered, and then the server exits", async () => {
  const { child, done } = makeProject().start(["mcp"]);
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_suites" } };
  child.stdin.end(`${JSON.stringify(request)}\n`);
  const result = await done;
  expect([result.code, result.json().result.structuredContent.files]).toEqual([0, []]);
});

test("a client that requires protocol 2026-07-28 connects", async () => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const args = [CLI, "mcp", "--root", makeProject().root];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  expect((await client.callTool({ name: "list_suites" })).structuredContent.files).toEqual([]);
});

test("an oversized message ends the server, and does not leave the client waiting", async () => {
  const { child, done } = makeProject().start(["mcp"]);
  child.stdin.on("error", () => {}).write("x".repeat(11 * 1024 * 1024));
  expect((await done).signal).toBeNull();
});
