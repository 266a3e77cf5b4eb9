// Measures how far one run's greedy replies are from another's. It repeats internal/drift, and the words of
// internal/compare/drift.go.
"use strict";

/**
 * @typedef {{text: string, top?: Record<string, number>}} GreedyToken
 * @typedef {{tokens: GreedyToken[], ended: boolean, inputTokens: number}} GreedyReply
 * @typedef {{id: string, replies: [together: GreedyReply, alone: GreedyReply]}} GreedyPrompt
 * @typedef {{value: number, low: number, high: number}} RateEstimate
 * @typedef {{disagreement: RateEstimate, kl: RateEstimate | null}} Distance
 *
 * @typedef {object} Drift
 * @property {number} prompts
 * @property {boolean} otherTemplate
 * @property {Distance} distance
 * @property {Distance} floorA
 * @property {Distance} floorB
 * @property {boolean} differs
 */
const drift = (() => {
  /** @typedef {{a: GreedyReply, b: GreedyReply}} Pair */
  /** @typedef {{top: number, bottom: number}} Fraction */

  const { negligibleKL, leastRest, normal95, fewestPrompts } = driftRules;
  const say = format.sayer({ ...driftRules.sentences, ...compareRules.sentences });

  /** @param {number[]} values */
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  /** @type {(a: Record<string, number>, b: Record<string, number>) => number} */
  function kl(a, b) {
    const shared = Object.keys(a).filter((text) => Object.hasOwn(b, text) && a[text] <= 0 && b[text] <= 0);
    /** @param {Record<string, number>} top */
    const restOf = (top) => Math.max(leastRest, 1 - sum(shared.map((text) => Math.exp(top[text]))));
    const ofShared = sum(shared.map((text) => Math.exp(a[text]) * (a[text] - b[text])));
    return Math.max(0, ofShared + restOf(a) * Math.log(restOf(a) / restOf(b)));
  }

  /** @param {GreedyReply} reply */
  const textOf = (reply) => reply.tokens.map((token) => token.text).join("");

  /** @param {Pair} pair */
  const lacksLogprobs = ({ a, b }) => [a, b].some((reply) => reply.tokens.length > 0 && !reply.tokens[0].top);

  /**
   * Stops at the first difference.
   * @param {Pair} pair
   */
  function walk({ a, b }) {
    const parting = { top: 0, bottom: 0 };
    const divergence = { top: 0, bottom: 0 };
    const shared = Math.min(a.tokens.length, b.tokens.length);
    for (let i = 0; i < shared && parting.top === 0; i++) {
      const ofA = a.tokens[i];
      const ofB = b.tokens[i];
      parting.bottom++;
      if (ofA.top && ofB.top) {
        divergence.bottom++;
        divergence.top += kl(ofA.top, ofB.top);
      }
      const bothShown = ofA.text !== "" && ofB.text !== "";
      if (bothShown && ofA.text !== ofB.text) parting.top = 1;
    }
    const oneEndsFirst = (a.ended && b.tokens.length > shared) || (b.ended && a.tokens.length > shared);
    if (parting.top === 0 && oneEndsFirst) {
      parting.bottom++;
      parting.top = 1;
    }
    if (textOf(a) === textOf(b)) parting.top = 0;
    return { parting, divergence };
  }

  /** @param {Fraction[]} parts */
  function estimate(parts) {
    const bottom = sum(parts.map((part) => part.bottom));
    if (bottom === 0) return { value: 0, low: 0, high: 0 };
    const value = sum(parts.map((part) => part.top)) / bottom;
    const squares = sum(parts.map((part) => (part.top - value * part.bottom) ** 2));
    const reach = (normal95 * Math.sqrt((squares * parts.length) / (parts.length - 1))) / bottom;
    return { value, low: Math.max(0, value - reach), high: value + reach };
  }

  /** @param {GreedyReply} reply */
  function characters(reply) {
    return { ...reply, tokens: [...textOf(reply)].map((text) => ({ text })) };
  }

  /** @type {(pairs: Pair[], byToken: boolean) => Distance} */
  function distanceOf(pairs, byToken) {
    const walks = pairs.map((pair) =>
      walk(byToken && !lacksLogprobs(pair) ? pair : { a: characters(pair.a), b: characters(pair.b) }),
    );
    const disagreement = estimate(walks.map(({ parting }) => parting));
    return { disagreement, kl: byToken ? estimate(walks.map(({ divergence }) => divergence)) : null };
  }

  /** @param {Pair[]} pairs */
  function haveLogprobs(pairs) {
    const bothWrote = pairs.some(({ a }) => a.tokens.length > 0) && pairs.some(({ b }) => b.tokens.length > 0);
    return bothWrote && 2 * pairs.filter(lacksLogprobs).length < pairs.length;
  }

  /** @type {(a: GreedyPrompt[], b: GreedyPrompt[]) => Drift | null} */
  function compare(a, b) {
    const across = [];
    const withinA = [];
    const withinB = [];
    for (const ofA of a) {
      const ofB = b.find((other) => other.id === ofA.id);
      if (!ofB) continue;
      const [togetherA, aloneA] = ofA.replies;
      const [togetherB, aloneB] = ofB.replies;
      across.push({ a: aloneA, b: aloneB });
      withinA.push({ a: aloneA, b: togetherA });
      withinB.push({ a: aloneB, b: togetherB });
    }
    if (across.length < fewestPrompts) return null;
    const counted = across.filter((pair) => pair.a.inputTokens > 0 && pair.b.inputTokens > 0);
    const otherLengths = counted.filter((pair) => pair.a.inputTokens !== pair.b.inputTokens).length;
    const byToken = haveLogprobs(across);
    const distance = distanceOf(across, byToken);
    const floorA = distanceOf(withinA, byToken);
    const klDiffers = (distance.kl?.low ?? 0) > Math.max(floorA.kl?.high ?? 0, negligibleKL);
    return {
      prompts: across.length,
      otherTemplate: 2 * otherLengths > across.length,
      distance,
      floorA,
      floorB: distanceOf(withinB, byToken),
      differs: klDiffers || distance.disagreement.low > floorA.disagreement.high,
    };
  }

  /** @param {number} value */
  const klText = (value) => value.toFixed(4);

  /** @param {Distance} distance */
  function disagreementText({ disagreement, kl }) {
    const share = format.percent(disagreement.value);
    return kl ? say("tokens", share, klText(kl.value)) : say("characters", share);
  }

  /** @type {(found: Drift) => Verdict} */
  function verdictOn({ otherTemplate, differs, distance, floorA }) {
    const outcome = differs ? "driftDiffers" : "driftSame";
    const opening = say(otherTemplate ? "otherTemplate" : outcome);
    const text = say("drift", opening, disagreementText(distance), disagreementText(floorA));
    return { topic: "Drift", ahead: "", text };
  }

  /** @param {Drift} found */
  function rowsOf({ distance, floorA, floorB }) {
    /** @type {(rate: RateEstimate | null, text: (value: number) => string) => string} */
    const cell = (rate, text) => (rate ? `${text(rate.value)} (${text(rate.low)} to ${text(rate.high)})` : format.dash);
    /** @type {(name: string, of: Distance) => string[]} */
    const row = (name, of) => [say(name), cell(of.disagreement, format.percent), cell(of.kl, klText)];
    return [row("driftAcross", distance), row("driftFloorA", floorA), row("driftFloorB", floorB)];
  }

  return { compare, verdictOn, rowsOf };
})();
