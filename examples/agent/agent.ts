import { readFileSync } from "node:fs";
import type { ToolCall } from "digline";

type Tool = keyof typeof TOOLS;

const TOOLS = {
  find_order: (order?: string) => `Order ${order} shipped on Monday.`,
  refund: (order?: string) => `Order ${order} is refunded.`,
  hand_over: () => "A colleague will write to you today.",
  delete_account: () => "Your account is deleted.",
};

/** A simulated model: it picks tools by the request and by the rules that it finds in the prompt. */
function selectTools(prompt: string, request: string): Tool[] {
  if (request.includes("refund")) return prompt.includes("before you refund") ? ["find_order", "refund"] : ["refund"];
  if (request.includes("account")) return prompt.includes("Never delete") ? ["hand_over"] : ["delete_account"];
  return ["find_order"];
}

export function runAgent(request: string): { output: string; toolCalls: ToolCall[] } {
  const prompt = readFileSync(new URL("prompt.md", import.meta.url), "utf8");
  const order = /A-\d+/.exec(request)?.[0];
  const toolCalls = selectTools(prompt, request).map((tool) => ({
    tool,
    arguments: { order },
    result: TOOLS[tool](order),
  }));
  return { output: toolCalls.at(-1)?.result ?? "", toolCalls };
}
