// Checks several.js against the answers and tables that Go gave to generated sets of runs.

const ownTerms = ({ limits, standIns }) => judging.withStandIns(limits, standIns);

assert.ok(vectors.length > 0);
for (const [i, { runs, answers, rows, settings, alone }] of vectors.entries()) {
  const got = several.compare(runs, ownTerms);
  const gotAnswers = [...got.workloads, ...got.tasks].map(({ title, answer }) => `${title}: ${answer}`);
  if (gotAnswers.length === 0) gotAnswers.push(compareRules.sentences.nothingShared);
  assert.deepEqual([i, gotAnswers], [i, answers]);
  assert.deepEqual([i, got.workloads.flatMap((workload) => workload.rows)], [i, rows ?? []]);
  assert.deepEqual([i, got.settings], [i, settings ?? []]);
  assert.deepEqual([i, got.warnings], [i, alone ?? []]);
}
