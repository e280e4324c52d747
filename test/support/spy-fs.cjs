// Preloaded into the CLI to log, pause or fail its file operations, or to kill it at one. SPY is a JSON object:
//   log     path of a file that receives one line per operation that modifies or flushes the store
//   killAt  send SIGKILL before the Nth operation or, if it is a write, after half of its bytes
//   failAt  fail the Nth operation with `code`, then every later one (EROFS) or those that allocate space (other codes)
//   once    fail only the Nth operation
//   pauses  [{ before: regex for the log line, nth: match number, mark: file to create, until: file to wait for }]
//   now     a fixed clock, in milliseconds
const fs = require("node:fs");
const realFs = { ...fs };
const { log, killAt, failAt, code, once, pauses = [], now } = JSON.parse(process.env.SPY);
const pathsByDescriptor = new Map();
let operationCount = 0;
let isIntercepting = false;

if (now) {
  Date.now = () => now;
  process.hrtime.bigint = () => 0n;
  // Otherwise the journal's periodic fsync would add operations on a slow machine.
  performance.now = () => 0;
}

function pauseIfMatched(line) {
  for (const pause of pauses.filter(({ before }) => new RegExp(before).test(line))) {
    pause.matchCount = (pause.matchCount ?? 0) + 1;
    if (pause.matchCount !== (pause.nth ?? 1)) continue;
    realFs.writeFileSync(pause.mark, "");
    while (!realFs.existsSync(pause.until)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
}

function isNoOp(operation, [path, flags]) {
  if (operation === "open") return flags === "r";
  return operation === "mkdir" ? realFs.existsSync(path) : operation === "rm" && !realFs.existsSync(path);
}

function recordAndInjectFault(operation, line, args) {
  operationCount++;
  if (log) realFs.appendFileSync(log, `${line}\n`);
  const isFaultTarget = operationCount === (killAt ?? failAt);
  const isFaultPersisting =
    operationCount > failAt && !once && (code === "EROFS" || /^(write|append|mkdir|open)/.test(operation));
  if (!isFaultTarget && !isFaultPersisting) return;
  if (isFaultTarget && /^(write|append)/.test(operation)) {
    const bytes = Buffer.from(args[1]);
    const firstHalf = bytes.subarray(0, bytes.length >> 1);
    if (operation === "write") realFs.writeSync(args[0], firstHalf, 0, firstHalf.length, args[2]);
    else realFs[`${operation}Sync`](args[0], firstHalf);
  }
  if (killAt) process.kill(process.pid, "SIGKILL");
  const path = typeof args[0] === "string" ? args[0] : undefined;
  throw Object.assign(new Error(`${code}: simulated, ${operation}`), { code, syscall: operation, path });
}

const WRITE_OPERATIONS = [
  "mkdir",
  "open",
  "write",
  "writeFile",
  "appendFile",
  "fsync",
  "rename",
  "link",
  "rm",
  "unlink",
  "ftruncate",
];
for (const operation of [...WRITE_OPERATIONS, "readFile", "readdir"]) {
  const name = `${operation}Sync`;
  fs[name] = (...args) => {
    const path = pathsByDescriptor.get(args[0]) ?? String(args[0]);
    if (isIntercepting || !path.includes(".digline")) return realFs[name](...args);
    isIntercepting = true;
    try {
      const line = `${operation} ${path}${operation === "rename" ? ` ${args[1]}` : ""}`;
      pauseIfMatched(line);
      if (WRITE_OPERATIONS.includes(operation) && !isNoOp(operation, args)) recordAndInjectFault(operation, line, args);
      const result = realFs[name](...args);
      if (operation === "open") pathsByDescriptor.set(result, path);
      return result;
    } finally {
      isIntercepting = false;
    }
  };
}
fs.closeSync = (descriptor) => {
  pathsByDescriptor.delete(descriptor);
  realFs.closeSync(descriptor);
};
