import { formatCount, type Locale } from "./locale.ts";

// Neither run is a baseline, so no message may prefer one run or imply an order between them.

const en = {
  title: "Two runs side by side",
  systemsTitle: "What differs between the systems",
  noKnownDifference: "No difference between the systems is on record.",
  withheld: (names: string) => `Withheld, so not compared: ${names}.`,
  settingsUnrecorded: (label: string) => `${label} recorded no settings, so none are compared.`,
  target: "target",
  environment: "environment",
  commit: "commit",
  judge: "judge",
  unset: "none",
  onlyIn: (label: string) => `only in ${label}`,
  linesOnlyIn: (lineCount: number, label: string) => `${formatCount(lineCount, "line")} only in ${label}`,
  fileDiffers: "differs",
  sameText: "the same text",

  differingCount: (differingCount: number, totalCount: number) =>
    `${differingCount} of ${formatCount(totalCount, "check")} ${differingCount === 1 ? "differs" : "differ"}`,
  favouringCount: (checkCount: number, label: string) => `${formatCount(checkCount, "favours", "favour")} ${label}`,
  erroredCount: (checkCount: number) => `${checkCount} errored`,
  withinTolerance: (checkCount: number) => `${checkCount} within tolerance`,
  disjointIntervalCount: (checkCount: number, label: string) =>
    `On ${formatCount(checkCount, "check")}, ${label} is ahead and the two runs' observed intervals do not overlap.`,
  caseDataDiffers: (caseCount: number, ids: string) =>
    `The data of ${formatCount(caseCount, "case")} differs between the runs: ${ids}.`,
  judgeSettingsDiffer: "The judge's settings differ, so these scores may not share a scale.",

  check: "check",
  favours: "favours",
  status: { pass: "pass", fail: "fail", error: "error" },
  intervalsOverlap: "intervals overlap",
  intervalsDisjoint: "intervals apart",
  omittedCount: (rowCount: number) => `… and ${rowCount} more`,
  seeAll: "See all",
};

export type DiffMessages = typeof en;

const it: DiffMessages = {
  title: "Due esecuzioni affiancate",
  systemsTitle: "In che cosa differiscono i sistemi",
  noKnownDifference: "Non risulta registrata alcuna differenza tra i sistemi.",
  withheld: (names) => `Omessi, quindi non confrontati: ${names}.`,
  settingsUnrecorded: (label) => `${label} non ha registrato impostazioni, quindi non se ne confronta nessuna.`,
  target: "target",
  environment: "ambiente",
  commit: "commit",
  judge: "giudice",
  unset: "nessuno",
  onlyIn: (label) => `solo in ${label}`,
  linesOnlyIn: (lineCount, label) => `${formatCount(lineCount, "riga", "righe")} solo in ${label}`,
  fileDiffers: "differisce",
  sameText: "lo stesso testo",

  differingCount: (differingCount, totalCount) =>
    `${formatCount(differingCount, "controllo", "controlli")} su ${totalCount} ${differingCount === 1 ? "differisce" : "differiscono"}`,
  favouringCount: (checkCount, label) => `${checkCount} a favore di ${label}`,
  erroredCount: (checkCount) => `${checkCount} in errore`,
  withinTolerance: (checkCount) => `${checkCount} entro la tolleranza`,
  disjointIntervalCount: (checkCount, label) =>
    `In ${formatCount(checkCount, "controllo", "controlli")} ${label} è in vantaggio e gli intervalli osservati nelle due esecuzioni non si sovrappongono.`,
  caseDataDiffers: (caseCount, ids) =>
    `I dati di ${formatCount(caseCount, "caso", "casi")} differiscono tra le esecuzioni: ${ids}.`,
  judgeSettingsDiffer: "Le impostazioni del giudice differiscono: i punteggi potrebbero non avere la stessa scala.",

  check: "controllo",
  favours: "a favore di",
  status: { pass: "passa", fail: "fallisce", error: "errore" },
  intervalsOverlap: "intervalli sovrapposti",
  intervalsDisjoint: "intervalli separati",
  omittedCount: (rowCount) => `… e altri ${rowCount}`,
  seeAll: "Vedi tutto",
};

export const DIFF_MESSAGES: Readonly<Record<Locale, DiffMessages>> = { en, it };
