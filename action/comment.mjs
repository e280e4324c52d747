// The action's last step: creates or updates one comment on the pull request. It never fails the job, because the
// verdict is already in the gate's exit code, summary and annotations. It must run without digline's dependencies.
import { existsSync, readFileSync } from "node:fs";

const { env } = process;
const PAGE_SIZE = 100;
const repositoryPath = `/repos/${env.GITHUB_REPOSITORY}`;
const commentsPath = `${repositoryPath}/issues/${env.DIGLINE_PULL}/comments`;
const marker = `<!-- digline:${encodeURIComponent(env.DIGLINE_NAME)} -->`;

async function requestGithubApi(method, path, body) {
  const response = await fetch(env.GITHUB_API_URL + path, {
    method,
    body: JSON.stringify(body),
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${env.DIGLINE_TOKEN}`,
      "content-type": "application/json",
    },
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${path}`);
  return response.json();
}

async function findOwnComment() {
  // `GET /user` fails for a workflow's or an app's token, whose comments have the author type `Bot`.
  const user = await requestGithubApi("GET", "/user").catch(() => undefined);
  const isTokenOwner = (author) => (user ? author?.login === user.login : author?.type === "Bot");
  for (let page = 1; ; page++) {
    const comments = await requestGithubApi("GET", `${commentsPath}?per_page=${PAGE_SIZE}&page=${page}`);
    const ownComment = comments.find((comment) => comment.body?.startsWith(marker) && isTokenOwner(comment.user));
    if (ownComment || comments.length < PAGE_SIZE) return ownComment;
  }
}

function renderCommentBody() {
  const logUrl = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const verdict = existsSync(env.DIGLINE_MARKDOWN) && readFileSync(env.DIGLINE_MARKDOWN, "utf8");
  return [
    marker,
    `<sub>${env.DIGLINE_NAME} on ${env.DIGLINE_HEAD} · [log](${logUrl})</sub>`,
    env.DIGLINE_BASE_MISSING && "> ⚠️ The base commit could not be fetched, so a change of baseline is not shown.",
    verdict || "### ⛔ No verdict\n\ndigline did not start. The log says why.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

try {
  const ownComment = await findOwnComment();
  const { head } = await requestGithubApi("GET", `${repositoryPath}/pulls/${env.DIGLINE_PULL}`);
  if (head.sha !== env.DIGLINE_HEAD) console.log("A newer commit was pushed, so the comment is left to its run.");
  else if (ownComment)
    await requestGithubApi("PATCH", `${repositoryPath}/issues/comments/${ownComment.id}`, {
      body: renderCommentBody(),
    });
  else await requestGithubApi("POST", commentsPath, { body: renderCommentBody() });
} catch (error) {
  console.log(
    `::warning::digline could not comment: ${error.message.split("\n")[0]}. The verdict is in the job's summary. ` +
      "A comment needs pull-requests: write, which a fork's token lacks.",
  );
}
