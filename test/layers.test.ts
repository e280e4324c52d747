import fs from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "./support/paths.ts";

/** A directory imports only from itself and from later rows. Directories of one row are independent. */
const LAYERS = [
  ["index.ts"],
  ["cli"],
  ["view", "mcp", "vitest"],
  ["app"],
  ["runner"],
  ["suite"],
  ["targets"],
  ["models"],
  ["importers"],
  ["store"],
  ["system"],
  ["report"],
  ["format"],
  ["checks"],
  ["core"],
  ["python-compat"],
  ["util"],
];
const PURE_BUILTINS = ["node:crypto", "node:util", "node:vm"];
const MAX_FILES_PER_DIRECTORY = 22;

const getTopDirectory = (file) => file.split("/")[0];
const getLayerIndex = (file) => LAYERS.findIndex((layer) => layer.includes(getTopDirectory(file)));

const sources = fs.globSync("**/*.ts", { cwd: `${REPO}/src` }).map((path) => {
  const [file, text] = [path.replaceAll("\\", "/"), fs.readFileSync(`${REPO}/src/${path}`, "utf8")];
  const specifiers = Array.from(text.matchAll(/(?:from |import\(|^import )"([^"]+)"/gm), ([, specifier]) => specifier);
  const imports = specifiers
    .filter((name) => name.startsWith("."))
    .map((name) => posix.join(posix.dirname(file), name));
  return { file, text, imports, builtins: specifiers.filter((name) => name.startsWith("node:")) };
});

test("every source file is in a layer, and imports point down", () => {
  expect(sources.length).toBeGreaterThan(100);
  expect(sources.filter(({ file }) => getLayerIndex(file) < 0)).toEqual([]);
  const violations = sources.flatMap(({ file, imports }) =>
    imports
      .filter(
        (target) => getTopDirectory(target) !== getTopDirectory(file) && getLayerIndex(target) <= getLayerIndex(file),
      )
      .map((target) => `${file} -> ${target}`),
  );
  expect(violations).toEqual([]);
});

test("there is no import cycle, type imports and dynamic imports included", () => {
  const importsByFile = new Map(sources.map(({ file, imports }) => [file, imports]));
  const visited = new Set();
  const findCycles = (file, ancestors) => {
    if (ancestors.includes(file)) return [[...ancestors.slice(ancestors.indexOf(file)), file].join(" -> ")];
    if (visited.has(file)) return [];
    visited.add(file);
    return importsByFile.get(file).flatMap((target) => findCycles(target, [...ancestors, file]));
  };
  expect(sources.flatMap(({ file }) => findCycles(file, []))).toEqual([]);
});

test("report/ and the layers below it have no I/O, clock, environment or unseeded randomness", () => {
  const impure =
    /\bprocess\.|\bDate\.now\(|new Date\(\)|Temporal\.Now|Math\.random\(|performance\.now\(|\bfetch\(|\brandom(?:Bytes|UUID)\(/;
  const violations = sources
    .filter(({ file }) => getLayerIndex(file) >= getLayerIndex("report"))
    .flatMap(({ file, text, builtins }) =>
      [...builtins.filter((name) => !PURE_BUILTINS.includes(name)), ...(impure.exec(text) ?? [])].map(
        (use) => `${file}: ${use}`,
      ),
    );
  expect(violations).toEqual([]);
});

test(`no directory holds more than ${MAX_FILES_PER_DIRECTORY} files`, () => {
  const directories = [...Map.groupBy(sources, ({ file }) => posix.dirname(file))];
  expect(directories.filter(([, files]) => files.length > MAX_FILES_PER_DIRECTORY).map(([name]) => name)).toEqual([]);
});
