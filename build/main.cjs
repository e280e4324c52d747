#!/usr/bin/env node
// The `digline` executable. The compile cache applies only to modules that load after it is enabled, hence this file.
try {
  if (Number.parseInt(process.versions.node, 10) < 26) {
    console.error(`digline: Node 26 or later is required, and this is ${process.version}. Upgrade Node.`);
    process.exit(64);
  }
  require("node:module").enableCompileCache();
  // The cache holds only the functions that are compiled on load. The first statement of start.cjs restores `--lazy`.
  require("node:v8").setFlagsFromString("--no-lazy");
  require("./start.cjs");
} catch (error) {
  // Node's own exit code for an uncaught error is 1, which would mean a regression.
  console.error(`digline: This installation failed to load. Install it again.\n${error}`);
  process.exit(70);
}
