// Loads a run's figures. They come as a script, since a page opened from disk may not fetch.
"use strict";

/**
 * Each run's script puts it here.
 * @type {Map<string, Compared>}
 */
const comparedRuns = new Map();

/** @type {(id: string) => Promise<Compared>} */
async function loadRun(id) {
  if (!comparedRuns.has(id)) {
    await new Promise((resolve) => {
      const script = format.node("script", { src: `${view.root}runs/${encodeURIComponent(id)}/compare.js` });
      script.addEventListener("load", resolve);
      script.addEventListener("error", resolve);
      document.head.append(script);
    });
  }
  const run = comparedRuns.get(id);
  if (!run) throw new Error(`The figures of ${id} could not be loaded.`);
  return run;
}
