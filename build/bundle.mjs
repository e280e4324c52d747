import { copyFileSync, readFileSync } from "node:fs";
import { build } from "rolldown";
import license from "rollup-plugin-license";

const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const externalPackages = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

// Every other library is bundled: loading them from node_modules would double the start-up time.
const createBuildOptions = (outputDirectory) => ({
  platform: "node",
  external: (id) => externalPackages.some((name) => id === name || id.startsWith(`${name}/`)),
  transform: { target: "node26", define: { DIGLINE_VERSION: JSON.stringify(manifest.version) } },
  plugins: [license({ thirdParty: { output: `${outputDirectory}/THIRD-PARTY-LICENSES.txt` } })],
});

await build([
  {
    ...createBuildOptions("dist/lib"),
    input: { index: "src/index.ts", core: "src/core/index.ts", vitest: "src/vitest/index.ts" },
    output: { dir: "dist/lib", format: "esm", cleanDir: true },
  },
  {
    ...createBuildOptions("dist/cli"),
    input: { start: "build/start.mjs" },
    preserveEntrySignatures: "allow-extension",
    checks: { ineffectiveDynamicImport: false },
    // CommonJS chunks load synchronously, which starts the command about 10 ms sooner than ESM.
    output: {
      dir: "dist/cli",
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      // See main.cjs. Node's own modules lose their code cache while the flag is changed.
      postBanner: ({ isEntry }) => (isEntry ? 'require("node:v8").setFlagsFromString("--lazy");' : ""),
      minify: true,
      // Node reads and compiles one-byte text faster.
      charset: "ascii",
      cleanDir: true,
    },
  },
]);

copyFileSync("build/main.cjs", "dist/cli/main.cjs");
