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

// render writes these at the end of static/format.js, from Go's own constants and sentences.
type Sentences = Record<string, string>;
declare const rules: {
  figure: { wholeFrom: number; oneCent: number; roundsToADollar: number };
  judge: {
    hoursAMonth: number;
    roundingSlack: number;
    rateGap: number;
    enoughRequests: number;
    enoughForPercentiles: number;
    fewQuestions: number;
    fewSamples: string;
    breakEven: Sentences;
  };
  answer: { fewModels: number; sentences: Sentences };
  compare: {
    aboutTheSame: number;
    significance: number;
    inFlight: string;
    likenesses: { what: string; upTo: number }[];
    sentences: Sentences;
  };
  drift: { negligibleKL: number; leastRest: number; fewestPrompts: number; normal95: number; sentences: Sentences };
};
