import { formatCount, type Locale } from "../report/messages/locale.ts";

const en = {
  tabs: { runs: "Runs", trends: "Trends", cases: "Cases", findings: "Findings", register: "Register" },
  otherLanguage: "Italiano",
  search: "Search",
  filter: "Filter",
  anyOption: "any",
  olderRuns: "Older runs",
  newestRuns: "Newest runs",
  noMatch: "Nothing matches this filter.",
  errorTitle: "This page cannot be shown",

  runCount: (runCount: number) => formatCount(runCount, "run"),
  runSearchPlaceholder: "key, commit, target or model",
  run: "Run (UTC)",
  system: "System",
  verdict: "Against the baseline",
  verdictLabels: ["no worse", "worse", "could not judge"] as readonly string[],
  baseline: "baseline",
  rejudged: "rejudged",
  noRuns: "No runs yet. Make one:",
  noBaseline: "No baseline yet.",
  baselineIs: "The baseline is",
  unfinished: "Unfinished:",
  diff: "Diff",
  selectRun: (key: string) => `Pick ${key} for a diff`,
  diffSelected: "Diff the two ticked runs",
  diffWith: "Diff with",

  promote: "Promote",
  promoteRun: "Make this run the baseline",
  replacesBaseline: (key: string) =>
    `It replaces ${key}. If the baseline has moved since this page was drawn, nothing is written.`,
  notPromotable: "Cannot be promoted",
  promoted: (key: string, failingCount: number, regressionCount: number) =>
    `The baseline is now ${key}${failingCount + regressionCount > 0 ? `, with ${formatCount(failingCount, "failing check")} and ${formatCount(regressionCount, "accepted regression")}` : ""}. Commit it:`,

  trendsDescription: (runCount: number) =>
    `Each check's mean score over ${formatCount(runCount, "run")}, oldest first.`,
  promotion: "Promoted to baseline",
  latest: "latest",

  status: "Status",
  inRun: "In run",
  suspended: "suspended",
  history: "History",
  notInTheseRuns: "None of these runs has the case.",
  suspend: "Suspend this case",
  suspendInstructions:
    "A suspended case is neither called nor judged. Add this field to the case; this page changes nothing.",
  reason: "Reason",
  showSnippet: "Show the snippet",

  decision: "Decision",
  noDecisions: "No decisions yet. Record one:",
};

export type ViewMessages = typeof en;

const it: ViewMessages = {
  tabs: { runs: "Esecuzioni", trends: "Andamento", cases: "Casi", findings: "Riscontri", register: "Registro" },
  otherLanguage: "English",
  search: "Cerca",
  filter: "Filtra",
  anyOption: "tutti",
  olderRuns: "Esecuzioni precedenti",
  newestRuns: "Esecuzioni più recenti",
  noMatch: "Nessun risultato con questo filtro.",
  errorTitle: "Impossibile mostrare questa pagina",

  runCount: (runCount) => formatCount(runCount, "esecuzione", "esecuzioni"),
  runSearchPlaceholder: "chiave, commit, target o modello",
  run: "Esecuzione (UTC)",
  system: "Sistema",
  verdict: "Rispetto alla baseline",
  verdictLabels: ["non peggiore", "peggiore", "non giudicabile"],
  baseline: "baseline",
  rejudged: "rigiudicata",
  noRuns: "Ancora nessuna esecuzione. Per farne una:",
  noBaseline: "Ancora nessuna baseline.",
  baselineIs: "La baseline è",
  unfinished: "Incompleta:",
  diff: "Affianca",
  selectRun: (key) => `Scegli ${key} da affiancare`,
  diffSelected: "Affianca le due esecuzioni scelte",
  diffWith: "Affianca a",

  promote: "Promuovi",
  promoteRun: "Rendi baseline questa esecuzione",
  replacesBaseline: (key) => `Sostituisce ${key}. Se nel frattempo la baseline è cambiata, non viene scritto nulla.`,
  notPromotable: "Non promuovibile",
  promoted: (key, failingCount, regressionCount) =>
    `Ora la baseline è ${key}${failingCount + regressionCount > 0 ? `, con ${formatCount(failingCount, "controllo fallito", "controlli falliti")} e ${formatCount(regressionCount, "calo accettato", "cali accettati")}` : ""}. Per il commit:`,

  trendsDescription: (runCount) =>
    `Punteggio medio di ogni controllo su ${formatCount(runCount, "esecuzione", "esecuzioni")}, dalla più vecchia.`,
  promotion: "Promossa a baseline",
  latest: "ultimo",

  status: "Stato",
  inRun: "Nell'esecuzione",
  suspended: "sospeso",
  history: "Storia",
  notInTheseRuns: "Nessuna di queste esecuzioni contiene il caso.",
  suspend: "Sospendi questo caso",
  suspendInstructions:
    "Un caso sospeso non viene né chiamato né giudicato. Aggiungi questo campo al caso; la pagina non modifica nulla.",
  reason: "Motivo",
  showSnippet: "Mostra il frammento",

  decision: "Decisione",
  noDecisions: "Ancora nessuna decisione. Per registrarne una:",
};

export const VIEW_MESSAGES: Readonly<Record<Locale, ViewMessages>> = { en, it };
