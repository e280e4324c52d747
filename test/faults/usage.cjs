// Preloaded into the CLI, to write its CPU time and peak memory to the file named by USAGE.
process.on("exit", () => require("node:fs").writeFileSync(process.env.USAGE, JSON.stringify(process.resourceUsage())));
