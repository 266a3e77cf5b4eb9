// Checks judge.js and format.js against the answers that Go gave to generated boards.

assert.ok(vectors.boards.length > 0 && vectors.printed.length > 0);

for (const { rows, terms, step, loadWords, task, want } of vectors.boards) {
  const what = JSON.stringify({ rows, terms, step });
  const got = judging.rank(rows, terms);
  assert.deepEqual(got, want.ranking, `got ${JSON.stringify(got)}\nwant ${JSON.stringify(want.ranking)}\nfor ${what}`);

  const byRank = got.order.map((i) => {
    const standing = got.standings[i];
    return { row: rows[i], standing, level: rows[i].levels[standing.at] };
  });
  assert.deepEqual(answering.answer(byRank, { loadWords, tokens: "output", ranking: got }), want.answer);
  const rivalries = breakEven.onBoard(byRank, { ...terms, batch: got.batch });
  assert.deepEqual(rivalries.map(({ model, rivalry }) => `${model}: ${breakEven.inWords(rivalry)}`), want.breakEvens);

  for (const [i, row] of rows.entries()) {
    const standing = got.standings[i];
    const cells = format.boardCells({ row, standing, level: row.levels[standing.at], cited: row.scores[task] }, step);
    assert.deepEqual(Object.keys(cells).sort(), Object.keys(want.cells[i]).sort());
    for (const [column, { text, note = "", value }] of Object.entries(cells)) {
      const { Text, Note, Value } = want.cells[i][column];
      assertNear(value, Value, column);
      assert.equal(`${text}|${note}`, `${Text}|${Note}`, `${column}: got ${text}|${note}, want ${Text}|${Note}`);
    }
  }
}

for (const { asked, standIns, limits, note } of vectors.standIns) {
  assert.deepEqual(judging.withStandIns(asked, standIns), { limits, standInNote: note });
}

for (const { value, figure, dollars } of vectors.printed) {
  assert.deepEqual([value, format.figure(value), format.dollars(value)], [value, figure, dollars]);
}
