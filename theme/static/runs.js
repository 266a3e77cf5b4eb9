// Loads a run's figures. They come as a script, since a page opened from disk may not fetch.
"use strict";

/**
 * Each run's script puts it here.
 * @type {Map<string, Compared>}
 */
const comparedRuns = new Map();

/**
 * The same, for the replies of a run's drift task.
 * @type {Map<string, GreedyPrompt[]>}
 */
const greedyReplies = new Map();

/** @type {<T>(id: string, file: string, loaded: Map<string, T>) => Promise<T>} */
async function loadRunScript(id, file, loaded) {
  if (!loaded.has(id)) {
    await new Promise((resolve) => {
      const script = format.node("script", { src: `${view.root}runs/${encodeURIComponent(id)}/${file}` });
      script.addEventListener("load", resolve);
      script.addEventListener("error", resolve);
      document.head.append(script);
    });
  }
  const figures = loaded.get(id);
  if (!figures) throw new Error(`The figures of ${id} could not be loaded.`);
  return figures;
}

/** @param {string} id */
const loadRun = (id) => loadRunScript(id, "compare.js", comparedRuns);

/** @param {string} id */
const loadGreedy = (id) => loadRunScript(id, "greedy.js", greedyReplies);
