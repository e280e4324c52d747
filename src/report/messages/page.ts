import { formatCount, type Locale } from "./locale.ts";

const en = {
  baseline: "Baseline",
  thisRun: "This run",
  promotedAt: (time: string) => `promoted ${time}`,
  redacted: "Redacted: without reasons, answers or private settings",
  caseLinksLabel: "Where:",
  nextSteps: "Next",
  omittedCount: (count: number) => `${count} more not shown.`,

  changesTitle: "What changed",
  nothingChanged: "No change to the files, settings or rules is on record.",
  withheld: (count: number) =>
    `${formatCount(count, "file or setting is", "files or settings are")} withheld, so not compared.`,

  checks: "Checks",
  otherChecks: "Other checks",
  check: "Check",
  meanScore: "Mean score",
  score: "Score",
  passing: "Passing",
  cases: "Cases",
  case: "Case",
  wholeRun: "Whole run",
  threshold: "Threshold",
  sampleRange: "Sample range",
  status: { pass: "passes", fail: "fails", error: "errored" },

  failingCases: "Cases that do not pass",
  worstCases: "Worst cases",
  largestDrops: "Largest drops",
  overallDrop: "fell overall",
  improvements: "Improvements",
  differingCases: "Where they differ most",
  otherCases: "The others, in brief",
  failingInBoth: "Failing in the baseline too",
  withinNoise: "Moved within tolerance or noise",
  caseChanges: "Cases added, removed, edited or suspended",
  caseChange: { added: "added", removed: "removed", edited: "edited", suspended: "suspended" },

  input: "Input",
  sample: (index: number, sampleCount: number) => `sample ${index} of ${sampleCount}`,
  sameAnswer: "the same answer",
  oversize: "too long to be recorded",
  answersUnrecorded: "To see the answers here, set recordResponses in the suite.",
  baselineAnswersUnavailable:
    "The baseline's answers are not on this machine. A suite with commitAnswers keeps them in git at each promotion.",

  noBaseline: "The suite has no baseline yet, so nothing here can be worse or better.",
  isBaseline: "This run is the baseline.",
  statusCounts: (passCount: number, failCount: number, errorCount: number) =>
    [
      formatCount(passCount, "check passes", "checks pass"),
      failCount && formatCount(failCount, "fails", "fail"),
      errorCount && `${errorCount} errored`,
    ]
      .filter(Boolean)
      .join(", "),
  approveFirst: "To approve it as the first baseline",
};

export type PageMessages = typeof en;

const it: PageMessages = {
  baseline: "Baseline",
  thisRun: "Questa esecuzione",
  promotedAt: (time) => `promossa il ${time}`,
  redacted: "Oscurato: senza motivazioni, risposte o impostazioni riservate",
  caseLinksLabel: "Dove:",
  nextSteps: "Prossimo passo",
  omittedCount: (count) => `Non mostrati: ${count}.`,

  changesTitle: "Che cosa è cambiato",
  nothingChanged: "Non risultano modifiche a file, impostazioni o regole.",
  withheld: (count) => `File o impostazioni omessi, quindi non confrontati: ${count}.`,

  checks: "Controlli",
  otherChecks: "Altri controlli",
  check: "Controllo",
  meanScore: "Punteggio medio",
  score: "Punteggio",
  passing: "Superati",
  cases: "Casi",
  case: "Caso",
  wholeRun: "Intera esecuzione",
  threshold: "Soglia",
  sampleRange: "Intervallo dei campioni",
  status: { pass: "passa", fail: "fallisce", error: "errore" },

  failingCases: "Casi che non passano",
  worstCases: "Casi peggiori",
  largestDrops: "Cali maggiori",
  overallDrop: "in calo nell'insieme",
  improvements: "Miglioramenti",
  differingCases: "Dove differiscono di più",
  otherCases: "Gli altri, in breve",
  failingInBoth: "Falliscono anche nella baseline",
  withinNoise: "Mossi entro la tolleranza o il rumore",
  caseChanges: "Casi aggiunti, rimossi, modificati o sospesi",
  caseChange: { added: "aggiunto", removed: "rimosso", edited: "modificato", suspended: "sospeso" },

  input: "Input",
  sample: (index, sampleCount) => `campione ${index} di ${sampleCount}`,
  sameAnswer: "la stessa risposta",
  oversize: "troppo lunga per essere registrata",
  answersUnrecorded: "Per vedere qui le risposte, attiva recordResponses nella suite.",
  baselineAnswersUnavailable:
    "Le risposte della baseline non sono su questa macchina. Con commitAnswers la suite le salva in git a ogni promozione.",

  noBaseline: "La suite non ha ancora una baseline: niente qui può essere peggiorato o migliorato.",
  isBaseline: "Questa esecuzione è la baseline.",
  statusCounts: (passCount, failCount, errorCount) =>
    [
      formatCount(passCount, "controllo passa", "controlli passano"),
      failCount && formatCount(failCount, "fallisce", "falliscono"),
      errorCount && `${errorCount} in errore`,
    ]
      .filter(Boolean)
      .join(", "),
  approveFirst: "Per approvarla come prima baseline",
};

export const PAGE_MESSAGES: Readonly<Record<Locale, PageMessages>> = { en, it };
