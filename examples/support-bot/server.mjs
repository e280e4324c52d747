// The application under test: POST /ask with {"question": "…"}. It knows nothing of digline.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { generateAnswer } from "./model.mjs";

const server = createServer(async (request, response) => {
  const body = await json(request).catch(() => undefined);
  if (typeof body?.question !== "string") return response.writeHead(400).end();
  const prompt = await readFile(new URL("prompt.md", import.meta.url), "utf8");
  response.setHeader("Content-Type", "application/json");
  response.end(JSON.stringify({ answer: generateAnswer(prompt, body.question) }));
});

server.listen(Number(process.env.PORT ?? 8787), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}/ask`);
});
