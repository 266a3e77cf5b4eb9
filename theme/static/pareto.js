// The leaderboard's two trade-off charts. A point leads to its card.
"use strict";

const pareto = (() => {
  /** @typedef {{x: number, y: number, width: number, height: number}} Box */
  /** @typedef {Box & {align: string, anchor: number}} LabelBox anchor is the x that the text aligns to */

  /** Points within so many pixels share a tooltip, since a pointer cannot tell them apart. */
  const overlapPixels = 8;
  const mostInATooltip = 5;
  /** Up to so many points, all are named. Beyond, only those on the frontier. */
  const fewPoints = 8;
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
    // Among many points, the colour and the list give the model, and there is room for only one line.
    const isModelInList = all.length > fewPoints && chart.getDom().parentElement?.querySelector("ol");
    const font = `11px ${getComputedStyle(document.body).fontFamily}`;
    /** @param {Point} point */
    const pixel = (point) => chart.convertToPixel({ gridIndex: 0 }, coordinates(point));
    const taken = all.map(pixel).map(([x, y]) => ({ x: x - 6, y: y - 6, width: 12, height: 12 }));
    /** @param {Box} box */
    const isFree = (box) => isInside(chart, box) && !taken.some((other) => overlap(box, other));
    const graphic = [];
    for (const point of named) {
      const { title, hardware } = point.shown.row;
      const lines = (isModelInList ? [hardware || title] : [title, hardware]).filter(Boolean).map(shortened);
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
    if (high <= logScaleAbove * low) return { type: "value", boundaryGap: [0, "5%"] };
    const min = Math.pow(2, Math.floor(Math.log2(low / 1.4)));
    const max = Math.pow(2, Math.ceil(Math.log2(high)));
    return { type: "log", logBase: 2, min, max };
  }

  /**
   * @param {string} id of the figure
   * @param {Point[][]} groups each has a frontier of its own
   * @param {{title: string, x: string, y: string, isCost: boolean}} words
   */
  function plot(id, groups, words) {
    const points = groups.flat();
    const figure = view.part(id);
    figure.hidden = points.length === 0;
    if (figure.hidden) return;
    const element = /** @type {HTMLElement} */ (figure.querySelector(".plot"));
    const frontiers = groups.map(judging.frontier).filter((frontier) => frontier.length > 0);
    const best = frontiers.flat();
    const rest = points.filter((point) => !best.includes(point));
    const isListed = figure.querySelector("ol") !== null;

    /** @param {Point} point */
    const coordinates = (point) => [point.x, Math.abs(point.y)];

    /** @param {Point} point */
    function describe(point) {
      const [x, y] = coordinates(point);
      const value = words.isCost ? `$${format.dollars(y)}` : `${format.figure(y)} ${words.y}`;
      return `${point.shown.row.model}: ${point.shown.row.name} · ${value} · ${format.figure(x)} ${words.x}`;
    }

    /** @param {Point} point */
    function describeWithNeighbours(point) {
      const chart = echarts.getInstanceByDom(element);
      /** @param {Point} each */
      const pixel = (each) => chart?.convertToPixel({ gridIndex: 0 }, coordinates(each)) ?? [];
      const [x, y] = pixel(point);
      /** @param {Point} other */
      const isNear = (other) => Math.hypot(pixel(other)[0] - x, pixel(other)[1] - y) <= overlapPixels;
      const neighbours = points.filter((other) => other !== point && isNear(other));
      return [point, ...neighbours].slice(0, mostInATooltip).map(describe).join("\n");
    }

    /** @param {Point} point */
    function marker(point) {
      const { row } = point.shown;
      const place = best.indexOf(point) + 1;
      const isNumbered = place > 0 && isListed;
      return {
        value: coordinates(point),
        href: row.href,
        name: describe(point),
        tip: () => describeWithNeighbours(point),
        symbolSize: place > 0 ? 17 : 8,
        itemStyle: { color: charts.modelColour(row.colour), opacity: place > 0 ? 1 : 0.45 },
        label: { show: isNumbered, formatter: String(place), color: "#fff", fontSize: 10, fontWeight: 700 },
      };
    }

    /** @param {Point[]} frontier */
    function lineThrough(frontier) {
      const color = frontiers.length > 1 ? charts.modelColour(frontier[0].shown.row.colour) : charts.colour("quiet");
      const lineStyle = { color, type: "dashed", width: 1 };
      return { type: "line", silent: true, showSymbol: false, data: frontier.map(coordinates), lineStyle };
    }

    function options() {
      // The frontier's points come last, to be drawn on top.
      const markers = { type: "scatter", progressive: 0, z: 3, data: [...rest, ...best].map(marker) };
      const heights = points.map(coordinates).map(([, y]) => y);
      const [firstLine, ...otherLines] = frontiers.map(lineThrough);
      return {
        animation: false,
        xAxis: [{ name: words.x, type: "value", scale: true, boundaryGap: ["5%", "10%"] }],
        yAxis: [{ name: words.y, ...scaleFor(heights) }],
        series: [firstLine, markers, ...otherLines],
      };
    }

    const caption = /** @type {HTMLElement} */ (figure.querySelector("figcaption"));
    caption.textContent = words.title;
    const named = points.length <= fewPoints ? [...best, ...rest] : best;
    charts.show(element, options, (chart) => addLabels(chart, named, points, coordinates));
  }

  /**
   * @param {Shown[]} byRank
   * @param {RankedBy} by
   * @param {string} tokens "output" or "input"
   * @param {string} task
   */
  function draw(byRank, by, tokens, task) {
    const isCost = judging.isByPrice(by);
    const bySpeed = answering.pointGroups(byRank, by, ({ level }) => level?.speed);
    const byAccuracy = answering.pointGroups(byRank, by, ({ cited }) => (cited?.whole ? 100 * cited.score : 0));

    const throughput = by === "perGPU" ? "tok/s per GPU" : "tok/s";
    const y = isCost ? `$ per 1M ${tokens} tokens` : throughput;
    const subject = isCost ? "Cost" : "Throughput";
    const corner = isCost ? "lower right" : "upper right";
    /** @type {(against: string, x: string) => {title: string, x: string, y: string, isCost: boolean}} */
    const words = (against, x) => ({ title: `${subject} against ${against}: ${corner} is better`, x, y, isCost });
    plot("by-speed", bySpeed, words("each user's speed", "tok/s/user"));
    plot("by-accuracy", byAccuracy, words("accuracy", `% on ${task}`));
  }

  return { draw };
})();
