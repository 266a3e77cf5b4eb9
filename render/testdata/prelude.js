// Runs after the theme's scripts and before a script of checks, with the path of the vectors as its argument.
const assert = require("node:assert/strict");
const vectors = JSON.parse(require("node:fs").readFileSync(process.argv[2], "utf8"));

/** @type {(got: number, want: number, what: string) => void} */
function assertNear(got, want, what) {
  assert.ok(Math.abs(got - want) <= 1e-9 * Math.abs(want), `${what}: got ${got}, want ${want}`);
}
