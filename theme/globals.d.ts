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
