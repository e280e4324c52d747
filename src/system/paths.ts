import { isAbsolute, relative, sep } from "node:path";

export function isPathInside(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return relativePath !== ".." && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

/** Returns `path` relative to `root` with forward slashes, the form that messages and git use. */
export function toRelativePath({ root }: { readonly root: string }, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

export function toCwdRelativePath(path: string): string {
  return toRelativePath({ root: process.cwd() }, path);
}
