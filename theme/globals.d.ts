// The chart runtime is a classic script, which defines this global.
declare const echarts: typeof import("echarts");

// static/words.js, which render writes from the manual, defines these.
interface Word {
  anchor: string;
  spellings: string[];
  meaning: string;
  inHeadingsOnly: boolean;
}
declare const glossaryWords: Word[];

// render writes these into the scripts that first need them, from Go's own constants and sentences.
type Sentences = Record<string, string>;
declare const figureRules: { wholeFrom: number; oneCent: number; roundsToADollar: number };
declare const judgeRules: {
  hoursAMonth: number;
  defaultHeadroom: number;
  figures: string[];
  standIns: string;
  roundingSlack: number;
  rateGap: number;
  enoughRequests: number;
  enoughForPercentiles: number;
  fewQuestions: number;
  fewSamples: string;
  writesLess: string;
  alikeLengths: number;
  breakEven: Sentences;
};
declare const hardwareSpellings: [written: string, name: string][];
declare const answerRules: { fewModels: number; sentences: Sentences };
declare const gridRules: { inputs: number[]; outputs: number[]; scale: number; allowance: number };
declare const frontRules: {
  presets: (Lengths & { label: string })[];
  users: number;
  pauseSeconds: number;
  sentences: Sentences;
};
declare const compareRules: {
  aboutTheSame: number;
  significance: number;
  inFlight: string;
  rankedBy: Sentences;
  likenesses: { what: string; upTo: number }[];
  sentences: Sentences;
};
declare const driftRules: {
  negligibleKL: number;
  leastRest: number;
  fewestPrompts: number;
  normal95: number;
  sentences: Sentences;
};
