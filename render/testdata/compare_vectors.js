// Checks comparison.js against the answers that Go gave to generated pairs of runs.

/** The order of settings, levels and warnings is the page's own. */
function assertSameItems(got, want, what) {
  const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();
  assert.deepEqual({ what, items: sorted(got) }, { what, items: sorted(want) });
}

function checkSettings(got, want, what) {
  const texts = want.map(({ name, a, b }) => ({ name, a: String(a ?? format.dash), b: String(b ?? format.dash) }));
  assertSameItems(got, texts, what);
}

function checkProfiles(got, want, what) {
  const gotNames = got.map(({ a, b }) => [a.name, b.name]);
  const wantNames = want.map(({ a, b }) => [a, b]);
  assert.deepEqual({ what, names: gotNames }, { what, names: wantNames });
  for (const [i, pair] of got.entries()) {
    assertSameItems(pair.warnings, want[i].warnings, what);
    const gotLevels = pair.curves.flatMap(({ a, b, levels }) => {
      return levels.map((level) => [level.load, a.batch || b.batch, level.a.output_tok_s, level.b.output_tok_s]);
    });
    const wantLevels = want[i].levels.map(({ users, rate, speed, batch, a, b }) => {
      return [users ?? rate ?? speed, batch ?? 0, a.output_tok_s, b.output_tok_s];
    });
    assertSameItems(gotLevels, wantLevels, what);
  }
}

function checkScores(got, want, what) {
  const compared = got.filter((pair) => pair.difference !== undefined);
  const gotTasks = compared.map((pair) => pair.a.task);
  assertSameItems(gotTasks, want.map((pair) => pair.task), what);
  for (const [i, { difference, test }] of compared.entries()) {
    const { n, only_a, only_b, p_value, verdict } = want[i];
    assertNear(difference, want[i].difference, what);
    if (n === null) {
      assert.equal(test, undefined, what);
      continue;
    }
    const counts = [test.questions, test.onlyA, test.onlyB];
    assert.deepEqual([what, ...counts, test.isReal], [what, n, only_a, only_b, verdict === "real"]);
    assertNear(test.p, p_value, what);
  }
}

const ownTerms = ({ limits, standIns }) => judging.withStandIns(limits, standIns);

assert.ok(vectors.length > 0);
for (const [i, { a, b, want }] of vectors.entries()) {
  const got = comparison.compare(a, b);
  checkSettings(got.settings, want.settings, `settings of case ${i}`);
  checkProfiles(got.profiles, want.profiles, `profiles of case ${i}`);
  checkScores(got.scores, want.scores, `scores of case ${i}`);
  const judged = got.profiles.map((pair) => ({ ...pair, ...verdicts.onProfile(pair, ownTerms) }));
  const textsOf = (all) => all.map(({ topic, ahead, text }) => [i, topic, ahead ?? "", text]);
  assert.deepEqual(textsOf(verdicts.sumUp(judged, got.scores)), textsOf(want.verdicts));
  assert.deepEqual(judged.map((pair) => pair.doubts), want.profiles.map((pair) => pair.doubts));
  const gotWarnings = got.scores.map((pair) => pair.warning).filter(Boolean);
  const wantWarnings = want.warnings.filter((text) => text.includes("asked differently"));
  assertSameItems(gotWarnings, wantWarnings, `sampling of case ${i}`);
}
