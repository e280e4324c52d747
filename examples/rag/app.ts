import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";

const readLocalFile = (name: string): string => readFileSync(new URL(name, import.meta.url), "utf8");
const extractWords = (text: string): string[] => text.toLowerCase().match(/\w{4,}/g) ?? [];
const seed = process.env.SEED ?? randomUUID();

export const splitSentences = (text: string): string[] => text.trim().split(/(?<=\.)\s+/);

/** The handbook's sentences that share the most words with the question. */
function retrieveSentences(question: string): string[] {
  const countSharedWords = (sentence: string): number =>
    extractWords(question).filter((word) => extractWords(sentence).includes(word)).length;
  const ranked = splitSentences(readLocalFile("handbook.md")).sort((a, b) => countSharedWords(b) - countSharedWords(a));
  return ranked.slice(0, JSON.parse(readLocalFile("settings.json")).sentences);
}

/** A simulated model: it repeats all that was retrieved, and about one time in five adds something of its own. */
export function answerQuestion(question: string, sample: number): string {
  const randomValue = createHash("sha256").update(`${seed} ${question} ${sample}`).digest().readUInt8() / 256;
  return [...retrieveSentences(question), ...(randomValue < 0.2 ? ["Your manager can make an exception."] : [])].join(
    " ",
  );
}
