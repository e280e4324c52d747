import { realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { listStoredSuites, openStore, type Store, type SuiteAddress } from "../../store/layout.ts";
import type { SuiteDefinition } from "../../suite/definition.ts";
import { isSuiteFileName } from "../../suite/file-names.ts";
import type { Suite, SuiteDeclaration, SuiteResolver } from "../../suite/suite.ts";
import { toCwdRelativePath } from "../../system/paths.ts";
import { listDirectory } from "../../system/read-file.ts";
import { type CommandLine, formatShellCommand } from "../../util/command-line.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import { findSuiteRoot } from "./suite-root.ts";

export interface ProjectOptions {
  /** The directory that holds `.digline`. Defaults to the one that `findSuiteRoot` gives, or else the working directory. */
  readonly root?: string;
  /** A suite file, a definition, or the name of a stored suite. Optional if there is only one suite. */
  readonly suite?: string | SuiteDefinition;
  /** The file that a definition was imported from, to which its paths are then relative. */
  readonly file?: string;
  /** Selects among stored suites with the same name. Otherwise it must equal the suite's tenant. */
  readonly tenant?: string;
  /** Must equal the suite's environment. */
  readonly env?: string;
  /** The command that invokes digline, used in suggested commands. */
  readonly program?: string;
  /** Provides the module for a suite file's `import "digline"`. Defaults to the project's installed copy. */
  readonly library?: () => Promise<object>;
  /** Set if the process is digline's own. The suite's code then runs with the root as the working directory. */
  readonly ownsProcess?: boolean;
}

/** One suite and its store: the input of every use case. */
export interface Project<Resolved extends SuiteDeclaration = Suite> {
  readonly store: Store;
  /** Absent when the suite was opened by name, from the store alone. */
  readonly suite: Resolved | undefined;
  /** The value of `--env`. */
  readonly environment: string | undefined;
  readonly command: CommandLine;
  /** The working directory for the suite's code. Absent in the library, which must not change the caller's. */
  readonly workingDirectory?: string;
}

const SUITE_EXTENSION_PATTERN = /\.(?:[cm]?[jt]s|toml)$/i;

/** A project whose cases were not read. Every `Project` is also one. */
export type DeclaredProject = Project<SuiteDeclaration>;

export function openProject(options: ProjectOptions = {}): Promise<Project> {
  return openWithResolver(options, async (...args) =>
    (await import("../../suite/resolve-suite.ts")).resolveSuite(...args),
  );
}

/** For a command that needs no case, so that it neither parses a large case file nor calls a `cases` function. */
export function openDeclaredProject(options: ProjectOptions): Promise<DeclaredProject> {
  return openWithResolver(options, async (...args) =>
    (await import("../../suite/resolve-suite.ts")).resolveDeclaration(...args),
  );
}

async function openWithResolver<Resolved extends SuiteDeclaration>(
  options: ProjectOptions,
  resolver: SuiteResolver<Resolved>,
): Promise<Project<Resolved>> {
  const searchDirectory = resolveProjectRoot(options.root);
  const source = options.suite ?? findOnlySuiteFile(searchDirectory);
  const isOpenedByName = source === undefined || (typeof source === "string" && !isSuiteFile(source));
  const file = isOpenedByName ? undefined : typeof source === "string" ? source : options.file;
  const root = options.root === undefined && file !== undefined ? findSuiteRoot(file) : searchDirectory;
  const workingDirectory = options.ownsProcess ? root : undefined;
  const suite = isOpenedByName
    ? undefined
    : await loadSuiteSource(root, source, resolver, { ...options, workingDirectory });
  const address = suite
    ? { tenant: suite.tenant, suite: suite.name }
    : resolveStoredSuite(root, source as string | undefined, options.tenant);
  if (suite) {
    assertDeclared("--tenant", options.tenant, suite.tenant);
    assertDeclared("--env", options.env, suite.environment);
  }
  // `import` opens the suite, and so finds a store above the working directory, only if `--suite` names the file.
  const isFileImplicit = options.suite === undefined && file !== undefined && root !== searchDirectory;
  const command = createCommandLine(isFileImplicit ? { ...options, suite: toCwdRelativePath(file) } : options);
  return { store: openStore(root, address), suite, environment: options.env, command, workingDirectory };
}

export function resolveProjectRoot(root = "."): string {
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(root);
  throw new Refusal("not_found", `The root ${quoteText(root)} is not a directory.`, {
    remedy: "Pass an existing directory: --root DIR",
  });
}

export function createCommandLine({ suite, file, root, tenant, program = "digline" }: ProjectOptions): CommandLine {
  const flags = Object.entries({
    "--suite": typeof suite === "string" ? suite : file,
    "--root": root,
    "--tenant": tenant,
  });
  const flagArgs = flags.flatMap(([flag, value]) => (typeof value === "string" ? [flag, value] : []));
  return (verb, ...args) => `${program} ${formatShellCommand([verb, ...flagArgs, ...args])}`;
}

/** Returns the loaded suite. Refuses if the project was opened by name, from the store alone. */
export function requireSuite({ suite, store }: Project, verb: string): Suite {
  if (suite !== undefined) return suite;
  throw new Refusal(
    "invalid_argument",
    `\`${verb}\` needs the rules of suite ${quoteText(store.suite)}, and its name opens only the store.`,
    { remedy: "Pass the suite's file: --suite FILE" },
  );
}

export function isSuiteFile(suite: string): boolean {
  if (/\.py(?::\w+)?$/.test(suite)) {
    throw new Refusal("invalid_argument", `${suite} is a Python suite, which this tool cannot load.`, {
      remedy: "Read its store by the suite's name instead: --suite NAME",
    });
  }
  if (SUITE_EXTENSION_PATTERN.test(suite) || !/[/\\]/.test(suite)) return SUITE_EXTENSION_PATTERN.test(suite);
  throw new Refusal(
    "invalid_argument",
    `${quoteText(suite)} is not a suite file, which ends in .ts, .mts, .js, .mjs or .toml.`,
  );
}

export function listSuiteFiles(root: string): string[] {
  return listDirectory(root).filter(isSuiteFileName);
}

function findOnlySuiteFile(root: string): string | undefined {
  const [file, ...others] = listSuiteFiles(root);
  if (others.length === 0) return file && join(root, file);
  throw new Refusal("ambiguous", `There are several suites here: ${[file, ...others].join(", ")}.`, {
    remedy: "Pick one with --suite FILE.",
  });
}

async function loadSuiteSource<Resolved>(
  root: string,
  source: string | SuiteDefinition,
  resolver: SuiteResolver<Resolved>,
  { library, file, workingDirectory }: ProjectOptions & Pick<Project, "workingDirectory">,
): Promise<Resolved> {
  const { loadDefinition, loadSuite } = await import("../../suite/load.ts");
  return typeof source === "string"
    ? loadSuite(root, resolve(source), resolver, { library, workingDirectory })
    : loadDefinition(root, source, resolver, file);
}

function resolveStoredSuite(root: string, name: string | undefined, tenant: string | undefined): SuiteAddress {
  const stored = listStoredSuites(root);
  const matching = stored.filter(
    (address) => (name ?? address.suite) === address.suite && (tenant ?? address.tenant) === address.tenant,
  );
  const formatChoices = (addresses: SuiteAddress[]): string[] =>
    addresses.map((address) => `  --suite ${address.suite} --tenant ${address.tenant}`);
  if (matching.length === 1) return matching[0] as SuiteAddress;
  if (matching.length > 1)
    throw new Refusal("ambiguous", "The store holds several suites.", {
      remedy: ["Pick one:", ...formatChoices(matching)],
    });
  if (name === undefined && stored.length === 0) {
    throw new Refusal(
      "not_found",
      `There is no suite in ${root}: no suite.ts, NAME.suite.ts or suite.toml, and nothing stored.`,
      { remedy: "Name one with --suite FILE, or write one with: digline init" },
    );
  }
  const description = `${name === undefined ? "" : ` ${quoteText(name)}`}${tenant === undefined ? "" : ` of tenant ${quoteText(tenant)}`}`;
  const suggestion = formatSuggestion(name ?? "", [
    ...listSuiteFiles(root),
    ...stored.map(({ suite }) => suite).filter((suite) => suite !== name),
  ]);
  throw new Refusal("not_found", `The store in ${root} holds no suite${description}.${suggestion}`, {
    remedy:
      stored.length > 0
        ? ["It holds:", ...formatChoices(stored)]
        : "For a suite that has not run yet, pass its file: --suite FILE",
  });
}

export function assertDeclared(flag: string, expected: string | undefined, actual: string): void {
  if (expected === undefined || expected === actual) return;
  throw new Refusal("invalid_argument", `${flag} is ${quoteText(expected)}, but the suite's is ${quoteText(actual)}.`, {
    remedy: `${flag} only checks; it never overrides.`,
  });
}
