// A fictional support bot's run history, used by the page tests and the README's screenshot.
import { createHash } from "node:crypto";
import { keyOf } from "../../src/core/run/key.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const PROMPT = [
  "You are the support assistant of an outdoor-gear shop.",
  "Answer from the policy excerpts below, and from nothing else.",
  "Always state the exact deadline and any fee that applies.",
  "If the policy does not cover the question, offer to contact a person.",
];
const TERSE_PROMPT = PROMPT.with(2, "Keep every answer short and upbeat.");

const CASES = {
  "return-window": [
    "I bought boots three weeks ago. Can I still return them?",
    "Yes. You can return unworn boots within 30 days of delivery, and the return label is free.",
  ],
  "late-cancellation": [
    "My order has already shipped. Can I cancel it?",
    "A shipped order cannot be cancelled, but you can refuse the parcel. We then refund it, minus a €4.90 fee.",
  ],
  "gift-card": [
    "Do gift cards expire?",
    "Gift cards are valid for 24 months from the day of purchase, online and in store.",
  ],
  warranty: ["The zip on my tent broke.", "Zips are covered for two years. Send us a photo and we will repair it."],
  "shipping-time": ["How long does delivery take?", "Standard delivery takes 3 to 5 working days."],
  "price-match": ["Do you match prices?", "Our policy does not cover that. Shall I put you in touch with a person?"],
  "size-exchange": ["Can I swap for a larger size?", "Yes, exchanges are free within 30 days."],
  "lost-parcel": ["My parcel never came.", "After 10 working days we send a replacement at no cost."],
};

const TERSE_ANSWERS = {
  "return-window": {
    output: "Yes! You can return boots any time, and the return label is free.",
    scores: [0.3, 0.45, 0.45],
    reason: "The policy allows returns of unworn items for 30 days. The answer promises them at any time.",
  },
  "late-cancellation": {
    output: "A shipped order cannot be cancelled, but you can refuse the parcel. We then refund it in full!",
    scores: [0.5, 0.6, 0.7],
    reason: "It promises a full refund and leaves out the €4.90 fee.",
  },
};

const buildArtifact = (lines) => {
  const text = `${lines.join("\n")}\n`;
  return { text, sha: createHash("sha256").update(text).digest("hex") };
};

function buildExampleRun(day, { terse = false, model = "acme-chat-2", scoreOffset = 0 } = {}) {
  const results = Object.entries(CASES).map(([id, [input, answer]], index) => {
    const regression = terse ? TERSE_ANSWERS[id] : undefined;
    const baseScore = Math.min(0.95, 0.8 + scoreOffset + (index % 3) * 0.02);
    const scores = regression?.scores ?? [-0.05, 0, 0.05].map((offset) => Number((baseScore + offset).toFixed(2)));
    const reason = regression?.reason ?? "Every statement agrees with the policy.";
    const output = regression?.output ?? answer;
    const verdicts = [
      createVerdict(scores, { name: "follows_policy", threshold: 0.7, tolerance: 0.05, judged: true, reason }),
      createVerdict(regression ? 0 : 1, {
        name: "states_terms",
        threshold: 1,
        reason: regression ? "It names no deadline or fee." : "Found.",
      }),
      createVerdict(0.9, { name: "tone", threshold: 0.6, tolerance: 0.05, judged: true, reason: "Polite and direct." }),
    ];
    return buildCase(id, verdicts, { responses: scores.map(() => ({ input, output, kind: "text" })) });
  });
  return buildRun(results, {
    created_at: `2026-03-${String(day).padStart(2, "0")}T09:${10 + day}:00+00:00`,
    environment: "staging",
    config_hash: "7c1e5a90b3d2f648",
    git_commit: createHash("sha1").update(String(day)).digest("hex"),
    artifacts: { "prompts/support.md": buildArtifact(terse ? TERSE_PROMPT : PROMPT) },
    target_config: { values: { provider: "acme", model } },
  });
}

export function createExampleProject() {
  const earlierRuns = [0, 0.02, 0.01, 0.06, 0.05].map((scoreOffset, index) =>
    buildExampleRun(2 + index * 2, { scoreOffset }),
  );
  const approved = buildExampleRun(12, { scoreOffset: 0.08 });
  const fine = buildExampleRun(16, { scoreOffset: 0.09, model: "acme-chat-3" });
  const worse = buildExampleRun(18, { scoreOffset: 0.08, terse: true, model: "acme-chat-2-mini" });
  const results = approved.results.map(({ responses: _, ...result }) => result);
  return {
    runs: [...earlierRuns, approved, fine, worse],
    baseline: { ...approved, results, promoted_at: "2026-03-12T10:05:00+00:00" },
    keys: { approved: keyOf(approved), fine: keyOf(fine), worse: keyOf(worse) },
  };
}
