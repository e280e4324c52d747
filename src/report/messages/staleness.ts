export const en = {
  isBaseline: "This run is the baseline itself.",
  oldRules: "This run predates the suite's current rules.",
  unfinishedRun: (key: string) => `A newer run is unfinished: ${key}.`,
  changedFiles: (paths: string) => `Files changed since this run${paths && `: ${paths}`}.`,
  changedCases: "The suite's cases changed since this run.",
  oldAnswers: (key: string) => `This run rescored answers that are older than run ${key}.`,
  otherCommit: (commit: string, head: string) => `This run is from another commit, ${commit}; HEAD is ${head}.`,
};

export const it: typeof en = {
  isBaseline: "Questa esecuzione è la baseline stessa.",
  oldRules: "Questa esecuzione precede le regole attuali della suite.",
  unfinishedRun: (key) => `Un'esecuzione più recente è incompleta: ${key}.`,
  changedFiles: (paths) => `Alcuni file sono cambiati dopo questa esecuzione${paths && `: ${paths}`}.`,
  changedCases: "I casi della suite sono cambiati dopo questa esecuzione.",
  oldAnswers: (key) => `Questa esecuzione ha rivalutato risposte precedenti all'esecuzione ${key}.`,
  otherCommit: (commit, head) => `Questa esecuzione viene da un altro commit, ${commit}; HEAD è ${head}.`,
};
