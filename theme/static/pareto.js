// The leaderboard's two trade-off charts. A point leads to its card.
"use strict";

const pareto = (() => {
  /** @typedef {{x: number, y: number, shown: Shown}} Point x is speed or accuracy; more y is better value */
  /** @typedef {{x: number, y: number, width: number, height: number}} Box */
  /** @typedef {Box & {align: string, anchor: number}} LabelBox anchor is the x that the text aligns to */

  /** Up to so many points, all are named. Beyond, only those on the frontier. */
  const fewPoints = 12;
  /** The highest value over the lowest, above which an axis is logarithmic. */
  const logScaleAbove = 20;
  const lineHeight = 13;
  const gap = 14;

  /** @param {string} text */
  const shortened = (text) => (text.length > 28 ? `${text.slice(0, 15)}…${text.slice(-12)}` : text);

  /** @type {(value: number, least: number, most: number) => number} */
  const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

  /** @type {(a: Box, b: Box) => boolean} */
  function overlap(a, b) {
    const across = a.x < b.x + b.width && b.x < a.x + a.width;
    const down = a.y < b.y + b.height && b.y < a.y + a.height;
    return across && down;
  }

  /** @type {(chart: import("echarts").ECharts, box: Box) => boolean} */
  function isInside(chart, box) {
    const { left, top, bottom } = charts.grid;
    const fitsAcross = box.x >= left && box.x + box.width <= chart.getWidth();
    const fitsDown = box.y >= top - gap && box.y + box.height <= chart.getHeight() - bottom;
    return fitsAcross && fitsDown;
  }

  /**
   * The places around a point where its label could stand, best first.
   * @type {(x: number, y: number, width: number, height: number) => LabelBox[]}
   */
  function labelBoxes(x, y, width, height) {
    const left = { x: x - gap - width, align: "right", anchor: x - gap };
    const centre = { x: x - width / 2, align: "center", anchor: x };
    const right = { x: x + gap, align: "left", anchor: x + gap };
    const above = y - gap - height;
    const beside = y - height / 2;
    const below = y + gap;
    const places = [
      { ...centre, y: below },
      { ...right, y: beside },
      { ...centre, y: above },
      { ...left, y: beside },
      { ...right, y: below },
      { ...left, y: below },
      { ...left, y: above },
    ];
    return places.map((place) => ({ ...place, width, height }));
  }

  /**
   * The line from a point to the nearest edge of its label.
   * @type {(x: number, y: number, box: Box) => object}
   */
  function lineToLabel(x, y, box) {
    const x2 = clamp(x, box.x - 2, box.x + box.width + 2);
    const y2 = clamp(y, box.y - 1, box.y + box.height + 1);
    const style = { stroke: charts.colour("quiet") };
    return { type: "line", silent: true, z: 1, shape: { x1: x, y1: y, x2, y2 }, style };
  }

  /**
   * Names each point beside which there is room.
   * ECharts would keep labels off one another, but not off points or the edge.
   * @param {import("echarts").ECharts} chart
   * @param {Point[]} named
   * @param {Point[]} all
   * @param {(point: Point) => number[]} coordinates
   */
  function addLabels(chart, named, all, coordinates) {
    const font = `11px ${getComputedStyle(document.body).fontFamily}`;
    /** @param {Point} point */
    const pixel = (point) => chart.convertToPixel({ gridIndex: 0 }, coordinates(point));
    const taken = all.map(pixel).map(([x, y]) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
    /** @param {Box} box */
    const isFree = (box) => isInside(chart, box) && !taken.some((other) => overlap(box, other));
    const graphic = [];
    for (const point of named) {
      const { title, hardware, labels } = point.shown.row;
      const lines = [title, hardware, labels].filter(Boolean).map(shortened);
      const width = Math.max(...lines.map((line) => echarts.format.getTextRect(line, font).width));
      const height = lineHeight * lines.length;
      const [x, y] = pixel(point);
      const box = labelBoxes(x, y, width, height).find(isFree);
      if (!box) continue;
      taken.push({ x: box.x - 4, y: box.y - 2, width: width + 8, height: height + 4 });
      const style = { text: lines.join("\n"), font, lineHeight, align: box.align, fill: charts.colour("ink") };
      graphic.push(lineToLabel(x, y, box));
      graphic.push({ type: "text", silent: true, z: 10, x: box.anchor, y: box.y, style });
    }
    chart.setOption({ graphic });
  }

  /**
   * A log scale where the values lie far apart, with room for a label under the lowest.
   * @param {number[]} values
   */
  function scaleFor(values) {
    const low = Math.min(...values);
    const high = Math.max(...values);
    if (high <= logScaleAbove * low) return { type: "value", boundaryGap: [0, "10%"] };
    const min = Math.pow(2, Math.floor(Math.log2(low / 1.4)));
    const max = Math.pow(2, Math.ceil(Math.log2(high)));
    return { type: "log", logBase: 2, min, max };
  }

  /**
   * @param {string} id of the figure
   * @param {Point[]} points
   * @param {{title: string, x: string, y: string, isCost: boolean}} words
   */
  function plot(id, points, words) {
    const figure = view.part(id);
    figure.hidden = points.length === 0;
    if (figure.hidden) return;
    const best = judging.frontier(points);
    const rest = points.filter((point) => !best.includes(point));
    const areFew = points.length <= fewPoints;

    /** @param {Point} point */
    const coordinates = (point) => [point.x, words.isCost ? 1 / point.y : point.y];

    /** @param {Point} point */
    function marker(point) {
      const { row } = point.shown;
      const isOnFrontier = best.includes(point);
      const [x, y] = coordinates(point);
      return {
        value: [x, y],
        href: row.href,
        name: `${row.title}, ${row.hardware} · ${format.figure(x)} ${words.x} · ${format.figure(y)} ${words.y}`,
        symbolSize: isOnFrontier ? 11 : 7,
        itemStyle: { color: charts.setupColour(row.colour), opacity: isOnFrontier || areFew ? 1 : 0.5 },
      };
    }

    function options() {
      const lineStyle = { color: charts.colour("quiet"), type: "dashed", width: 1 };
      const frontierLine = { type: "line", silent: true, showSymbol: false, data: best.map(coordinates), lineStyle };
      // The frontier's points come last, to be drawn on top.
      const markers = { type: "scatter", progressive: 0, data: [...rest, ...best].map(marker) };
      const heights = points.map(coordinates).map(([, y]) => y);
      return {
        animation: false,
        xAxis: [{ name: words.x, type: "value", scale: true, boundaryGap: ["5%", "10%"] }],
        yAxis: [{ name: words.y, ...scaleFor(heights) }],
        series: [frontierLine, markers],
      };
    }

    const caption = /** @type {HTMLElement} */ (figure.querySelector("figcaption"));
    const element = /** @type {HTMLElement} */ (figure.querySelector(".plot"));
    const named = areFew ? [...best, ...rest] : best;
    caption.textContent = words.title;
    charts.show(element, options, (chart) => addLabels(chart, named, points, coordinates));
  }

  /**
   * @param {Shown[]} ranked
   * @param {RankedBy} by
   * @param {string} tokens "output" or "input"
   * @param {string} task
   */
  function draw(ranked, by, tokens, task) {
    const isCost = by === "cost";
    /** @type {Point[]} */
    const bySpeed = [];
    /** @type {Point[]} */
    const byAccuracy = [];
    for (const shown of ranked) {
      const { standing, level, cited } = shown;
      const y = isCost ? 1 / standing.cost : standing[by];
      if (level?.speed) bySpeed.push({ x: level.speed, y, shown });
      if (cited?.whole) byAccuracy.push({ x: 100 * cited.score, y, shown });
    }

    const units = { cost: `$ per 1M ${tokens} tokens`, perGPU: "tok/s per GPU", tokS: "tok/s" };
    const subject = isCost ? "Cost" : "Throughput";
    const corner = isCost ? "lower right" : "upper right";
    /** @type {(against: string, x: string) => {title: string, x: string, y: string, isCost: boolean}} */
    function words(against, x) {
      return { title: `${subject} against ${against}: ${corner} is better`, x, y: units[by], isCost };
    }
    plot("by-speed", bySpeed, words("each user's speed", "tok/s/user"));
    plot("by-accuracy", byAccuracy, words("accuracy", `% on ${task}`));
  }

  return { draw };
})();
