// Runs the commands and compiles the snippets of the docs against the installed package.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { REPO } from "../support/paths.ts";
import { installTarball, runCommand } from "./installed.ts";

const PAGES = runCommand(REPO, "git", "ls-files", "*.md").trim().split("\n");
const readPage = (page) => fs.readFileSync(join(REPO, page), "utf8");
const extractCodeBlocks = (page, language) =>
  [...readPage(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter(([, blockLanguage]) => blockLanguage === language)
    .map(([, , text]) => text);
const listCodeBlocks = (language) =>
  PAGES.flatMap((page) =>
    extractCodeBlocks(page, language).map((text, index) => ({ name: `${page.replace(/\W/g, "-")}-${index}`, text })),
  );

let installed = { directory: "" };
beforeAll(() => {
  installed = installTarball();
});
afterAll(() => fs.rmSync(installed.directory, { recursive: true }));

/** A new directory from which `npx digline` and `import "digline"` find the installed package. */
function createProject(files = {}) {
  const directory = fs.mkdtempSync(join(installed.directory, "project-"));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(directory, name), text);
  return directory;
}

function runShell(cwd, script) {
  const env = {
    ...process.env,
    NO_COLOR: "1",
    PATH: `${join(installed.directory, "node_modules/.bin")}:${process.env.PATH}`,
  };
  // npx starts in the nearest directory that has a package.json.
  const { status, stdout, stderr } = spawnSync("bash", ["-ec", `npx() { "$@"; }\n${script}`], {
    cwd,
    env,
    encoding: "utf8",
  });
  return { status, stdout, output: stdout + stderr };
}

test.each(["README.md", "docs/guide.md"])("%s can be followed from top to bottom", (page) => {
  const files = extractCodeBlocks(page, "ts").map((text) => [/^\/\/ (\S+)/.exec(text)[1], text]);
  const script = extractCodeBlocks(page, "sh")
    .join("")
    .replace(/^(.*?) +# exit (\d)$/gm, "code=0; $1 || code=$$?; test $$code = $2");
  const { status, stdout, output } = runShell(createProject(Object.fromEntries(files)), script);
  expect(status, output).toBe(0);
  expect(stdout).toContain("No worse");
  const maskRunKeys = (text) => text.replace(/\d{4}-\d\d-\d\dT[\w-]+/g, "KEY");
  // The README shows the demo's output.
  const printed = page === "README.md" ? runShell(REPO, "node examples/support-bot/demo.mjs").stdout : stdout;
  for (const expected of extractCodeBlocks(page, "text")) expect(maskRunKeys(printed)).toContain(maskRunKeys(expected));
});

test("every digline command in the docs runs, or is refused only for what this project lacks", () => {
  const directory = createProject();
  expect(
    runShell(directory, "digline init; digline run; digline promote --run latest --replacing none; digline run").status,
  ).toBe(0);
  const commands = listCodeBlocks("sh").flatMap(({ text }) =>
    [...text.replaceAll("\\\n", "").matchAll(/(?:^|[ (])(digline [a-z][^#|&;)>\n]*)/gm)].map(([, command]) =>
      command.trim(),
    ),
  );
  expect(commands.length).toBeGreaterThan(50);
  const usageErrorPattern =
    /unknown (option|command)|is invalid|required option|missing required|argument missing|too many arguments|cannot be used with|bug in digline/;
  const failures = [...new Set(commands)]
    // The guide sets this variable, and is run whole above.
    .filter((command) => !command.includes("$keys"))
    // These two serve until they are stopped.
    .map((command) => [
      command,
      runShell(
        directory,
        /^digline (view|mcp)/.test(command)
          ? `timeout 1 ${command.replace(/view/, "view --port 0").replace(/(--port 0.*) --port \d+/, "$1")} </dev/null`
          : command,
      ).output,
    ])
    .filter(([, output]) => usageErrorPattern.test(output));
  expect(failures).toEqual([]);
}, 600_000);

test("every TypeScript snippet and example compiles", () => {
  const directory = createProject(
    Object.fromEntries(listCodeBlocks("ts").map(({ name, text }) => [`${name}.ts`, `${text}\nexport {};`])),
  );
  fs.cpSync(join(REPO, "examples"), join(directory, "examples"), { recursive: true });
  fs.mkdirSync(join(directory, "node_modules"));
  for (const name of ["ai", "@ai-sdk", "@types", "autoevals", "vitest", "zod"])
    fs.symlinkSync(join(REPO, "node_modules", name), join(directory, "node_modules", name));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: "es2023",
    module: "preserve",
    types: ["node"],
    allowImportingTsExtensions: true,
  };
  fs.writeFileSync(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  expect(runShell(directory, join(REPO, "node_modules/.bin/tsc"))).toMatchObject({ output: "", status: 0 });
});

test("every whole TOML suite loads", () => {
  const suites = listCodeBlocks("toml").filter(({ text }) => text.includes("[suite]"));
  expect(suites.length).toBeGreaterThan(0);
  for (const { text } of suites) {
    const cases = '[{ "id": "a", "label": "positive", "expected": "x", "vars": { "question": "?" } }]';
    const { status, output } = runShell(createProject({ "suite.toml": text, "cases.json": cases }), "digline list");
    expect(status, output).toBe(0);
  }
});

test("every link leads to a file, and to a heading in it", () => {
  const listAnchors = (page) =>
    [...readPage(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return fs.existsSync(join(REPO, target)) && (!anchor || listAnchors(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
