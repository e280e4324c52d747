import { statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createScoredProject } from "../support/scored-suite.ts";

test.skipIf(process.platform === "win32").each([
  ["002", 0o664],
  ["027", 0o640],
])("under umask %s, committed files follow it and runs stay private", async (umask, expectedMode) => {
  const previousUmask = process.umask(umask);
  onTestFinished(() => void process.umask(previousUmask));
  const project = createScoredProject({ a: 0.9 }, "recordResponses: true, commitAnswers: true");
  await project.approve();
  const key = await project.run();
  expect(await project.digline("register", "--run", key, "--disposition", "accepted")).toMatchObject({ code: 0 });

  const paths = Object.keys(project.snapshot());
  const isPrivate = (path) => path.startsWith("acme/runs/");
  expect(paths.filter((path) => !isPrivate(path))).toHaveLength(5);
  for (const path of paths)
    expect(statSync(project.path(`.digline/${path}`)).mode & 0o777, path).toBe(isPrivate(path) ? 0o600 : expectedMode);
});
