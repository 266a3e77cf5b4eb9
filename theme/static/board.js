// Makes the leaderboard's table follow the reader's filters, SLO, prices and sorting.
"use strict";

/**
 * @typedef {{score: number, text: string, note: string, whole: boolean}} Cited
 * @typedef {Entry & {title: string, labels: string, href: string, colour: number, facets: Record<string, string>,
 *   priceNote: string, scores: Record<string, Cited>}} BoardRow
 * @typedef {{row: BoardRow, standing: Standing, level: Level | undefined, cited: Cited | undefined}} Shown
 */
(() => {
  /** @type {{rows: BoardRow[], rates: boolean, rankedBy: Record<string, string>, tokens: string}} */
  const board = view.embedded("board-data");
  const form = /** @type {HTMLFormElement} */ (view.part("terms"));
  const table = /** @type {HTMLTableElement} */ (view.part("board"));
  const elements = [...table.tBodies[0].rows];
  const headers = /** @type {HTMLTableCellElement[]} */ ([...table.querySelectorAll("th[data-column]")]);
  const sortField = /** @type {HTMLInputElement} */ (form.elements.namedItem("sort"));
  const rowsField = /** @type {HTMLInputElement} */ (form.elements.namedItem("rows"));
  const taskField = /** @type {HTMLSelectElement | null} */ (form.elements.namedItem("task"));
  const limitFields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input[name^='slo.']")]);
  const ownSLO = view.part("slo").textContent;
  /** A long table is cut to this, which keeps the charts near the top and each change quick. */
  const firstRows = 25;
  const typingPauseMS = 150;
  let chartTimer = 0;

  /**
   * The figure that each column sorts by, or undefined where a row has none.
   * @type {Record<string, (shown: Shown) => number | undefined>}
   */
  const sortFigures = {
    capacity: ({ standing }) => standing.max || undefined,
    tokS: ({ standing }) => standing.tokS || undefined,
    perGPU: ({ standing }) => standing.perGPU || undefined,
    speed: ({ level }) => level?.speed,
    perJoule: ({ level }) => level?.perJoule,
    cost: ({ standing }) => standing.cost || undefined,
    price: ({ standing }) => standing.price || undefined,
    accuracy: ({ cited }) => (cited?.whole ? cited.score : undefined),
    machines: ({ standing }) => standing.machines || undefined,
    monthly: ({ standing }) => standing.monthly || undefined,
  };
  const lowerIsBetter = ["rank", "cost", "price", "machines", "monthly"];

  /**
   * The form's positive numbers whose names have the prefix, by the rest of the name.
   * @type {(fields: FormData, prefix: string) => Record<string, number>}
   */
  function numbersUnder(fields, prefix) {
    const given = [...fields].filter(([name, value]) => name.startsWith(prefix) && Number(value) > 0);
    return Object.fromEntries(given.map(([name, value]) => [name.slice(prefix.length), Number(value)]));
  }

  /** @param {FormData} fields */
  function termsOf(fields) {
    return {
      limits: numbersUnder(fields, "slo."),
      prices: numbersUnder(fields, "price."),
      need: Math.max(0, Number(fields.get("need"))),
      unit: String(fields.get("unit")),
    };
  }

  /** @type {(row: BoardRow, fields: FormData) => boolean} */
  function passesFilters(row, fields) {
    return Object.entries(row.facets).every(([facet, value]) => {
      const wanted = fields.get(facet);
      return !wanted || wanted === value;
    });
  }

  /**
   * Brings a row's element up to date, and returns it.
   * @param {Shown} shown
   */
  function filledElement(shown) {
    const element = elements[board.rows.indexOf(shown.row)];
    const cells = format.boardCells(shown, board.rates);
    for (const header of headers) {
      const cell = element.cells[header.cellIndex];
      const { text, note = "" } = cells[header.dataset.column ?? ""];
      if (cell.textContent === text + note) continue;
      cell.replaceChildren(text);
      if (note) cell.append(format.node("small", {}, note));
    }
    return element;
  }

  /** The sort field holds a column's name, with a minus before it for worst first. */
  function chosenSort() {
    const column = sortField.value.replace(/^-/, "");
    const isBestFirst = !sortField.value.startsWith("-");
    const isAscending = lowerIsBetter.includes(column) === isBestFirst;
    return { column, isAscending, isBestFirst };
  }

  function markSortedHeader() {
    const { column, isAscending } = chosenSort();
    const direction = isAscending ? "ascending" : "descending";
    for (const header of headers) {
      header.ariaSort = header.dataset.column === column ? direction : null;
    }
  }

  /**
   * Rows without the figure stay last, whichever way it is sorted.
   * @param {Shown[]} byRank
   */
  function sorted(byRank) {
    const { column, isAscending, isBestFirst } = chosenSort();
    if (!Object.hasOwn(sortFigures, column)) return isBestFirst ? byRank : [...byRank].reverse();
    /** @param {Shown} shown */
    function keyOf(shown) {
      const figure = sortFigures[column](shown);
      if (figure === undefined) return Number.MAX_VALUE;
      return isAscending ? figure : -figure;
    }
    return [...byRank].sort((a, b) => keyOf(a) - keyOf(b));
  }

  /** @param {Shown[]} byRank */
  function listRows(byRank) {
    const listed = sorted(byRank).slice(0, rowsField.value === "all" ? Infinity : firstRows);
    table.tBodies[0].replaceChildren(...listed.map(filledElement));
    markSortedHeader();
    const more = view.part("more");
    more.hidden = byRank.length <= firstRows;
    if (listed.length < byRank.length) {
      more.textContent = `Show all ${format.figure(byRank.length)} setups`;
    } else {
      more.textContent = `Show only the first ${firstRows}`;
    }
  }

  function describeSLO() {
    if (limitFields.every((input) => input.value === input.defaultValue)) return ownSLO;
    const given = limitFields.filter((input) => Number(input.value) > 0);
    const parts = given.map((input) => `${input.dataset.label} ≤ ${Number(input.value).toLocaleString("en-US")} ms`);
    return parts.join(", ") || "no limits";
  }

  /** @param {number} kept */
  function describeFilters(kept) {
    if (kept === board.rows.length) return "";
    return `The filters keep ${kept} of ${board.rows.length} setups.`;
  }

  /**
   * The table is painted first, and a reader who is still typing does not wait for charts.
   * @type {(shown: Shown[], by: RankedBy, task: string) => void}
   */
  function drawChartsSoon(shown, by, task) {
    const ranked = shown.filter(({ standing }) => standing.rank > 0);
    const isFirstDrawing = chartTimer === 0;
    clearTimeout(chartTimer);
    chartTimer = setTimeout(() => pareto.draw(ranked, by, board.tokens, task), isFirstDrawing ? 0 : typingPauseMS);
  }

  function show() {
    const fields = new FormData(form);
    const terms = termsOf(fields);
    const rows = board.rows.filter((row) => passesFilters(row, fields));
    const { standings, order, by } = judging.judge(rows, terms);
    const shown = rows.map((row, i) => ({
      row,
      standing: standings[i],
      level: row.levels[standings[i].at],
      cited: row.scores[String(fields.get("task"))],
    }));

    listRows(order.map((i) => shown[i]));
    table.classList.toggle("sized", terms.need > 0);
    table.classList.toggle("priced", standings.some((standing) => standing.price > 0));
    view.part("ranked-by").textContent = board.rankedBy[by];
    view.part("count").textContent = describeFilters(rows.length);
    view.part("slo").textContent = describeSLO();
    const task = taskField?.selectedOptions[0].text ?? "";
    document.getElementById("task-name")?.replaceChildren(task);
    drawChartsSoon(shown, by, task);
  }

  for (const header of headers) {
    const button = format.node("button", { type: "button" }, ...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const column = header.dataset.column ?? "";
      sortField.value = sortField.value === column ? `-${column}` : column;
      form.dispatchEvent(new Event("input"));
    });
  }
  view.part("more").addEventListener("click", () => {
    rowsField.value = rowsField.value === "all" ? "" : "all";
    form.dispatchEvent(new Event("input"));
  });
  form.hidden = false;
  view.bind(form, show);
  table.classList.add("live");
})();
