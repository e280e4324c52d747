// The model of one project. Scores, thresholds and tolerances are integer percentages, so that sums are exact.

export const TOPICS = ["a", "b", "c", "d", "e"] as const;
export type Topic = (typeof TOPICS)[number];

/** The target's answers have this period in the sample index. */
export const SAMPLE_PERIOD = 5;
/** The sample indices that a defect affects: none of 1 or 2 samples, one of 3, and two of 5. */
export const DEFECT_INDICES = [2, 4];
export const LOW_SCORE = 40;
export const LENIENT_BONUS = 30;

/** What the target answers on one topic. */
export interface Behavior {
  score: number;
  defect: "none" | "low score" | "unscorable answer" | "exception";
}

export interface Rules {
  threshold: number;
  tolerance: number;
  falseAlarmRate: number | null;
  samples: number;
  agreement: "majority" | "unanimous";
}

export interface Case {
  id: string;
  topic: Topic;
  /** "lenient" adds LENIENT_BONUS to each score. */
  expected: "strict" | "lenient";
  /** Stored in `metadata`, which neither the target nor the check reads. */
  note: string;
  suspended: boolean;
}

/** Determines every file of the system's content: two states are equal exactly when those files are. */
export interface State {
  behaviors: Record<Topic, Behavior>;
  rules: Rules;
  cases: Case[];
  /** Counts the edits that change no behavior. */
  revisions: { "app.mjs": number; "README.md": number };
}

/** A fault of one process, in the last declared sample of each case on `topic`. It changes no file. */
export interface Fault {
  kind: "target outage" | "judge outage" | "unscorable answer";
  topic: Topic;
}

export interface Run {
  /** Null while the run is unfinished. */
  key: string | null;
  state: State;
  fault: Fault | null;
  origin: "measured" | "joined" | "rejudged";
  /** The key of the baseline that the run's breaks were confirmed against. */
  confirmedAgainst: string | null;
  /** True for a rejudge under other content than its source's. */
  hasOtherScoring: boolean;
  /** For a rejudge, the run that called the target. */
  source?: Run;
}

/** The scores of one case, with null for a sample that errored. */
export type Samples = (number | null)[];

export interface Baseline {
  key: string;
  state: State;
  /** Includes the rows that suspended cases keep from earlier baselines. */
  rows: Map<string, { definition: Case; samples: Samples; rules: Rules }>;
}

export interface Model {
  state: State;
  baseline: Baseline;
  /** In the order of their start. */
  runs: Run[];
}

export const createCase = (id: string, topic: Topic): Case => ({
  id,
  topic,
  expected: "strict",
  note: "",
  suspended: false,
});

export const createState = (rules: Rules): State => ({
  behaviors: {
    a: { score: 95, defect: "none" },
    b: { score: 80, defect: "none" },
    c: { score: 72, defect: "none" },
    d: { score: 60, defect: "none" },
    e: { score: 90, defect: "none" },
  },
  rules,
  cases: [...TOPICS.map((topic) => createCase(topic, topic)), ...["f", "g", "h"].map((id) => createCase(id, "e"))],
  revisions: { "app.mjs": 0, "README.md": 0 },
});

/** The numerator of `minAgreement`. */
export const getAgreementCount = ({ samples, agreement }: Rules): number =>
  agreement === "unanimous" ? samples : Math.floor(samples / 2) + 1;

export const getActiveCases = (state: State): Case[] => state.cases.filter(({ suspended }) => !suspended);
export const findLatestRun = ({ runs }: Model): Run => runs.findLast(({ key }) => key !== null) as Run;
export const findUnfinishedRun = ({ runs }: Model): Run | undefined => runs.findLast(({ key }) => key === null);

/** Predicts the first `count` scores of a case in `run`. */
export function predictSamples({ state, fault }: Run, testCase: Case, count = state.rules.samples): Samples {
  const { score, defect } = state.behaviors[testCase.topic];
  const bonus = testCase.expected === "lenient" ? LENIENT_BONUS : 0;
  return Array.from({ length: count }, (_, index) => {
    if (fault?.topic === testCase.topic && index === state.rules.samples - 1) return null;
    if (defect === "none" || !DEFECT_INDICES.includes(index % SAMPLE_PERIOD)) return Math.min(100, score + bonus);
    return defect === "low score" ? Math.min(score, LOW_SCORE) + bonus : null;
  });
}

export const hasErroredSample = (run: Run): boolean =>
  getActiveCases(run.state).some((testCase) => predictSamples(run, testCase).includes(null));

/** The baseline after `run` is promoted. A suspended case keeps its row of `previous`. */
export function buildBaseline(run: Run, previous?: Baseline): Baseline {
  const rows: Baseline["rows"] = new Map();
  for (const definition of run.state.cases) {
    const row = definition.suspended
      ? previous?.rows.get(definition.id)
      : { definition, samples: predictSamples(run, definition), rules: run.state.rules };
    if (row) rows.set(definition.id, row);
  }
  return { key: run.key as string, state: run.state, rows };
}
