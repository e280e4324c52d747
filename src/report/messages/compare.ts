import { formatCount, type Locale } from "./locale.ts";
import * as staleness from "./staleness.ts";

const en = {
  noWorse: "No worse",
  checks: "Checks",
  standings: {
    held: (checkCount: number) => `${formatCount(checkCount, "check")} held`,
    unconfirmed: (checkCount: number) => `${checkCount} fell unconfirmed`,
    tolerated: (checkCount: number) => `${checkCount} fell within tolerance or noise`,
    stillFailing: (checkCount: number) => `${checkCount} still failing`,
  },
  worse: "Worse",
  couldNotJudge: "Could not judge",
  regressed: (checkCount: number) => `${formatCount(checkCount, "check")} regressed`,
  broadDrop: (checkCount: number) => `${formatCount(checkCount, "check")} fell across the cases`,
  deepDrop: "some cases fell further than chance explains",
  canaryMoved: "a canary moved, so the model itself has changed",
  improved: (checkCount: number) => `${checkCount} improved.`,
  cases: "Cases",
  added: (caseCount: number) => `${caseCount} added`,
  removed: (caseCount: number) => `${caseCount} removed`,
  edited: (caseCount: number) => `${caseCount} edited`,
  suspended: (caseCount: number) => `${caseCount} suspended`,

  unjudgedCauses: {
    unjudged: (caseCount: number) => `${formatCount(caseCount, "case")} errored`,
    scale_lost: (caseCount: number) => `the judge missed ${formatCount(caseCount, "calibration band")}`,
    pinned_drifted: (fileCount: number) => `${formatCount(fileCount, "pinned file")} changed`,
    pinned_lost: () => "a pinned file is gone and another is new",
    nothing_judged: () => "none of the suite's cases was judged",
    approved_missing: (checkCount: number) =>
      `${formatCount(checkCount, "approved check is", "approved checks are")} missing`,
    unapproved_failure: (checkCount: number) => `${formatCount(checkCount, "new check fails", "new checks fail")}`,
    reviewed_cases: (caseCount: number) =>
      `${formatCount(caseCount, "reviewed case needs", "reviewed cases need")} rules that this release lacks`,
    too_small: () => "the suite is too small for its false-alarm rate",
    newly_suspended: (caseCount: number) =>
      `${formatCount(caseCount, "approved case is", "approved cases are")} suspended`,
    cases_edited: (caseCount: number) => `${formatCount(caseCount, "approved case was", "approved cases were")} edited`,
    fewer_samples: () => "the run has fewer samples than were approved",
    judge_changed: () => "the judge is not the approved one",
    aggregate_lost: (count: number) => `${formatCount(count, "aggregate has", "aggregates have")} no value any more`,
    unapproved_rule: (checkCount: number) =>
      `${formatCount(checkCount, "check has", "checks have")} no score under the approved rules`,
    same_source: () => "these are the very results that the baseline came from",
    errored_samples: (checkCount: number) =>
      `errored samples in ${formatCount(checkCount, "check")} could hide a regression`,
    unconfirmed_break: (checkCount: number) =>
      `${formatCount(checkCount, "check looks broken and needs", "checks look broken and need")} more samples`,
    stale_run: () => "the latest run is stale",
  },

  ...staleness.en,

  run: "run",
  againstBaseline: "against baseline",

  kinds: {
    regressed: "regressed",
    canary: "canary moved",
    errored: "errored",
    scale: "off scale",
    failing: "new, failing",
    missing: "missing",
    suspended: "suspended",
    edited: "edited",
    incomplete: "errored samples",
    suspect: "looks broken",
    unconfirmed: "unconfirmed",
    incomparable: "not comparable",
    improved: "improved",
  },
  nowFails: (threshold: string) => `now below ${threshold}`,
  nowPasses: "now passes",
  decidedBy: {
    baseline: "under the approved rules",
    run: "under the new rules only",
    both: "under the approved and the new rules",
  },
  confirmedBreak: (sampleCount: number) => `confirmed in ${formatCount(sampleCount, "sample")}`,
  meanUsage: (ratio: number) => `the mean usage rose to ${ratio} × the budget`,
  commonCases: (caseCount: number) => `on the ${formatCount(caseCount, "case")} that both runs counted`,
  jointUnderApprovedRules: "This verdict is under the approved rules. The new ones take effect once they are promoted.",
  scorerEdited: (name: string) => `the scoring code of ${name}`,
  outsideBand: (low: string, high: string) => `outside ${low} to ${high}`,
  denominatorChanged: "it counted a different number of cases",
  checkCount: (checkCount: number) => formatCount(checkCount, "check"),
  omittedCount: (rowCount: number) => `… and ${rowCount} more`,

  changed: "Changed",
  isNew: "new",
  isRemoved: "gone",
  isChanged: "changed",
  lineEndingsOnly: "changed in its line ends only",
  pinned: "pinned",
  judge: "judge",
  environment: "environment",
  target: "target",
  unset: "none",
  ruleDirections: { loosened: "loosened", tightened: "tightened", "": "" },
  ruleAdded: (name: string) => `check ${name} added`,
  ruleRemoved: (name: string) => `check ${name} removed`,
  ruleEdited: (name: string) => `check ${name} edited`,
  rulesChanged: "the suite's rules",

  withinNoise: (checkCount: number) => `${formatCount(checkCount, "check")} moved within noise.`,
  pinsUnchecked: (fileCount: number) => `${formatCount(fileCount, "pinned file")} withheld, so not checked.`,
  pinsUnreferenced: (fileCount: number) =>
    `${formatCount(fileCount, "pinned file")} with nothing in the baseline to match yet.`,
  pinsWithdrawn: (fileCount: number) => `${formatCount(fileCount, "pin")} of the baseline withdrawn.`,
  judgeChanged: "The judge changed, so these scores may not share a scale.",
  rejudged: (key: string) => `This run rescored the answers of ${key}; the target was not called.`,

  meanChange: (check: string, change: string, interval: string, caseCount: number) =>
    `${check}: mean change ${change}${interval && ` (95% interval ${interval})`} over ${formatCount(caseCount, "case")}`,
  interval: (low: string, high: string) => `${low} to ${high}`,
  significantDrop: (rate: number) => `a drop that chance does not explain at a false-alarm rate of ${rate}`,
  localizedDrop: (caseCount: number, rate: number) =>
    `of which ${caseCount} fell, which chance does not explain at a false-alarm rate of ${rate}`,
  insufficientSampleSize: (check: string, rate: number, caseCount: number, sampleCount: number | null) =>
    `${check} can never go red at a false-alarm rate of ${rate}: it needs ${caseCount} cases${sampleCount ? `, or ${sampleCount} samples in both the baseline and the run` : ""}.`,
  noiseAdvice:
    "This may be sampling noise: to allow for it, declare `falseAlarmRate: 0.05` (TOML: false_alarm_rate) on the check.",
  knownFlake: "known flake",

  showFlakes: "About the flakes",
  sampleMore: "Sample them more",
  measureAgain: "Measure again",
  retryErrors: "Retry the errors",
  seeAll: "See all",
  accept: "To accept it",
};

export type CompareMessages = typeof en;

const it: CompareMessages = {
  noWorse: "Nessun peggioramento",
  checks: "Controlli",
  standings: {
    held: (checkCount) => formatCount(checkCount, "controllo tiene", "controlli tengono"),
    unconfirmed: (checkCount) => `${checkCount} in calo non confermato`,
    tolerated: (checkCount) => `${checkCount} in calo entro la tolleranza o il rumore`,
    stillFailing: (checkCount) => formatCount(checkCount, "fallisce ancora", "falliscono ancora"),
  },
  worse: "Peggiorato",
  couldNotJudge: "Impossibile giudicare",
  regressed: (checkCount) => formatCount(checkCount, "controllo in calo", "controlli in calo"),
  broadDrop: (checkCount) => `${formatCount(checkCount, "controllo", "controlli")} in calo sull'insieme dei casi`,
  deepDrop: "alcuni casi sono scesi più di quanto spieghi il caso",
  canaryMoved: "un canary si è mosso, quindi è cambiato il modello stesso",
  improved: (checkCount) => `${formatCount(checkCount, "migliorato", "migliorati")}.`,
  cases: "Casi",
  added: (caseCount) => formatCount(caseCount, "aggiunto", "aggiunti"),
  removed: (caseCount) => formatCount(caseCount, "rimosso", "rimossi"),
  edited: (caseCount) => formatCount(caseCount, "modificato", "modificati"),
  suspended: (caseCount) => formatCount(caseCount, "sospeso", "sospesi"),

  unjudgedCauses: {
    unjudged: (caseCount) => `${formatCount(caseCount, "caso", "casi")} in errore`,
    scale_lost: (caseCount) => `il giudice ha mancato ${formatCount(caseCount, "fascia", "fasce")} di calibrazione`,
    pinned_drifted: (fileCount) => formatCount(fileCount, "file vincolato è cambiato", "file vincolati sono cambiati"),
    pinned_lost: () => "un file vincolato è sparito e un altro è nuovo",
    nothing_judged: () => "nessun caso della suite è stato giudicato",
    approved_missing: (checkCount) =>
      formatCount(checkCount, "controllo approvato manca", "controlli approvati mancano"),
    unapproved_failure: (checkCount) =>
      formatCount(checkCount, "controllo nuovo fallisce", "controlli nuovi falliscono"),
    reviewed_cases: (caseCount) =>
      `${formatCount(caseCount, "caso rivisto richiede", "casi rivisti richiedono")} regole assenti in questa versione`,
    too_small: () => "la suite è troppo piccola per il suo tasso di falsi allarmi",
    newly_suspended: (caseCount) => formatCount(caseCount, "caso approvato è sospeso", "casi approvati sono sospesi"),
    cases_edited: (caseCount) =>
      formatCount(caseCount, "caso approvato è stato modificato", "casi approvati sono stati modificati"),
    fewer_samples: () => "l'esecuzione ha meno campioni di quelli approvati",
    judge_changed: () => "il giudice non è quello approvato",
    aggregate_lost: (count) => `${formatCount(count, "aggregato non ha", "aggregati non hanno")} più un valore`,
    unapproved_rule: (checkCount) =>
      `${formatCount(checkCount, "controllo non ha", "controlli non hanno")} un punteggio secondo le regole approvate`,
    same_source: () => "questi sono gli stessi risultati da cui viene la baseline",
    errored_samples: (checkCount) =>
      `i campioni in errore in ${formatCount(checkCount, "controllo", "controlli")} potrebbero nascondere un calo`,
    unconfirmed_break: (checkCount) =>
      `${formatCount(checkCount, "controllo sembra rotto e richiede", "controlli sembrano rotti e richiedono")} altri campioni`,
    stale_run: () => "l'ultima esecuzione non è attuale",
  },

  ...staleness.it,

  run: "esecuzione",
  againstBaseline: "contro la baseline",

  kinds: {
    regressed: "in calo",
    canary: "canary mosso",
    errored: "errore",
    scale: "fuori scala",
    failing: "nuovo, fallisce",
    missing: "mancante",
    suspended: "sospeso",
    edited: "modificato",
    incomplete: "campioni in errore",
    suspect: "sembra rotto",
    unconfirmed: "non confermato",
    incomparable: "non confrontabile",
    improved: "migliorato",
  },
  nowFails: (threshold) => `ora sotto ${threshold}`,
  nowPasses: "ora passa",
  decidedBy: {
    baseline: "secondo le regole approvate",
    run: "solo secondo le nuove regole",
    both: "secondo le regole approvate e le nuove",
  },
  confirmedBreak: (sampleCount) => `confermato in ${formatCount(sampleCount, "campione", "campioni")}`,
  meanUsage: (ratio) => `il consumo medio è salito a ${ratio} × il budget`,
  commonCases: (caseCount) => `su ${formatCount(caseCount, "caso contato", "casi contati")} in entrambe le esecuzioni`,
  jointUnderApprovedRules: "Questo verdetto segue le regole approvate. Le nuove valgono dopo la promozione.",
  scorerEdited: (name) => `il codice di valutazione di ${name}`,
  outsideBand: (low, high) => `fuori da ${low}–${high}`,
  denominatorChanged: "ha contato un numero diverso di casi",
  checkCount: (checkCount) => formatCount(checkCount, "controllo", "controlli"),
  omittedCount: (rowCount) => `… e altri ${rowCount}`,

  changed: "Cambiato",
  isNew: "nuovo",
  isRemoved: "rimosso",
  isChanged: "modificato",
  lineEndingsOnly: "modificato solo nei fine riga",
  pinned: "vincolato",
  judge: "giudice",
  environment: "ambiente",
  target: "target",
  unset: "nessuno",
  ruleDirections: { loosened: "allentata", tightened: "irrigidita", "": "" },
  ruleAdded: (name) => `controllo ${name} aggiunto`,
  ruleRemoved: (name) => `controllo ${name} rimosso`,
  ruleEdited: (name) => `controllo ${name} modificato`,
  rulesChanged: "le regole della suite",

  withinNoise: (checkCount) =>
    `${formatCount(checkCount, "controllo si è mosso", "controlli si sono mossi")} entro il rumore.`,
  pinsUnchecked: (fileCount) =>
    `${formatCount(fileCount, "file vincolato omesso", "file vincolati omessi")}: nessuna verifica.`,
  pinsUnreferenced: (fileCount) =>
    `${formatCount(fileCount, "file vincolato", "file vincolati")} ancora senza riscontro nella baseline.`,
  pinsWithdrawn: (fileCount) =>
    `${formatCount(fileCount, "vincolo della baseline ritirato", "vincoli della baseline ritirati")}.`,
  judgeChanged: "Il giudice è cambiato: i punteggi potrebbero non avere la stessa scala.",
  rejudged: (key) => `Questa esecuzione ha rivalutato le risposte di ${key}, senza chiamare il target.`,

  meanChange: (check, change, interval, caseCount) =>
    `${check}: variazione media ${change}${interval && ` (intervallo al 95% ${interval})`} su ${formatCount(caseCount, "caso", "casi")}`,
  interval: (low, high) => `da ${low} a ${high}`,
  significantDrop: (rate) => `un calo che il caso non spiega, con un tasso di falsi allarmi di ${rate}`,
  localizedDrop: (caseCount, rate) =>
    `di cui ${formatCount(caseCount, "è sceso", "sono scesi")}, un calo che il caso non spiega con un tasso di falsi allarmi di ${rate}`,
  insufficientSampleSize: (check, rate, caseCount, sampleCount) =>
    `${check} non può mai scattare con un tasso di falsi allarmi di ${rate}: servono ${caseCount} casi${sampleCount ? `, oppure ${sampleCount} campioni sia nella baseline sia nell'esecuzione` : ""}.`,
  noiseAdvice:
    "Può essere rumore di campionamento: per tenerne conto dichiara `falseAlarmRate: 0.05` (TOML: false_alarm_rate) sul controllo.",
  knownFlake: "noto come instabile",

  showFlakes: "Sulle instabilità",
  sampleMore: "Campionali di più",
  measureAgain: "Misura di nuovo",
  retryErrors: "Riprova gli errori",
  seeAll: "Vedi tutto",
  accept: "Per accettarla",
};

export const COMPARE_MESSAGES: Readonly<Record<Locale, CompareMessages>> = { en, it };
