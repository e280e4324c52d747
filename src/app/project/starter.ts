import type { SuiteAddress } from "../../store/layout.ts";

// The suite that `init` writes. Three cases at three samples are enough to reach a false-alarm rate of 0.05.

export const STARTER_CASES = `[
  { "id": "refund", "vars": { "question": "How long do I have to ask for a refund?", "fact": "30 days" } },
  { "id": "shipping", "vars": { "question": "How long does shipping take?", "fact": "5 days" } },
  { "id": "password", "vars": { "question": "How do I reset my password?", "fact": "reset link" } }
]
`;

export function renderStarterSuite({ tenant, suite }: SuiteAddress, casesFile: string): string {
  return `import { contains, custom, defineSuite, fromVar } from "digline";

/** A simulated application, so that the suite runs with no key. Replace it with a call to yours. */
async function answerQuestion(question: string, sample: number): Promise<string> {
  const greeting = ["Hello!", "Thanks for asking.", "Good question, and thank you for writing to us."][sample % 3];
  if (question.includes("refund")) return \`\${greeting} You have 30 days to ask for a refund.\`;
  if (question.includes("shipping")) return \`\${greeting} Shipping takes 5 days.\`;
  return \`\${greeting} We will email you a reset link.\`;
}

export default defineSuite({
  tenant: "${tenant}",
  environment: "local",
  name: "${suite}",
  cases: "${casesFile}",
  target: async ({ vars, sample }) => ({ input: vars.question, output: await answerQuestion(vars.question, sample) }),
  // A model's answers vary, so each case is asked several times.
  samples: 3,
  minAgreement: "2/3",
  // Keeps the answers on this machine, for \`digline show\` and \`digline report\`.
  recordResponses: true,
  assertions: [
    // With no false-alarm rate, any drop turns the gate red.
    contains({ name: "fact", needle: fromVar("fact") }),
    // A graded score is noisy. With this rate, an unchanged system goes red on it about one run in twenty at most.
    custom({
      name: "brevity",
      accepts: ["text"],
      threshold: 0.5,
      falseAlarmRate: 0.05,
      score({ output }) {
        const wordCount = output.split(/\\s+/).length;
        return { score: Math.min(1, 12 / wordCount), reason: \`\${wordCount} words\` };
      },
    }),
  ],
});
`;
}
