// Checks the theme's scripts against the answers that were worked out by hand.

for (const { name, entries, terms, by, order, standings } of vectors.judge) {
  const got = judging.rank(entries, terms);
  assert.deepEqual([got.by, got.order], [by, order], name);
  for (const [i, standing] of got.standings.entries()) {
    const want = standings[i];
    // The generated boards hold the cost of a request.
    const keys = Object.keys({ ...standing, ...want }).filter((key) => key !== "perKRequest");
    for (const key of keys) {
      assertNear(Number(standing[key]), Number(want[key] ?? 0), `${name}: ${key} of ${i}`);
    }
  }
}
for (const { value, text } of vectors.figure) assert.equal(format.figure(value), text);
for (const { value, text } of vectors.dollars) assert.equal(format.dollars(value), text);
for (const { standing, step, text } of vectors.capacity) assert.equal(format.capacity(standing, step), text);
for (const { standing, text } of vectors.rank) assert.equal(format.rank(standing), text);
for (const { onlyA, onlyB, p } of vectors.paired) {
  assertNear(paired.coinP(onlyA, onlyB), p, `${onlyA} against ${onlyB}`);
}

let seed = 1;

/** @param {number} below */
function random(below) {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}

/** @type {(a: {x: number, y: number}, b: {x: number, y: number}) => boolean} */
function dominates(a, b) {
  const isNoWorse = a.x >= b.x && a.y >= b.y;
  const isBetter = a.x > b.x || a.y > b.y;
  return isNoWorse && isBetter;
}

// The frontier is exactly the points that no other dominates. A small grid makes many ties.
for (let round = 0; round < 500; round++) {
  const points = Array.from({ length: random(20) }, () => ({ x: random(7) - 3, y: random(7) - 3 }));
  const frontier = judging.frontier(points);
  for (const point of points) {
    const isDominated = points.some((other) => dominates(other, point));
    const isOnFrontier = frontier.some((other) => other.x === point.x && other.y === point.y);
    assert.equal(isOnFrontier, !isDominated, JSON.stringify({ point, points }));
  }
}

const readAsMeant = [
  ["2,50", "price", 2.5],
  ["$ 2.50/h", "price", 2.5],
  ["1.234,5", "price", 1234.5],
  ["1k", "load", 1000],
  ["1,500", "load", 1500],
  ["1 500", "load", 1500],
  ["1s", "limit", 1000],
  ["0,5 S", "limit", 500],
  ["250ms", "limit", 250],
  ["2 seconds", "limit", 2000],
  ["$2 an hour", "price", 2],
  ["$0.15/1M", "rate", 0.15],
  ["0.15 USD per million tokens", "rate", 0.15],
  ["$0.002 / 1K tok", "rate", 2],
  ["0%", "percent", 0],
  ["1000 users", "load", 1000, "users"],
  ["1.5k people", "load", 1500, "people"],
  ["5 requests a second", "load", 5, "rps"],
  ["120 rpm", "load", 2, "rps"],
];
for (const [text, kind, value, counts] of readAsMeant) {
  assert.deepEqual(typed.read(text, kind), counts ? { value, counts } : { value }, text);
}
const refused = [["-1", "price"], ["0", "load"], ["2,500", "price"], ["0,5", "limit"], ["1..2", "load"], ["2 €", "price"]];
refused.push(["2", "limit"], ["2/h", "rate"], ["100", "percent"], ["5 users a day", "load"], ["500 tok/s", "load"]);
for (const [text, kind] of refused) assert.ok(typed.read(text, kind).problem, text);
