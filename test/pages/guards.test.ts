import { expect, test } from "vitest";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { createExampleProject } from "./example.ts";
import { createLiveProject, startViewer } from "./viewer.ts";

const BASELINE_PATH = ".digline/acme/baselines/support.json";

/** Starts a viewer with `--allow-promote`. `postPromotion` sends the session cookie obtained with the launch key. */
async function startPromotingViewer(project, ...flags) {
  const viewer = await startViewer(project, "--allow-promote", ...flags);
  const launchResponse = await viewer.sendRequest(`/${viewer.url.search}`);
  const [cookie] = launchResponse.headers["set-cookie"][0].split(";");
  const postPromotion = (form, headers = {}) =>
    viewer.sendRequest("/promote", {
      method: "POST",
      headers: { cookie, ...headers },
      body: `${new URLSearchParams(form)}`,
    });
  return { ...viewer, launchResponse, cookie, postPromotion };
}

test("every route checks Host and sends the security headers; /promote requires --allow-promote", async () => {
  const { sendRequest, url } = await startViewer(makeProject().store(createExampleProject()));
  for (const path of ["/", "/trends", "/case/a%0Ab", "/nowhere%0A"]) {
    for (const host of [`other.test:${url.port}`, "localhost:1", "localhost", `127.0.0.2:${url.port}`]) {
      const { status, page } = await sendRequest(path, { headers: { host } });
      expect([status, page.includes("acme")]).toEqual([403, false]);
    }
    expect((await sendRequest(path)).headers).toMatchObject({
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
      "content-security-policy": expect.stringMatching(
        /^default-src 'none'; style-src 'sha256-[^ ]+'; form-action 'self'/,
      ),
    });
  }
  for (const name of ["localhost", "[::1]"])
    expect((await sendRequest("/", { headers: { host: `${name}:${url.port}` } })).status).toBe(200);
  expect((await sendRequest("/promote", { method: "POST", body: "run=latest&replacing=none" })).status).toBe(404);
  expect((await sendRequest("/")).page).not.toContain("/promote");
});

test("a promotion requires the session cookie, the same origin and a body within the size limit", async () => {
  const project = createLiveProject();
  const form = { run: await project.run(), replacing: "none" };
  const { sendRequest, url, launchResponse, cookie, postPromotion } = await startPromotingViewer(project);
  const key = url.searchParams.get("launch");
  expect(launchResponse).toMatchObject({ status: 303, headers: { location: "/" } });
  expect(launchResponse.headers["set-cookie"][0]).toMatch(
    new RegExp(`^digline-view-${url.port}=.*HttpOnly; SameSite=Strict`),
  );
  expect(cookie).not.toContain(key);

  const responsesWithExpectedStatus = [
    [await sendRequest(`/?launch=${key}`), 403],
    [await sendRequest("/?launch=wrong"), 403],
    [await postPromotion(form, { cookie: "" }), 403],
    [await postPromotion(form, { cookie: `digline-view-${url.port}=${key}` }), 403],
    [await postPromotion(form, { origin: "http://other.test" }), 403],
    [await postPromotion(form, { origin: "http://localhost:1" }), 403],
    [await postPromotion(form, { origin: "null" }), 403],
    [await postPromotion({ ...form, padding: "x".repeat(4096) }), 413],
    [await postPromotion({ ...form, padding: "x".repeat(4096) }, { "transfer-encoding": "chunked" }), 413],
    [await postPromotion(form, { "content-length": "many" }), 400],
    [await postPromotion({ run: form.run }), 400],
  ];
  expect(responsesWithExpectedStatus.map(([{ status }]) => status)).toEqual(
    responsesWithExpectedStatus.map(([, status]) => status),
  );
  expect(project.exists(BASELINE_PATH)).toBe(false);

  expect((await postPromotion(form, { origin: url.origin, cookie: `other=1; ${cookie}` })).text).toContain(
    `The baseline is now ${form.run}`,
  );
  expect(project.exists(BASELINE_PATH)).toBe(true);
});

test("a changed baseline is refused with both keys, and a changed pin cannot be accepted here", async () => {
  const project = createLiveProject('pinned: ["answer.txt"],');
  const [first, second, third] = [await project.approve(), await project.run(), await project.run()];
  const changedPinKey = await project.runWithAnswer("30 days, reworded.");
  const { sendRequest, postPromotion } = await startPromotingViewer(project);
  const [, replacing] = /name="replacing" value="([^"]+)"/.exec((await sendRequest(`/compare?run=${third}`)).page);
  expect(replacing).toBe(first);

  await project.digline("promote", "--run", second, "--replacing", first);
  const baseline = project.read(BASELINE_PATH);
  const staleResponse = await postPromotion({ run: third, replacing });
  expect(staleResponse.status).toBe(200);
  expect(staleResponse.text).toMatch(new RegExp(`not promoted: you expected baseline ${first}, .* now has ${second}`));
  expect((await postPromotion({ run: changedPinKey, replacing: second })).text).toContain("--accepting-pin answer.txt");
  expect(project.read(BASELINE_PATH)).toBe(baseline);
});

test("with --target, only runs of that target are offered for promotion", async () => {
  const source = buildSuiteSource(
    'cases: [{ id: "a" }], targets: { small: () => "yes", large: () => "yes" }, assertions: [d.contains({ needle: "yes" })]',
  );
  const project = makeProject({ "suite.mjs": source });
  const smallKey = await project.run("--target", "small");
  const largeKey = await project.run("--target", "large");
  const { sendRequest, postPromotion } = await startPromotingViewer(project, "--target", "small");
  const listOfferedKeys = ({ page }) =>
    [...page.matchAll(/<button[^>]* name="run" value="([^"]+)"/g)].map(([, key]) => key);

  for (const [path, expectedKeys, isBlockerShown] of [
    ["/", [smallKey], true],
    [`/compare?run=${smallKey}`, [smallKey], false],
    [`/compare?run=${largeKey}`, [], true],
  ]) {
    const response = await sendRequest(path);
    expect(listOfferedKeys(response)).toEqual(expectedKeys);
    expect(response.text.includes("it is not of target")).toBe(isBlockerShown);
  }
  expect((await postPromotion({ run: largeKey, replacing: "none" })).text).toContain(`${largeKey} is not of target`);
  expect(project.exists(BASELINE_PATH)).toBe(false);
  await postPromotion({ run: smallKey, replacing: "none" });
  expect(project.exists(BASELINE_PATH)).toBe(true);
});
