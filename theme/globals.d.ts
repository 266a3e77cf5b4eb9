// The chart runtime is a classic script, which defines this global.
declare const echarts: typeof import("echarts");
