// Charts that set setups against one another. A board and the front page both call:
//   curves.draw(figure, setups, { terms, tokens: "output" })
// The figure is an empty <figure class="curves">, which is hidden while there is nothing to draw. The setups come best
// first, as the first are the likeliest to be labelled. Each is a line through its loads: cost, or else throughput,
// against each user's speed. The page needs judge.js and the chart runtime.
"use strict";

/**
 * @typedef {object} Named
 * @property {string} name the setup, in a sentence about its model
 * @property {string} href its card, from the top of the site
 * @property {string} [model]
 * @property {number} [colour] its model's
 * @property {boolean} [predicted] it is then dashed and hollow, and never on the frontier
 */

/** @typedef {Entry & Named} Plotted */
const curves = (() => {
  /**
   * @typedef {object} Dot
   * @property {number} x
   * @property {number} y more is better, so a cost is negative
   * @property {Plotted} setup
   * @property {string} text its figures in words
   * @property {boolean} counts it is within the SLO
   * @property {boolean} isMain it is the setup's capacity
   */
  /** @typedef {{title: string, x: string, y: string, legend: string}} Words */

  const { node } = format;
  const colours = 8;
  /** Up to so many models, each has a frontier of its own. */
  const fewModels = 4;
  /** The highest value over the lowest, above which an axis is logarithmic. */
  const logScaleAbove = 20;
  /** A pointer cannot tell apart the points within so many pixels, so a click there offers each. */
  const mouseReach = 6;
  const fingerReach = 16;
  const mostOffered = 6;

  /** @param {Dot} dot */
  const coordinates = (dot) => [dot.x, Math.abs(dot.y)];

  /** @type {(chart: import("echarts").ECharts, dot: Dot) => number[]} */
  const pixelOf = (chart, dot) => chart.convertToPixel({ gridIndex: 0 }, coordinates(dot));

  /** @param {number[]} values */
  function scaleFor(values) {
    const low = Math.min(...values);
    const high = Math.max(...values);
    if (high <= logScaleAbove * low) return { type: "value", boundaryGap: [0, "5%"] };
    const min = Math.pow(2, Math.floor(Math.log2(low / 1.2)));
    const max = Math.pow(2, Math.ceil(Math.log2(high)));
    return { type: "log", logBase: 2, min, max };
  }

  /** @param {Dot[]} dots */
  function frontiersOf(dots) {
    const measured = dots.filter((dot) => dot.counts && !dot.setup.predicted);
    const models = [...new Set(measured.map((dot) => dot.setup.model))];
    if (models.length > fewModels) return [judging.frontier(measured)];
    return models.map((model) => judging.frontier(measured.filter((dot) => dot.setup.model === model)));
  }

  /**
   * Colours tell models apart or, where there is only one, kinds of hardware.
   * @param {Plotted[]} setups
   */
  function paletteOf(setups) {
    const isOneModel = setups.every((setup) => setup.model === setups[0].model);
    const kinds = [...new Set(setups.map((setup) => setup.kind))].sort();
    /** @param {Plotted} setup */
    const indexOf = (setup) => (isOneModel ? kinds.indexOf(setup.kind) % colours : (setup.colour ?? 0));
    const named = new Map(setups.map((setup) => [(isOneModel ? setup.kind : setup.model) ?? "", indexOf(setup)]));
    const keys = [...named].filter(([name]) => name).slice(0, colours);
    /** @param {[string, number]} key */
    const keyFor = ([name, i]) => node("span", { className: "name" }, node("span", { className: `dot c${i}` }), name);
    return {
      colourOf: (/** @type {Plotted} */ setup) => charts.modelColour(indexOf(setup)),
      nameOf: (/** @type {Plotted} */ setup) => (isOneModel ? setup.name : `${setup.model}: ${setup.name}`),
      keys: keys.map(keyFor),
    };
  }

  /** @type {(dot: Dot, name: string) => HTMLElement} */
  function itemFor(dot, name) {
    const link = node("a", {}, name);
    link.setAttribute("href", readerTerms.carry(view.root + dot.setup.href));
    return node("li", {}, link, `: ${dot.text}`);
  }

  /**
   * The nearest dot of each setup within reach of a place, nearest first.
   * @type {(chart: import("echarts").ECharts, dots: Dot[], place: number[], reach: number) => Dot[]}
   */
  function dotsNear(chart, dots, [x, y], reach) {
    const measured = dots.map((dot) => {
      const [dotX, dotY] = pixelOf(chart, dot);
      return { dot, distance: Math.hypot(dotX - x, dotY - y) };
    });
    const near = measured.filter(({ distance }) => distance <= reach).sort((a, b) => a.distance - b.distance);
    const nearestFirst = near.map(({ dot }) => dot);
    return nearestFirst.filter((dot, i) => nearestFirst.findIndex((other) => other.setup === dot.setup) === i);
  }

  /**
   * A click on a lone point opens its card. A tap, or a click where several lie, lists them as links.
   * @type {(chart: import("echarts").ECharts, dots: Dot[], offer: HTMLElement, nameOf: (setup: Plotted) => string) =>
   *   void}
   */
  function makeClickable(chart, dots, offer, nameOf) {
    const element = chart.getDom();
    // Not on click: the runtime cancels the one that would follow a tap.
    element.onpointerup = (event) => {
      if (event.button !== 0) return;
      const isTouch = event.pointerType === "touch";
      const { left, top } = element.getBoundingClientRect();
      const place = [event.clientX - left, event.clientY - top];
      const near = dotsNear(chart, dots, place, isTouch ? fingerReach : mouseReach);
      offer.replaceChildren(...near.slice(0, mostOffered).map((dot) => itemFor(dot, nameOf(dot.setup))));
      if (near.length === 1 && !isTouch && !event.ctrlKey && !event.metaKey) {
        offer.querySelector("a")?.click();
      } else if (near.length > 0) {
        offer.scrollIntoView({ block: "nearest" });
      }
    };
  }

  /** @type {(line: Dot[], color: string, describe: (dot: Dot) => string) => object} */
  function seriesOf(line, color, describe) {
    const { predicted } = line[0].setup;
    const data = line.map((dot) => ({
      value: coordinates(dot),
      tip: () => describe(dot),
      symbol: predicted ? "emptyDiamond" : "circle",
      symbolSize: (dot.isMain ? 10 : 5) + (predicted ? 3 : 0),
      itemStyle: { opacity: dot.counts ? 1 : 0.3 },
    }));
    const lineStyle = { width: 1.25, opacity: 0.5, type: predicted ? "dashed" : "solid" };
    const emphasis = { focus: "series", lineStyle: { width: 2.5, opacity: 1 } };
    return { type: "line", z: 3, color, data, lineStyle, emphasis };
  }

  /** @param {Dot[]} frontier */
  function bandUnder(frontier) {
    const lineStyle = { color: charts.colour("ink"), opacity: 0.14, width: 12, cap: "round", join: "round" };
    return { type: "line", z: 1, silent: true, showSymbol: false, data: frontier.map(coordinates), lineStyle };
  }

  /**
   * Gives a figure its parts, once.
   * @param {HTMLElement} figure
   */
  function partsOf(figure) {
    if (!figure.querySelector(".plot")) {
      figure.replaceChildren(
        node("figcaption", {}),
        node("div", { className: "plot", role: "img" }),
        node("ul", { className: "offer", ariaLive: "polite" }),
        node("p", { className: "legend" }),
        node("details", { className: "frontier" }, node("summary", {}, "The setups on the frontier"), node("ul", {})),
      );
    }
    const [caption, element, offer, legend, list] = /** @type {HTMLElement[]} */ ([...figure.children]);
    return { caption, element, offer, legend, list };
  }

  /** @type {(figure: HTMLElement, allLines: Dot[][], words: Words) => void} */
  function plot(figure, allLines, words) {
    const lines = allLines.map((line) => line.filter(({ x, y }) => x && y)).filter((line) => line.length > 0);
    figure.hidden = lines.length === 0;
    if (figure.hidden) return;
    const dots = lines.flat();
    const frontiers = frontiersOf(dots);
    const best = frontiers.flat();
    const { colourOf, nameOf, keys } = paletteOf(lines.map((line) => line[0].setup));
    const { caption, element, offer, legend, list } = partsOf(figure);
    caption.textContent = words.title;
    element.ariaLabel = `${words.title}. The setups on the frontier are listed below.`;
    offer.replaceChildren();
    const predicted = dots.some((dot) => dot.setup.predicted) ? " Dashed, with diamonds: predicted." : "";
    legend.replaceChildren(...keys, `${words.legend} The grey band is the frontier.${predicted}`);
    list.hidden = best.length === 0;
    list.lastElementChild?.replaceChildren(...best.map((dot) => itemFor(dot, nameOf(dot.setup))));

    /** @param {Dot} hovered */
    function describe(hovered) {
      const chart = echarts.getInstanceByDom(element);
      const near = chart ? dotsNear(chart, dots, pixelOf(chart, hovered), mouseReach) : [];
      return near.slice(0, mostOffered).map((dot) => `${nameOf(dot.setup)}: ${dot.text}`).join("\n");
    }

    const options = () => ({
      animation: false,
      xAxis: [{ name: words.x, type: "value", scale: true, boundaryGap: ["3%", "5%"] }],
      yAxis: [{ name: words.y, ...scaleFor(dots.map((dot) => Math.abs(dot.y))) }],
      series: [...lines.map((line) => seriesOf(line, colourOf(line[0].setup), describe)), ...frontiers.map(bandUnder)],
    });
    charts.show(element, options, (chart) => {
      const isOnFrontier = (/** @type {Dot[]} */ line) => line.some((dot) => best.includes(dot));
      const bestFirst = new Set([lines[0], ...lines.filter(isOnFrontier), ...lines]);
      const labelled = [...bestFirst].map((line) => ({
        text: nameOf(line[0].setup),
        places: [...line.filter((dot) => dot.isMain), ...line].map((dot) => pixelOf(chart, dot)),
      }));
      addLabels(chart, labelled);
      makeClickable(chart, dots, offer, nameOf);
    });
  }

  /**
   * What stands on the y axis: cost where any setup has one, or else throughput, for each GPU where any has them.
   * @param {Plotted[]} setups
   * @param {{terms: Terms, tokens: string}} page
   */
  function measureOf(setups, { terms, tokens }) {
    /** @type {(setup: Plotted, level: Level) => number} */
    const costOf = (setup, level) => -judging.costsOf(setup, level, terms).cost;
    if (setups.some((setup) => setup.levels.some((level) => costOf(setup, level)))) {
      const say = (/** @type {number} */ y) => `$${format.dollars(-y)} for 1M tokens`;
      return { of: costOf, say, subject: "Cost", axis: `$ for 1M ${tokens} tokens`, corner: "lower right" };
    }
    const perGPU = setups.some((setup) => setup.gpus);
    const axis = perGPU ? "tokens a second for each GPU" : "tokens a second";
    /** @type {(setup: Plotted, level: Level) => number} */
    const of = ({ gpus = Infinity }, { tokS = 0 }) => (perGPU ? tokS / gpus : tokS);
    const say = (/** @type {number} */ y) => `${format.figure(y)} ${axis}`;
    return { of, say, subject: "Throughput", axis, corner: "upper right" };
  }

  /** @type {(figure: HTMLElement, setups: Plotted[], page: {terms: Terms, tokens: string}) => void} */
  function draw(figure, setups, page) {
    const { terms } = page;
    const measure = measureOf(setups, page);
    const lines = setups.map((setup) => {
      const { at, max } = judging.standingUnder(setup, terms);
      const trusted = setup.levels.filter((level) => !level.void && !level.lossy && !level.unranked);
      return trusted.map((level) => {
        const x = level.speed ?? 0;
        const y = measure.of(setup, level);
        const counts = terms.batch || (level.load <= max && judging.verdictOf(level, terms.limits) === "pass");
        const parts = [measure.say(y), `${format.figure(x)} tok/s/user`, `at a load of ${format.figure(level.load)}`];
        if (setup.predicted) parts.push("predicted");
        if (!counts) parts.push("not within the SLO");
        const text = parts.join(", ");
        return { x, y, setup, text, counts, isMain: level === setup.levels[at] };
      });
    });
    const marks = terms.batch ? "Large: its peak." : "Large: the most within the SLO. Faint: not within it.";
    plot(figure, lines, {
      title: `${measure.subject} against each user's speed: ${measure.corner} is better`,
      x: "tokens a second for each user",
      y: measure.axis,
      legend: `A line is a setup, and a point a load. ${marks}`,
    });
  }

  /**
   * A point for each ranked setup with a whole score, at its capacity.
   * @type {(figure: HTMLElement, byRank: Shown[], page: {terms: Terms, tokens: string, task: string}) => void}
   */
  function drawAccuracy(figure, byRank, page) {
    const ranked = byRank.filter(({ standing }) => standing.rank > 0);
    const measure = measureOf(ranked.map(({ row }) => row), page);
    const lines = ranked.map(({ row, level, cited }) => {
      if (!level || !cited?.whole) return [];
      const y = measure.of(row, level);
      const text = `${measure.say(y)} and ${cited.text}%`;
      return [{ x: 100 * cited.score, y, setup: row, text, counts: true, isMain: true }];
    });
    const title = `${measure.subject} against accuracy: ${measure.corner} is better`;
    plot(figure, lines, { title, x: `% on ${page.task}`, y: measure.axis, legend: "" });
  }

  /** @param {string} text */
  const shortened = (text) => (text.length > 44 ? `${text.slice(0, 20)}…${text.slice(-22)}` : text);

  /** @typedef {{x: number, y: number, width: number, height: number}} Box */

  /** @type {(a: Box, b: Box) => boolean} */
  function overlap(a, b) {
    const across = a.x < b.x + b.width && b.x < a.x + a.width;
    const down = a.y < b.y + b.height && b.y < a.y + a.height;
    return across && down;
  }

  /**
   * Labels each line beside the first of its places that has room, until the chart is full enough.
   * ECharts would keep labels off one another, but not off points or the edge.
   * @type {(chart: import("echarts").ECharts, lines: {text: string, places: number[][]}[]) => void}
   */
  function addLabels(chart, lines) {
    const font = `11px ${getComputedStyle(document.body).fontFamily}`;
    const height = 13;
    const pixelsALabel = 90;
    const { left, top, bottom } = charts.grid;
    const taken = lines.flatMap((line) => line.places).map(([x, y]) => ({ x: x - 4, y: y - 4, width: 8, height: 8 }));
    /** @param {Box} box */
    function isFree(box) {
      const fitsAcross = box.x >= left && box.x + box.width <= chart.getWidth();
      const fitsDown = box.y >= top && box.y + height <= chart.getHeight() - bottom;
      return fitsAcross && fitsDown && !taken.some((other) => overlap(box, other));
    }

    const graphic = [];
    for (const line of lines.slice(0, Math.ceil(chart.getWidth() / pixelsALabel))) {
      const text = shortened(line.text);
      const { width } = echarts.format.getTextRect(text, font);
      const boxes = line.places.flatMap((place) => boxesAround(place, width, height));
      const box = boxes.find(isFree);
      if (!box) continue;
      taken.push({ x: box.x - 4, y: box.y - 2, width: width + 8, height: height + 4 });
      const style = { text, font, fill: charts.colour("ink"), stroke: charts.colour("page"), lineWidth: 3 };
      graphic.push({ type: "line", silent: true, z: 2, shape: box.leader, style: { stroke: charts.colour("quiet") } });
      graphic.push({ type: "text", silent: true, z: 10, x: box.x, y: box.y, style });
    }
    chart.setOption({ graphic });
  }

  /**
   * The places around a point where its label could stand, nearest first, each with the line that leads to it.
   * @type {(place: number[], width: number, height: number) => (Box & {leader: object})[]}
   */
  function boxesAround([x1, y1], width, height) {
    const directions = [[1, 1], [1, 0], [0, 1], [-1, 0], [1, -1], [0, -1], [-1, 1], [-1, -1]];
    return [12, 28].flatMap((gap) => {
      return directions.map(([across, down]) => {
        const [x2, y2] = [x1 + across * gap, y1 + down * gap];
        const corner = { x: x2 + ((across - 1) * width) / 2, y: y2 + ((down - 1) * height) / 2 };
        return { ...corner, width, height, leader: { x1, y1, x2, y2 } };
      });
    });
  }

  return { draw, drawAccuracy };
})();
