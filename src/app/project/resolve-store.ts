import { listStoredSuites, openStore, type Store } from "../../store/layout.ts";
import { Refusal } from "../../util/errors.ts";
import { isSuiteFile, listSuiteFiles, type ProjectOptions } from "./project.ts";

/** For a command whose suite may not exist yet. */
export type NamedOptions = Omit<ProjectOptions, "suite"> & { readonly suite?: string };

export const DEFAULT_TENANT = "default";

/** Opens the store of the suite `name`, which may be new. `name` is optional if only one suite exists. */
export function resolveImportStore(root: string, { suite: name, tenant }: NamedOptions): Store {
  const stored = listStoredSuites(root).filter((address) => (tenant ?? address.tenant) === address.tenant);
  const suite = name ?? (stored.length === 1 && listSuiteFiles(root).length === 0 ? stored[0]?.suite : undefined);
  if (suite === undefined || isSuiteFile(suite)) {
    throw new Refusal("invalid_argument", "Another tool's results need a suite name to be stored under.", {
      remedy: "Pick one, such as: --suite support",
    });
  }
  const sameNameSuites = stored.filter((address) => address.suite === suite);
  const [firstTenant, ...otherTenants] = new Set(
    (sameNameSuites.length > 0 ? sameNameSuites : stored).map((address) => address.tenant),
  );
  if (otherTenants.length === 0) return openStore(root, { suite, tenant: tenant ?? firstTenant ?? DEFAULT_TENANT });
  throw new Refusal("ambiguous", `The store has several tenants: ${[firstTenant, ...otherTenants].join(", ")}.`, {
    remedy: "Pick one with --tenant NAME.",
  });
}
