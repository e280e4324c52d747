import { once } from "node:events";
import { appendFileSync, cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { makeProject, REPO, startProcess } from "../support/project.ts";

/** A copy of an example with its first run approved, and its server running if it has one. */
async function createApprovedExample(name, ...flags) {
  const project = makeProject();
  cpSync(join(REPO, "examples", name), project.root, {
    recursive: true,
    filter: (path) => basename(path) !== ".digline",
  });
  const server =
    project.exists("server.mjs") &&
    startProcess(process.execPath, ["server.mjs"], { cwd: project.root, env: { PORT: "0" } });
  const url = server ? String(await once(server.child.stdout, "data")).trim() : "";
  let commandCount = 0;
  const digline = (...args) => project.start(args, { APP_URL: url, SEED: String(commandCount++) }).done;
  await digline("run", ...flags);
  expect((await digline("promote", "--run", "latest", "--replacing", "none")).code).toBe(0);
  expect((await digline("gate", ...flags)).code).toBe(0);
  const expectRegression = async (...gateFlags) => {
    const { code, stdout } = await digline("gate", ...gateFlags);
    expect(code).toBe(1);
    return stdout;
  };
  return { ...project, digline, expectRegression };
}

test("the demo goes green, then red for the refund case alone, and leaves nothing behind", async () => {
  const [exampleDirectory, tempProject] = [join(REPO, "examples/support-bot"), makeProject()];
  const initialFiles = readdirSync(exampleDirectory);
  const { code, stdout } = await startProcess(process.execPath, [join(exampleDirectory, "demo.mjs")], {
    cwd: REPO,
    env: { TMPDIR: tempProject.root },
  }).done;
  expect(code).toBe(0);
  expect(stdout.match(/^▼.*/gm)).toEqual(["▼ refund-window · helpfulness  0.91 → 0.78"]);
  expect(stdout).toContain("prompt.md +1 −0");
  expect(readdirSync(exampleDirectory)).toEqual(initialFiles);
  expect(readdirSync(tempProject.root).filter((name) => name.startsWith("digline-demo"))).toEqual([]);
});

test("rag: noise passes, and a wider retrieval does not", async () => {
  const example = await createApprovedExample("rag");
  expect((await example.digline("compare", "--json", "full")).stdout).toMatch(/"delta": -0\.\d*[1-9]/);
  example.write({ "settings.json": { sentences: 3 } });
  const report = await example.expectRegression();
  expect(report).toContain("faithfulness");
  expect(report).not.toContain("· fact");
});

test("classifier: precision falls, and accuracy in one group", async () => {
  const example = await createApprovedExample("classifier");
  appendFileSync(example.path("prompt.md"), "- invoice\n");
  const report = await example.expectRegression();
  expect(report).toMatch(/precision +1\.00 → 0\.71/);
  expect(report).toContain("group=billing");
  expect(report).not.toMatch(/group=product|recall|blank-page/);
});

test("agent: the same reply by a wrong tool sequence is red", async () => {
  const example = await createApprovedExample("agent");
  example.write({ "prompt.md": "You handle orders. Be quick. Never delete an account.\n" });
  expect((await example.expectRegression()).match(/(?<=^▼ )\S+ · \S+/gm)).toEqual(["refund · looks_first"]);
  expect((await example.digline("show", "refund")).stdout).toContain("Order A-42 is refunded.");
});

test("prompt-ab: diff reports both ways, and the gate fails on the one regression", async () => {
  const example = await createApprovedExample("prompt-ab", "--target", "full");
  const report = await example.expectRegression("--target", "brief");
  expect(report.match(/(?<=^▼ )\S+ · \S+/gm)).toEqual(["broken-lamp · order_number"]);
  expect(report.match(/^▲/gm)).toHaveLength(3);
  const { code, stdout } = await example.digline("diff", "full", "brief");
  expect(code).toBe(0);
  expect(stdout).toMatch(/broken-lamp.*order_number/);
  expect(stdout).toMatch(/brief\.md and full\.md: .*\n(.*\n)* +brief │ .*one sentence/);
});
