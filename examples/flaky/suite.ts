import { contains, defineSuite, fromVar } from "digline";
import { answerQuestion } from "./bot.ts";

export default defineSuite({
  tenant: "northwind",
  environment: "dev",
  name: "flaky",
  cases: [
    { id: "delivery", vars: { customer: "Ada", question: "When is my delivery?", fact: "2 days" } },
    { id: "refund", vars: { customer: "Bo", question: "Where is my refund?", fact: "5 days" } },
  ],
  target: ({ vars }) => answerQuestion(vars.customer, vars.question),
  assertions: [
    contains({ name: "greets_customer", needle: fromVar("customer") }),
    contains({ name: "states_fact", needle: fromVar("fact") }),
  ],
});
