// Tests whether two scores differ, question by question. It repeats compareScores of internal/compare.
"use strict";

/**
 * @typedef {object} PairedTest
 * @property {number} questions
 * @property {number} onlyA questions on which A did better
 * @property {number} onlyB
 * @property {number} difference B less A
 * @property {number} p
 * @property {boolean} isReal
 */
const paired = (() => {
  const rounding = 1e-12;

  /**
   * McNemar's exact test: the chance of so uneven a split, were each disagreement a coin's toss.
   * @type {(onlyA: number, onlyB: number) => number}
   */
  function coinP(onlyA, onlyB) {
    const tosses = onlyA + onlyB;
    let logChance = -tosses * Math.LN2; // of no heads; the chance itself would underflow
    let tail = 0;
    for (let heads = 0; heads <= Math.min(onlyA, onlyB); heads++) {
      tail += Math.exp(logChance);
      logChance += Math.log((tosses - heads) / (heads + 1));
    }
    return Math.min(1, 2 * tail);
  }

  /**
   * The two-sided chance of a t this far from 0.
   * @type {(t: number, freedom: number) => number}
   */
  function studentP(t, freedom) {
    const angle = Math.atan(Math.abs(t) / Math.sqrt(freedom));
    const cosine = Math.cos(angle);
    const isOdd = freedom % 2 === 1;
    let term = isOdd ? cosine : 1;
    let series = 0;
    for (let power = freedom % 2; power <= freedom - 2; power += 2) {
      series += term;
      term *= (cosine * cosine * (power + 1)) / (power + 2);
    }
    const product = Math.sin(angle) * series;
    const within = isOdd ? ((angle + product) * 2) / Math.PI : product;
    return Math.max(0, 1 - within);
  }

  /** @param {number[]} values */
  const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;

  /**
   * Each question's share of right samples, or NaN where it was not graded.
   * @param {ComparedScore} score
   */
  function sharesOf(score) {
    const counts = score.samples > 1 ? score.rightCounts.split(",") : [...score.verdicts];
    return counts.map((count) => Number.parseInt(count, 10) / score.samples);
  }

  /**
   * Tests the questions that both runs graded. Lists of different lengths are not of the same questions.
   * @type {(a: ComparedScore, b: ComparedScore) => PairedTest | undefined}
   */
  function test(a, b) {
    const sharesA = sharesOf(a);
    const sharesB = sharesOf(b);
    if (sharesA.length !== sharesB.length) return undefined;
    const gaps = sharesA.map((share, i) => sharesB[i] - share).filter((gap) => !Number.isNaN(gap));
    const questions = gaps.length;
    if (questions === 0) return undefined;
    const onlyA = gaps.filter((gap) => gap < 0).length;
    const onlyB = gaps.filter((gap) => gap > 0).length;
    const difference = mean(gaps);
    const standardError = Math.sqrt(mean(gaps.map((gap) => (gap - difference) ** 2)) / (questions - 1));
    const usesStudent = Math.max(a.samples, b.samples) > 1 && standardError > rounding;
    const p = usesStudent ? studentP(difference / standardError, questions - 1) : coinP(onlyA, onlyB);
    return { questions, onlyA, onlyB, difference, p, isReal: p < compareRules.significance };
  }

  return { test, coinP };
})();
