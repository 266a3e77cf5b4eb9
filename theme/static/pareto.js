// The leaderboard's two trade-off charts. A point leads to its card.
"use strict";

const pareto = (() => {
  /** @typedef {{x: number, y: number, shown: Shown}} Point x is speed or accuracy; more y is better value */
  /** @typedef {{x: number, y: number, width: number, height: number}} Box */

  /** Up to so many points, all are named. Beyond, only those on the frontier. */
  const fewPoints = 12;
  const lineHeight = 13;
  const gap = 14;

  /** @param {string} text */
  const shortened = (text) => (text.length > 28 ? `${text.slice(0, 15)}…${text.slice(-12)}` : text);

  /** @type {(value: number, least: number, most: number) => number} */
  const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

  /** @type {(a: Box, b: Box) => boolean} */
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

  /**
   * Names each point beside which there is room. ECharts would keep labels off one another, but not off points or the edge.
   * @param {import("echarts").ECharts} chart @param {Point[]} named @param {Point[]} all @param {(point: Point) => number[]} place
   */
  function label(chart, named, all, place) {
    const font = `11px ${getComputedStyle(document.body).fontFamily}`;
    /** @param {Point} point */
    const pixel = (point) => chart.convertToPixel({ gridIndex: 0 }, place(point));
    const taken = all.map(pixel).map(([x, y]) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
    /** @param {Box} box */
    const isFree = (box) => box.x >= charts.grid.left && box.x + box.width <= chart.getWidth() && box.y >= charts.grid.top - gap
      && box.y + box.height <= chart.getHeight() - charts.grid.bottom && !taken.some((other) => overlap(box, other));
    const graphic = named.flatMap((point) => {
      const lines = [point.shown.row.title, point.shown.row.hardware].filter(Boolean).map(shortened);
      const width = Math.max(...lines.map((line) => echarts.format.getTextRect(line, font).width));
      const height = lineHeight * lines.length;
      const [x, y] = pixel(point);
      const [left, right, above, below] = [x - gap - width, x + gap, y - gap - height, y + gap];
      const box = [[x - width / 2, below], [right, y - height / 2], [x - width / 2, above], [left, y - height / 2], [right, below], [left, below], [left, above]]
        .map(([x, y]) => ({ x, y, width, height })).find(isFree);
      if (!box) return [];
      taken.push({ x: box.x - 4, y: box.y - 2, width: width + 8, height: height + 4 });
      const align = box.x === left ? "right" : box.x === right ? "left" : "center";
      const anchor = { right: x - gap, left: right, center: x }[align];
      const leader = { x1: x, y1: y, x2: clamp(x, box.x - 2, box.x + width + 2), y2: clamp(y, box.y - 1, box.y + height + 1) };
      return [
        { type: "line", silent: true, z: 1, shape: leader, style: { stroke: charts.colour("quiet") } },
        { type: "text", silent: true, z: 10, x: anchor, y: box.y, style: { text: lines.join("\n"), font, lineHeight, align, fill: charts.colour("ink") } },
      ];
    });
    chart.setOption({ graphic });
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
    const drawn = [...rest, ...best];
    /** @param {Point} point */
    const place = (point) => [point.x, words.isCost ? 1 / point.y : point.y];
    /** @param {Point} point */
    const datum = (point) => {
      const { row } = point.shown;
      const onFrontier = best.includes(point);
      const [x, y] = place(point);
      return {
        value: [x, y], href: row.href, name: `${row.title}, ${row.hardware} · ${format.figure(x)} ${words.x} · ${format.figure(y)} ${words.y}`,
        symbolSize: onFrontier ? 11 : 7, itemStyle: { color: charts.setupColour(row.colour), opacity: onFrontier || points.length <= fewPoints ? 1 : 0.5 },
      };
    };
    const heights = points.map((point) => place(point)[1]);
    const [low, high] = [Math.min(...heights), Math.max(...heights)];
    const scale = high > 20 * low
      ? { type: "log", logBase: 2, min: 2 ** Math.floor(Math.log2(low / 1.4)), max: 2 ** Math.ceil(Math.log2(high)) }
      : { type: "value", boundaryGap: [0, "10%"] };
    /** @type {HTMLElement} */ (figure.querySelector("figcaption")).textContent = words.title;
    charts.show(/** @type {HTMLElement} */ (figure.querySelector(".plot")), () => ({
      animation: false,
      xAxis: [{ name: words.x, type: "value", scale: true, boundaryGap: ["5%", "10%"] }],
      yAxis: [{ name: words.y, ...scale }],
      series: [
        { type: "line", silent: true, showSymbol: false, data: best.map(place), lineStyle: { color: charts.colour("quiet"), type: "dashed", width: 1 } },
        { type: "scatter", progressive: 0, data: drawn.map(datum) },
      ],
    }), (chart) => label(chart, points.length <= fewPoints ? [...best, ...rest] : best, points, place));
  }

  /** @param {Shown[]} ranked @param {"cost" | "perGPU" | "tokS"} by @param {string} tokens "output" or "input" @param {string} task */
  function draw(ranked, by, tokens, task) {
    const isCost = by === "cost";
    const y = { cost: `$ per 1M ${tokens} tokens`, perGPU: "tok/s per GPU", tokS: "tok/s" }[by];
    const subject = isCost ? "Cost" : "Throughput";
    /** @param {(shown: Shown) => number | undefined} x */
    const points = (x) => ranked.flatMap((shown) => {
      const value = x(shown);
      return value === undefined ? [] : [{ x: value, y: isCost ? 1 / shown.standing.cost : shown.standing[by], shown }];
    });
    const better = `${isCost ? "lower" : "upper"} right is better`;
    plot("by-speed", points(({ level }) => level?.speed), { title: `${subject} against each user's speed: ${better}`, x: "tok/s/user", y, isCost });
    plot("by-accuracy", points(({ cited }) => (cited?.whole ? 100 * cited.score : undefined)), { title: `${subject} against accuracy: ${better}`, x: `% on ${task}`, y, isCost });
  }

  return { draw };
})();
