// The leaderboard's two trade-off charts. A point leads to its card.
"use strict";

const pareto = (() => {
  /** @typedef {{x: number, y: number, shown: Shown}} Point x is speed or accuracy; more y is better value */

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
    /** @param {Point} point */
    const place = (point) => [point.x, words.isCost ? 1 / point.y : point.y];
    /** @param {Point} point */
    const datum = (point) => {
      const { row } = point.shown;
      const onFrontier = best.includes(point);
      const [x, y] = place(point);
      return {
        value: [x, y], href: row.href, name: `${row.title}, ${row.hardware} · ${format.figure(x)} ${words.x} · ${format.figure(y)} ${words.y}`,
        symbolSize: onFrontier ? 12 : 8, itemStyle: { color: charts.setupColour(row.colour), opacity: onFrontier ? 1 : 0.6 },
        label: { show: onFrontier, formatter: () => charts.plain(row.title) },
      };
    };
    const heights = points.map((point) => place(point)[1]);
    /** @type {HTMLElement} */ (figure.querySelector("figcaption")).textContent = words.title;
    charts.show(/** @type {HTMLElement} */ (figure.querySelector(".plot")), () => ({
      animation: false,
      xAxis: [{ name: words.x, type: "value", scale: true, boundaryGap: ["15%", "15%"] }],
      yAxis: [{ name: words.y, type: Math.max(...heights) > 20 * Math.min(...heights) ? "log" : "value", boundaryGap: [0, "10%"] }],
      series: [
        { type: "line", silent: true, showSymbol: false, data: best.map(place), lineStyle: { color: charts.colour("quiet"), type: "dashed", width: 1 } },
        { type: "scatter", data: points.map(datum), label: { position: "top", color: charts.colour("ink"), fontSize: 11 }, labelLayout: { hideOverlap: true } },
      ],
    }));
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
