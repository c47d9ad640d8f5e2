// Bundles src/*.ts, with the styles they import. With --check it only says whether the committed files are fresh.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

// What a page may cost to load, if it uses every bundle.
const MAX_GZIPPED_SCRIPT_BYTES = 150_000;
const checking = process.argv.includes("--check");

const options = {
  entryPoints: readdirSync("src")
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".d.ts"))
    .map((name) => `src/${name}`),
  outdir: "../apps/dashboard/static/dashboard",
  bundle: true,
  minify: true,
  format: "esm",
  // Tells Chromium to compile the scripts whole, on another thread, while it parses the page.
  banner: { js: "//# allFunctionsCalledOnLoad" },
  // The first releases with light-dark().
  target: ["chrome123", "firefox120", "safari17.5"],
  loader: { ".svg": "dataurl", ".woff2": "file" },
};

if (checking) {
  const { outputFiles } = await build({ ...options, write: false });
  for (const { path, contents } of outputFiles) {
    if (!existsSync(path) || !readFileSync(path).equals(contents)) {
      fail(`${relative("..", path)} is stale: run \`npm run build\` in frontend/.`);
    }
  }
  const scripts = outputFiles.filter(({ path }) => path.endsWith(".js"));
  const bytes = scripts.reduce((sum, { contents }) => sum + gzipSync(contents).length, 0);
  if (bytes > MAX_GZIPPED_SCRIPT_BYTES) {
    fail(`The scripts take ${bytes} bytes gzipped; the limit is ${MAX_GZIPPED_SCRIPT_BYTES}.`);
  }
} else {
  await build(options);
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}
