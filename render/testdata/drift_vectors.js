// Checks drift.js against the answers that Go gave to generated greedy replies.

assert.ok(vectors.some(({ Want }) => Want.drift?.differs));
for (const [i, { A, B, Want, Rows }] of vectors.entries()) {
  const got = drift.compare(A, B);
  assert.equal(got === null, Want.drift === null, `case ${i}`);
  if (!got) continue;
  assert.equal(drift.verdictOn(got).text, Want.verdicts.at(-1).text);
  const wantRows = Rows.Rows.map((row) => row.Cells.map((cell) => cell.Text));
  assert.deepEqual(drift.rowsOf(got), wantRows);
}
