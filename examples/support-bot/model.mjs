// A simulated model, so that the example needs no key. It follows the few instructions that it recognises.
const ARTICLES = [
  { topic: "refund", fact: "You have 30 days to ask for a refund.", next: "You can start one under Orders." },
  { topic: "password", fact: "We can email you a reset link.", next: "You can ask for it on the sign-in page." },
  { topic: "order", fact: "Orders arrive within 5 business days.", next: "You can track yours under Orders." },
  { topic: "gift card", fact: "Gift cards never expire.", next: "You can check the balance at the checkout." },
];

export function generateAnswer(prompt, question) {
  const article = ARTICLES.find(({ topic }) => question.includes(topic));
  if (!article) return "Sorry, I have no article on that.";
  const offersNextStep = prompt.includes("do next") && !prompt.includes(`not encourage ${article.topic}`);
  return [prompt.includes("Thank them") && "Thanks for asking!", article.fact, offersNextStep && article.next]
    .filter(Boolean)
    .join(" ");
}
