// Commands that change files or git, and do not call digline.
import { type Command, defineCommand } from "./command.ts";
import {
  type Behavior,
  type Case,
  createCase,
  findLatestRun,
  findUnfinishedRun,
  type Model,
  type Rules,
  type State,
  TOPICS,
  type Topic,
} from "./model.ts";
import { commitChanges, writeState } from "./repository.ts";

const MIN_SCORE = 5;

/** `mutate` gets a copy, since runs and the baseline share the earlier states. */
const defineEdit = (kind: string, parameters: unknown[], mutate: (state: State, model: Model) => unknown): Command =>
  defineCommand(kind, parameters, (model, project) => {
    const state = structuredClone(model.state);
    mutate(state, model);
    model.state = state;
    writeState(project, state);
  });

const selectBehaviors = (state: State, topic: Topic | "all"): Behavior[] =>
  (topic === "all" ? TOPICS : [topic]).map((name) => state.behaviors[name]);

export const changeScore = (topic: Topic | "all", delta: number): Command =>
  defineEdit("changeScore", [topic, delta], (state) => {
    for (const behavior of selectBehaviors(state, topic)) {
      behavior.score = Math.min(100, Math.max(MIN_SCORE, behavior.score + delta));
    }
  });

export const setDefect = (topic: Topic | "all", defect: Behavior["defect"]): Command =>
  defineEdit("setDefect", [topic, defect], (state) => {
    for (const behavior of selectBehaviors(state, topic)) behavior.defect = defect;
  });

export const editComment = (file: keyof State["revisions"]): Command =>
  defineEdit("editComment", [file], (state) => state.revisions[file]++);

export const editRules = (changes: Partial<Rules>): Command =>
  defineEdit("editRules", [changes], (state) => Object.assign(state.rules, changes));

export const editCase = (id: string, changes: Partial<Case>): Command =>
  defineEdit("editCase", [id, changes], (state) => {
    state.cases = state.cases.map((testCase) => (testCase.id === id ? { ...testCase, ...changes } : testCase));
  });

export const addCase = (id: string, topic: Topic): Command =>
  defineEdit("addCase", [id, topic], (state) => {
    state.cases = [createCase(id, topic), ...state.cases.filter((testCase) => testCase.id !== id)];
  });

export const removeCase = (id: string): Command =>
  defineEdit("removeCase", [id], (state) => {
    state.cases = state.cases.filter((testCase) => testCase.id !== id);
  });

export const reorderCases = (): Command => defineEdit("reorderCases", [], (state) => state.cases.reverse());

export const restoreFiles = (source: "baseline" | "latest run" | "unfinished run"): Command =>
  defineEdit("restoreFiles", [source], (state, model) => {
    const sources = {
      baseline: model.baseline,
      "latest run": findLatestRun(model),
      "unfinished run": findUnfinishedRun(model),
    };
    Object.assign(state, sources[source]?.state);
  });

export const writeLog = (): Command =>
  defineCommand("writeLog", [], (model, project) => project.write({ "debug.log": `${model.runs.length} runs\n` }));

export const commitFiles = (): Command => defineCommand("commitFiles", [], (_model, project) => commitChanges(project));
