// The CLI entry point. Each chunk costs about 0.3 ms to load, so every module that `compare` may need is in this one.
import "../src/app/library.ts";
import "../src/cli/commands/compare.ts";
import "../src/suite/load.ts";
import "../src/suite/resolve-suite.ts";
import "../src/suite/toml/load-toml.ts";
import "../src/cli/main.ts";
