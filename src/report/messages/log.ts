import { formatCount, type Locale } from "./locale.ts";

const en = {
  runCount: (runCount: number) => formatCount(runCount, "run"),
  noRuns: "no runs",
  noRunsInWindow: "no runs in that period",
  rejudged: (runCount: number) => `${runCount} rejudged`,
  sides: { target: "target", judge: "judge" },
  modelChanged: (requestedModel: string, before: string, after: string) =>
    `Another model answers as ${requestedModel}: ${before} → ${after}`,
  between: (from: string, to: string) => `between ${from} and ${to}`,
  models: "Models",
  absenceReasons: {
    declared_nothing: "no model declared",
    several_judges: "several judges",
    projected: "names replaced by tokens",
    withheld: "answering model withheld",
    not_reported: "answering model not reported",
    not_recorded: "answering model not recorded",
    echoed: "the reply only repeats this name",
  },
  baseline: "Baseline",
  promoted: "promoted",
  aggregates: "Aggregates",
  latest: "latest",
  repeatRange: (low: string, high: string, runCount: number) =>
    `${low} to ${high} in ${formatCount(runCount, "earlier repeat")}`,
  noRepeats: "no earlier repeat",
  decisions: "Decisions",
  dispositions: { accepted: "accepted", rejected: "rejected", unsure: "unsure" },
  regressed: (checkCount: number) => `${checkCount} regressed`,
  improved: (checkCount: number) => `${checkCount} improved`,
  canaryMoved: "a canary moved",
  couldNotJudge: "could not judge",
  noWorse: "no worse",
  against: "against",
  runsNotLocal: (runCount: number) =>
    `${formatCount(runCount, "run on record is", "runs on record are")} not on this machine.`,
  truncatedRegister: "The register's last line is broken, and was left out.",
};

const it: typeof en = {
  runCount: (runCount) => formatCount(runCount, "esecuzione", "esecuzioni"),
  noRuns: "nessuna esecuzione",
  noRunsInWindow: "nessuna esecuzione in quel periodo",
  rejudged: (runCount) => formatCount(runCount, "rigiudicata", "rigiudicate"),
  sides: { target: "target", judge: "giudice" },
  modelChanged: (requestedModel, before, after) =>
    `Un altro modello risponde come ${requestedModel}: ${before} → ${after}`,
  between: (from, to) => `tra ${from} e ${to}`,
  models: "Modelli",
  absenceReasons: {
    declared_nothing: "nessun modello dichiarato",
    several_judges: "più giudici",
    projected: "nomi sostituiti da token",
    withheld: "modello effettivo riservato",
    not_reported: "modello effettivo non comunicato",
    not_recorded: "modello effettivo non registrato",
    echoed: "la risposta ripete soltanto questo nome",
  },
  baseline: "Baseline",
  promoted: "promossa",
  aggregates: "Aggregati",
  latest: "ultima",
  repeatRange: (low, high, runCount) =>
    `da ${low} a ${high} in ${formatCount(runCount, "ripetizione precedente", "ripetizioni precedenti")}`,
  noRepeats: "nessuna ripetizione precedente",
  decisions: "Decisioni",
  dispositions: { accepted: "accettata", rejected: "respinta", unsure: "in dubbio" },
  regressed: (checkCount) => formatCount(checkCount, "peggiorato", "peggiorati"),
  improved: (checkCount) => formatCount(checkCount, "migliorato", "migliorati"),
  canaryMoved: "un canary si è mosso",
  couldNotJudge: "impossibile giudicare",
  noWorse: "non peggiore",
  against: "contro",
  runsNotLocal: (runCount) =>
    `${formatCount(runCount, "esecuzione registrata non è", "esecuzioni registrate non sono")} su questa macchina.`,
  truncatedRegister: "L'ultima riga del registro è danneggiata ed è stata ignorata.",
};

export type LogMessages = typeof en;
export const LOG_MESSAGES: Readonly<Record<Locale, LogMessages>> = { en, it };
