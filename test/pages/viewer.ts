import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { buildSuiteSource, makeProject } from "../support/project.ts";

/** Text that is unsafe unescaped in HTML, a Markdown table, CDATA, a terminal or a CI log. */
export const INJECTION_TEXT =
  '<script>document.title="x"</script><img src=x> "q" \'s\' &amp; a|b ]]> \u001b[31m\u202e 100%25 /../?#\n::error::boom\n##[error]boom';

/** Returns the text of `page` without tags and the stylesheet. */
export const extractText = (page) =>
  page
    .replace(/<style>.*?<\/style>/s, "")
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ");

/** Starts `digline view` on a free port. `sendRequest` sends one request with the given headers. */
export async function startViewer(project, ...flags) {
  const viewerProcess = project.start(["view", "--port", "0", ...flags]);
  const earlyExit = viewerProcess.done.then(({ stderr }) =>
    Promise.reject(new Error(`digline view exited before printing its URL: ${stderr}`)),
  );
  await Promise.race([once(viewerProcess.child.stdout, "data"), earlyExit]);
  const url = new URL(viewerProcess.output.stdout.trim());
  const sendRequest = async (path, { method = "GET", headers = {}, body = undefined } = {}) => {
    const [response] = await once(request(url.origin, { path, method, headers }).end(body), "response");
    const page = await text(response);
    return { status: response.statusCode, headers: response.headers, page, text: extractText(page) };
  };
  return { ...viewerProcess, url, sendRequest };
}

/** Creates a project with a runnable suite whose target returns the content of answer.txt. */
export function createLiveProject(fields = "") {
  const source = buildSuiteSource(
    `cases: [{ id: "returns" }], recordResponses: true, artifacts: ["answer.txt"], ${fields}
     target: () => readFileSync("answer.txt", "utf8"), assertions: [d.contains({ needle: "30 days" })]`,
    'import { readFileSync } from "node:fs";',
  );
  const project = makeProject({ "suite.mjs": source, "answer.txt": "Return it within 30 days." });
  const runWithAnswer = (answer) => project.write({ "answer.txt": answer }).run();
  return { ...project, runWithAnswer };
}
