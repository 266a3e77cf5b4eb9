// Draws the charts whose options a page embeds as JSON, in the page's own colours.
"use strict";
const charts = (() => {
  const pageStyle = getComputedStyle(document.documentElement);
  const grid = { left: 56, right: 16, top: 34, bottom: 44 };

  /** @param {string} name a custom property of site.css */
  const colour = (name) => pageStyle.getPropertyValue(`--${name}`).trim();

  /** @param {number | string} value a date stays as it is */
  const tick = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 3 });

  /** @param {number} ms */
  const timeTick = (ms) => (ms < 1000 ? `${tick(ms)} ms` : `${tick(ms / 1000)} s`);

  /**
   * A node, because ECharts would read a string as HTML.
   * @param {{name: string, data?: {tip?: () => string}}} point
   */
  function tooltip(point) {
    const textContent = point.data?.tip?.() ?? point.name;
    return Object.assign(document.createElement("span"), { className: "tip", textContent });
  }

  /** @param {any} options ECharts options with one x and one y axis, which gain their style in place */
  function style(options) {
    const [x] = options.xAxis;
    const [y] = options.yAxis;
    for (const axis of [x, y]) {
      axis.axisLabel = { color: colour("quiet"), formatter: tick, hideOverlap: true };
      axis.nameTextStyle = { color: colour("quiet"), align: axis === y ? "left" : "center" };
      axis.axisLine = { show: false };
      axis.axisTick = { show: false };
      axis.splitLine = { lineStyle: { color: colour("rule") } };
    }
    if (y.name === "ms") {
      y.name = "";
      y.axisLabel.formatter = timeTick;
    }
    Object.assign(x, { nameLocation: "middle", nameGap: 26, logBase: 2 });
    options.textStyle = { fontFamily: getComputedStyle(document.body).fontFamily };
    options.grid = grid;
    options.tooltip = {
      confine: true,
      formatter: tooltip,
      backgroundColor: colour("panel"),
      textStyle: { color: colour("ink"), fontSize: 12 },
    };
    for (const series of options.series) {
      series.symbol = "circle";
      series.symbolSize = 8;
      for (const point of series.data) {
        if (point.symbol === "triangle") point.itemStyle ??= { color: colour("fail") };
      }
      if (series.markLine) {
        Object.assign(series.markLine, {
          symbol: "none",
          silent: true,
          lineStyle: { color: colour("ink"), type: "dashed" },
          label: { formatter: "{b}", position: x.type === "category" ? "end" : "insideStartTop", color: colour("ink") },
        });
      }
    }
    return options;
  }

  /**
   * How to build each live chart's options, and what to add once its scales are known.
   * @typedef {(chart: import("echarts").ECharts) => void} Annotate
   * @type {Map<HTMLElement, {options: () => any, annotate?: Annotate}>}
   */
  const live = new Map();

  /** @param {HTMLElement} element */
  function draw(element) {
    const chart = echarts.getInstanceByDom(element);
    const recipe = live.get(element);
    if (!chart || !recipe) return;
    chart.setOption({ ...style(recipe.options()), color: [getComputedStyle(element).color] }, true);
    recipe.annotate?.(chart);
    // This lets a printed chart scale to the paper.
    element.querySelector("svg")?.setAttribute("viewBox", `0 0 ${chart.getWidth()} ${chart.getHeight()}`);
  }

  function disposeOfRemoved() {
    for (const element of live.keys()) {
      if (element.isConnected) continue;
      live.delete(element);
      echarts.dispose(element);
    }
  }

  /**
   * A finger cannot hover, so its first tap on a point only shows it.
   * @type {(chart: import("echarts").ECharts, element: HTMLElement) => void}
   */
  function makePointsLinks(chart, element) {
    let isTouch = false;
    let lastTapped = "";
    element.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"), true);
    chart.on("click", (/** @type {any} */ { data, event }) => {
      if (!data?.href) return;
      const isFirstTap = isTouch && lastTapped !== data.href;
      lastTapped = data.href;
      if (isFirstTap) return;
      const address = readerTerms.carry(view.root + data.href);
      if (event.event.ctrlKey || event.event.metaKey) {
        open(address);
      } else {
        location.assign(address);
      }
    });
  }

  /** @param {HTMLElement} element */
  function create(element) {
    const chart = echarts.init(element, null, { renderer: "svg" });
    makePointsLinks(chart, element);
    const observer = new ResizeObserver(() => {
      if (chart.isDisposed()) return;
      const isHidden = element.clientWidth === 0;
      if (isHidden || element.clientWidth === chart.getWidth()) return;
      chart.resize();
      draw(element);
    });
    observer.observe(element);
  }

  /**
   * Draws a chart, or draws it anew. A point with an href leads there.
   * @param {HTMLElement} element
   * @param {() => any} options
   * @param {Annotate} [annotate]
   */
  function show(element, options, annotate) {
    disposeOfRemoved();
    if (!element.isConnected) return;
    if (!live.has(element)) create(element);
    live.set(element, { options, annotate });
    draw(element);
  }

  /** @param {Element} element */
  const embeddedOptions = (element) => JSON.parse(element.nextElementSibling?.textContent ?? "");

  const drawAll = () => [...live.keys()].forEach(draw);

  /**
   * Paper is light, but the screen's styles still hold when the browser warns of printing.
   * @param {boolean} isPrinting
   */
  function drawForPaper(isPrinting) {
    document.documentElement.classList.toggle("printing", isPrinting);
    drawAll();
  }

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  addEventListener("beforeprint", () => drawForPaper(true));
  addEventListener("afterprint", () => drawForPaper(false));
  for (const element of document.querySelectorAll(".chart")) {
    show(/** @type {HTMLElement} */ (element), () => embeddedOptions(element));
  }

  /** @param {number} index */
  const modelColour = (index) => colour(`c${index}`);

  return { show, embeddedOptions, colour, modelColour, grid };
})();
