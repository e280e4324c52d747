// A simulated support bot with two real bugs. It calls no model, so it runs offline.
import { setTimeout as sleep } from "node:timers/promises";

const ARTICLES = [
  { topic: "refund", text: "Refunds take 5 days." },
  { topic: "refund", text: "Refunds take 30 days." },
  { topic: "delivery", text: "Delivery takes 2 days." },
];

/** The first bug: a stale article ties with the current one, and the tie is broken at random. */
async function searchArticles(question: string): Promise<string> {
  await sleep(5);
  const hits = ARTICLES.filter(({ topic }) => question.includes(topic));
  return hits[Math.floor(Math.random() * hits.length)]?.text ?? "How can I help?";
}

/** The second bug: concurrent requests share this variable. */
let caller = "";

export async function answerQuestion(customer: string, question: string): Promise<string> {
  caller = customer;
  const article = await searchArticles(question);
  return `Hello ${caller}. ${article}`;
}
