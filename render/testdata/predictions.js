// Sets the capacities that a page interpolates against those of the model itself.
function check(isRate) {
  const errors = [];
  let [asked, covered] = [0, 0];
  for (const { grid, questions } of vectors) {
    for (const { lengths, limits, isOutOfReach, users, rate } of questions) {
      const whyNot = predicting.whyNot(grid, lengths);
      assert.ok(whyNot || !isOutOfReach, `${JSON.stringify(lengths)} is predicted, though the model refuses it`);
      if (whyNot) continue;
      const load = isRate ? rate : users;
      const { likeliest, least, most, isFull } = predicting.forecast(grid, lengths, limits, isRate);
      asked++;
      assert.ok(load >= (least?.load ?? 0), `${JSON.stringify(lengths)} is promised ${least?.load} of ${load}`);
      // A full server's is only a lower bound, since the model lets further users in, or queue.
      if (isFull || load <= (most?.load ?? 0)) covered++;
      if (!isFull && load > 0) errors.push(Math.abs((likeliest?.load ?? 0) / load - 1));
    }
  }
  errors.sort((a, b) => a - b);
  const [median, p90, worst] = [0.5, 0.9, 1].map((share) => errors[Math.floor(share * (errors.length - 1))]);
  console.log(JSON.stringify({ isRate, asked, covered, bounded: errors.length, median, p90, worst }));
  assert.ok(asked >= 10 && covered >= 0.9 * asked, "too few intervals hold the model's own answer");
  assert.ok(median < 0.1, "the interpolation is too far from the model");
}
check(false);
check(true);

const { grid } = vectors[0];
assert.match(predicting.whyNot({ ...grid, maxLen: 1000 }, { input: 900, output: 101 }), /at most 1,000 tokens/);
assert.equal(predicting.whyNot({ ...grid, maxLen: 1000 }, { input: 900, output: 100 }), "");
for (const lengths of [{ input: 31, output: 64 }, { input: 32769, output: 64 }, { input: 64, output: 8193 }]) {
  assert.match(predicting.whyNot({ ...grid, maxLen: 0 }, lengths), /predicts only/);
}
