import { COMPARE_MESSAGES } from "./compare.ts";
import { formatCount, type Locale } from "./locale.ts";

const en = {
  noVerdict: (code: number) => `No verdict (exit ${code})`,
  unfinished: "The gate did not finish. Its log says why.",
  suitesPassed: (passedCount: number, suiteCount: number) =>
    `${passedCount} of ${formatCount(suiteCount, "suite")} passed.`,
  notGated: (suite: string) => `${suite} has a baseline and no suite file, so it was not gated.`,
  lostSuite: (file: string, removeCommand: string) =>
    `Could not judge: the baseline was approved from ${file}, which is gone.\nBring that file back, or retire the suite: ${removeCommand}`,
  deletedSuite: (suite: string, baselineFile: string) =>
    `${suite} was deleted, and is no longer gated: the base ref has ${baselineFile}.`,
  interrupted: "Interrupted.",
  lostWorker: (status: string) => `The suite's process ended with ${status} and gave no verdict. Its log may say why.`,
  columns: ["Case and check", "Score", "Why"],
  improvements: (checkCount: number) => `${checkCount} improved`,
  firstBaseline: (ref: string, failingCount: number) =>
    `The baseline is new since ${ref}, and approves ${formatCount(failingCount, "failing check")}.`,
  newBaseline: (ref: string) => `The baseline changed since ${ref}. What it accepts:`,
  replacedUnreadable: (ref: string) => `The baseline changed since ${ref}, and cannot be compared with that one.`,
  fetchRun: "Fetch the run",
  omittedCount: COMPARE_MESSAGES.en.omittedCount,
};

export type CiMessages = typeof en;

const it: CiMessages = {
  noVerdict: (code) => `Nessun verdetto (uscita ${code})`,
  unfinished: "Il controllo non è terminato. Il log ne dice il motivo.",
  suitesPassed: (passedCount, suiteCount) => `Suite superate: ${passedCount} su ${suiteCount}.`,
  notGated: (suite) => `${suite} ha una baseline ma nessun file di suite, quindi non è stata controllata.`,
  lostSuite: (file, removeCommand) =>
    `Impossibile giudicare: la baseline è stata approvata da ${file}, che non c'è più.\nRipristina quel file, oppure ritira la suite: ${removeCommand}`,
  deletedSuite: (suite, baselineFile) =>
    `${suite} è stata eliminata e non viene più controllata: il riferimento di base contiene ${baselineFile}.`,
  interrupted: "Interrotto.",
  lostWorker: (status) =>
    `Il processo della suite è terminato con ${status} senza un verdetto. Il log può dirne il motivo.`,
  columns: ["Caso e controllo", "Punteggio", "Motivo"],
  improvements: (checkCount) => formatCount(checkCount, "migliorato", "migliorati"),
  firstBaseline: (ref, failingCount) =>
    `La baseline è nuova rispetto a ${ref} e approva ${formatCount(failingCount, "controllo fallito", "controlli falliti")}.`,
  newBaseline: (ref) => `La baseline è cambiata rispetto a ${ref}. Ecco cosa accetta:`,
  replacedUnreadable: (ref) => `La baseline è cambiata rispetto a ${ref} e non è confrontabile con quella.`,
  fetchRun: "Scarica l'esecuzione",
  omittedCount: COMPARE_MESSAGES.it.omittedCount,
};

export const CI_MESSAGES: Readonly<Record<Locale, CiMessages>> = { en, it };
