import { formatCount, type Locale } from "./locale.ts";

// Messages of `explain` and `show`, in addition to `COMPARE_MESSAGES`.

const en = {
  threshold: (score: string) => `threshold ${score}`,
  tolerance: (score: string) => `tolerance ${score}`,
  noiseFloor: (low: string, high: string) => `noise floor ${low} to ${high}`,
  samples: "samples",
  withinNoise: "within noise",
  withinTolerance: "within tolerance",
  calibration: "calibration",
  calibrationBand: (low: string, high: string) => `A calibration case, whose score must lie from ${low} to ${high}.`,

  uncountedChanges: "moved, and not counted",
  newChecks: "new, passing",
  suspended: "suspended",
  caseChanges: { added: "Cases added", removed: "Cases removed", edited: "Cases edited" },
  notCompared: (names: string) => `Withheld or not recorded, so not compared: ${names}.`,
  borderlineChecks: (checkCount: number) =>
    `${formatCount(checkCount, "check has", "checks have")} samples on both sides of the threshold.`,
  extremeScores: (check: string, runRatio: string, baselineRatio: string) =>
    `The judge of ${check} gave exactly 0 or 1 to ${runRatio} answers; in the baseline, to ${baselineRatio}.`,
  modelNameEchoed: "The provider only repeated the model's name, which does not show what answered.",
  showCase: "Look at one case",

  noBaseline: (passCount: number, failCount: number, totalCount: number) =>
    `No baseline yet: ${passCount} of ${formatCount(totalCount, "check")} passed${failCount > 0 ? `, ${failCount} failed` : ""}.`,
  failing: "failing",
  measured: "Measured",
  approve: "To approve it",

  baseline: "baseline",
  partialRun: "This run holds only some cases, and gates nothing.",
  notInRun: "This run does not hold the case.",
  notInBaseline: "The baseline does not hold the case.",
  caseEdited: "The case was edited since the baseline.",
  editedSinceRun: "The case was edited after this run. Below is what the suite holds now.",
  isSuspended: "Suspended",
  isCanary: "A canary: any movement means that the model changed.",
  input: "Input",
  sentToTarget: "Sent to the target",
  answer: "Answer",
  sameInBothRuns: "the same in the baseline and the run",
  sampleNumbers: (numbers: readonly number[]) => `${numbers.length === 1 ? "sample" : "samples"} ${numbers.join(", ")}`,
  outcomes: {
    regressed: "regressed",
    improved: "improved",
    unchanged: "unchanged",
    new: "new",
    missing: "missing",
    errored: "errored",
  },
  status: { pass: "passes", fail: "fails", error: "error" },
  withheld: "withheld",
  oversize: "too long to be recorded",
  tool: "tool",
  noAnswers: "This run recorded no answers. To keep them, turn on recordResponses (record_responses in TOML).",
  noBaselineAnswers: "The baseline's answers are not on this machine, or were not recorded.",
};

export type InspectMessages = typeof en;

const it: InspectMessages = {
  threshold: (score) => `soglia ${score}`,
  tolerance: (score) => `tolleranza ${score}`,
  noiseFloor: (low, high) => `rumore da ${low} a ${high}`,
  samples: "campioni",
  withinNoise: "entro il rumore",
  withinTolerance: "entro la tolleranza",
  calibration: "calibrazione",
  calibrationBand: (low, high) => `È un caso di calibrazione: il punteggio deve stare tra ${low} e ${high}.`,

  uncountedChanges: "mosso, ma non conteggiato",
  newChecks: "nuovo, passa",
  suspended: "sospeso",
  caseChanges: { added: "Casi aggiunti", removed: "Casi rimossi", edited: "Casi modificati" },
  notCompared: (names) => `Omessi o non registrati, quindi non confrontati: ${names}.`,
  borderlineChecks: (checkCount) =>
    `${formatCount(checkCount, "controllo ha", "controlli hanno")} campioni sui due lati della soglia.`,
  extremeScores: (check, runRatio, baselineRatio) =>
    `Il giudice di ${check} ha dato esattamente 0 o 1 a ${runRatio} risposte; nella baseline, a ${baselineRatio}.`,
  modelNameEchoed: "Il provider ha solo ripetuto il nome del modello, il che non mostra chi ha risposto.",
  showCase: "Guarda un caso",

  noBaseline: (passCount, failCount, totalCount) =>
    `Non c'è ancora una baseline: ${formatCount(passCount, "controllo superato", "controlli superati")} su ${totalCount}${failCount > 0 ? `, ${formatCount(failCount, "fallito", "falliti")}` : ""}.`,
  failing: "fallisce",
  measured: "Misurato",
  approve: "Per approvarla",

  baseline: "baseline",
  partialRun: "Questa esecuzione contiene solo alcuni casi e non fa da gate.",
  notInRun: "Questa esecuzione non contiene il caso.",
  notInBaseline: "La baseline non contiene il caso.",
  caseEdited: "Il caso è stato modificato dopo la baseline.",
  editedSinceRun: "Il caso è stato modificato dopo questa esecuzione. Segue ciò che la suite contiene ora.",
  isSuspended: "Sospeso",
  isCanary: "È un canary: ogni movimento indica che il modello è cambiato.",
  input: "Input",
  sentToTarget: "Inviato al target",
  answer: "Risposta",
  sameInBothRuns: "uguale nella baseline e nell'esecuzione",
  sampleNumbers: (numbers) => `${numbers.length === 1 ? "campione" : "campioni"} ${numbers.join(", ")}`,
  outcomes: {
    regressed: "in calo",
    improved: "migliorato",
    unchanged: "invariato",
    new: "nuovo",
    missing: "mancante",
    errored: "errore",
  },
  status: { pass: "passa", fail: "fallisce", error: "errore" },
  withheld: "omesso",
  oversize: "troppo lunga per essere registrata",
  tool: "strumento",
  noAnswers:
    "Questa esecuzione non ha registrato risposte. Per conservarle, attiva recordResponses (record_responses in TOML).",
  noBaselineAnswers: "Le risposte della baseline non sono su questa macchina, o non sono state registrate.",
};

export const INSPECT_MESSAGES: Readonly<Record<Locale, InspectMessages>> = { en, it };
