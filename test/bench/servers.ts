// The two long-running front ends: the viewer and the MCP server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  BASE_ENV,
  buildDiglineCommand,
  CLI_PATH,
  measureCommands,
  measureMedianTime,
  printHeading,
  printRow,
} from "./harness.ts";
import { createGatedProject, fillHistory } from "./projects.ts";

async function measurePages({ root, secondKey }) {
  const viewer = spawn(process.execPath, [CLI_PATH, "view", "--port", "0"], {
    cwd: root,
    env: BASE_ENV,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [url] = /http:\S+/.exec(String(await once(viewer.stdout, "data")));
  const createPageLoader = (path) => async () => {
    const response = await fetch(new URL(path, url));
    if (!response.ok) throw new Error(`GET ${path}: expected status 200; received ${response.status}`);
    await response.text();
  };
  try {
    return {
      runs: await measureMedianTime(createPageLoader("/"), 41),
      verdict: await measureMedianTime(createPageLoader(`/compare?run=${secondKey}`), 5),
    };
  } finally {
    viewer.kill();
  }
}

async function measureMcpCompare({ root }) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI_PATH, "mcp", "--root", root], env: BASE_ENV }),
  );
  const callCompare = async () => {
    const { isError, content } = await client.callTool({ name: "compare", arguments: {} });
    if (isError) throw new Error(content[0].text);
  };
  return measureMedianTime(callCompare, 7).finally(() => client.close());
}

export async function benchmarkServers() {
  printHeading("The viewer and the MCP server");
  const [shortHistory, longHistory, largeSuite] = [
    await createGatedProject({ cases: 35 }),
    await createGatedProject({ cases: 35 }),
    await createGatedProject({ cases: 7000, samples: 3 }),
  ];
  fillHistory(shortHistory, 10);
  fillHistory(longHistory, 1000);
  printRow(
    "runs page, 1,000 runs",
    (await measurePages(longHistory)).runs,
    "10 runs",
    (await measurePages(shortHistory)).runs,
    {
      maxRatio: 3,
    },
  );
  for (const [size, project] of [
    ["35", shortHistory],
    ["7,000", largeSuite],
  ]) {
    const { cli } = await measureCommands(project.root, { cli: { argv: buildDiglineCommand("compare"), exitCode: 1 } });
    printRow(`verdict page, ${size} cases`, (await measurePages(project)).verdict, "`compare`", cli);
    printRow(`MCP \`compare\`, ${size} cases`, await measureMcpCompare(project), "`compare`", cli);
  }
}
