// Runs after judge.js and format.js, with the path of vectors.json as its argument.
const assert = require("node:assert/strict");
const vectors = JSON.parse(require("node:fs").readFileSync(process.argv[2], "utf8"));

/** @type {(got: number, want: number, what: string) => void} */
const near = (got, want, what) => assert.ok(Math.abs(got - want) <= 1e-9 * Math.abs(want), `${what}: got ${got}, want ${want}`);

for (const { name, entries, terms, by, order, standings } of vectors.judge) {
  const got = judging.judge(entries, terms);
  assert.deepEqual([got.by, got.order], [by, order], name);
  got.standings.forEach((standing, i) => {
    for (const key of Object.keys({ ...standing, ...standings[i] })) near(Number(standing[key]), Number(standings[i][key] ?? 0), `${name}: ${key} of ${i}`);
  });
}
for (const { value, text } of vectors.figure) assert.equal(format.figure(value), text);
for (const { value, text } of vectors.dollars) assert.equal(format.dollars(value), text);
for (const { standing, rates, text } of vectors.capacity) assert.equal(format.capacity(standing, rates), text);
for (const { standing, text } of vectors.rank) assert.equal(format.rank(standing), text);
for (const { onlyA, onlyB, p } of vectors.paired) near(judging.pairedP(onlyA, onlyB), p, `${onlyA} against ${onlyB}`);

// The frontier is exactly the points that no other dominates. A small grid makes many ties.
let seed = 1;
/** @param {number} below */
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
for (let round = 0; round < 500; round++) {
  const points = Array.from({ length: random(20) }, () => ({ x: random(7) - 3, y: random(7) - 3 }));
  const frontier = judging.frontier(points);
  for (const p of points) {
    const dominated = points.some((q) => q.x >= p.x && q.y >= p.y && (q.x > p.x || q.y > p.y));
    assert.equal(frontier.includes(p), !dominated, JSON.stringify({ p, points }));
  }
}
