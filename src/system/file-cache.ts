import { statSync } from "node:fs";

/** Worst-case resolution of file timestamps: `fine` for the kernel clock, `coarse` where they are whole seconds. */
const TIMESTAMP_RESOLUTION_MS = { fine: 50, coarse: 2000 };

/** Caches a value computed from a file or directory while its inode, size, mtime and ctime are unchanged. */
export class FileCache<Value> {
  private readonly entries = new Map<string, { readonly signature: string; readonly value: Value }>();

  get(path: string, compute: () => Value): Value {
    // Stat before `compute` reads the file, so that a write between the two invalidates the entry on the next call.
    const signature = getStatSignature(path);
    const cached = this.entries.get(path);
    if (signature !== undefined && cached?.signature === signature) return cached.value;
    this.entries.delete(path);
    const value = compute();
    if (signature !== undefined) this.entries.set(path, { signature, value });
    return value;
  }

  clear(): void {
    this.entries.clear();
  }
}

/** Returns `undefined` if `path` is "racily clean": so recent that another write could get the same ctime. */
function getStatSignature(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) return "absent";
  // No program can set ctime, so it also detects a write that restored the size and mtime.
  const { ino, size, mtimeMs, ctimeMs } = stats;
  const isOlderThanResolution =
    Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? TIMESTAMP_RESOLUTION_MS.coarse : TIMESTAMP_RESOLUTION_MS.fine);
  return isOlderThanResolution ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
}
