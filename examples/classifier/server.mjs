// POST /classify with {"ticket": "…"}. The model is simulated: it looks for the phrases that prompt.md lists.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

async function classifyTicket(ticket) {
  const prompt = await readFile(new URL("prompt.md", import.meta.url), "utf8");
  const phrases = prompt.match(/(?<=^- ).+/gm) ?? [];
  return phrases.some((phrase) => ticket.toLowerCase().includes(phrase)) ? "urgent" : "routine";
}

const server = createServer((request, response) => {
  json(request)
    .then(({ ticket }) => classifyTicket(ticket))
    .then((priority) => response.setHeader("Content-Type", "application/json").end(JSON.stringify({ priority })))
    .catch(() => response.writeHead(400).end());
});

server.listen(Number(process.env.PORT ?? 8788), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}/classify`);
});
