// Makes the leaderboard's table follow the reader's filters, SLO, prices and sorting.
"use strict";

/**
 * @typedef {{score: number, text: string, note: string, whole: boolean}} Cited
 * @typedef {Entry & {title: string, href: string, colour: number, facets: Record<string, string>,
 *   priceNote: string, scores: Record<string, Cited>}} BoardRow
 * @typedef {{row: BoardRow, standing: Standing, level: Level | undefined, cited: Cited | undefined}} Shown
 */
(() => {
  /** @type {{rows: BoardRow[], rates: boolean, rankedBy: Record<string, string>, tokens: string}} */
  const board = view.embedded("board-data");
  const form = /** @type {HTMLFormElement} */ (view.part("terms"));
  const table = /** @type {HTMLTableElement} */ (view.part("board"));
  const elements = [...table.tBodies[0].rows];
  const headers = [...table.querySelectorAll("th[data-column]")].map((th) => /** @type {HTMLElement} */ (th));
  const sortField = /** @type {HTMLInputElement} */ (form.elements.namedItem("sort"));
  const rowsField = /** @type {HTMLInputElement} */ (form.elements.namedItem("rows"));
  /** A long table is cut to this, which keeps the charts in reach and each change quick. */
  const firstRows = 25;

  /** What each column sorts by, where less comes first. @type {Record<string, (shown: Shown) => number | undefined>} */
  const sortKeys = {
    capacity: ({ standing }) => -standing.max || undefined,
    tokS: ({ standing }) => -standing.tokS || undefined,
    perGPU: ({ standing }) => -standing.perGPU || undefined,
    speed: ({ level }) => level?.speed && -level.speed,
    perJoule: ({ level }) => level?.perJoule && -level.perJoule,
    cost: ({ standing }) => standing.cost || undefined,
    price: ({ standing }) => standing.price || undefined,
    accuracy: ({ cited }) => (cited?.whole ? -cited.score : undefined),
    machines: ({ standing }) => standing.machines || undefined,
    monthly: ({ standing }) => standing.monthly || undefined,
  };

  /** Each column's figure, and the small print under it. @param {Shown} shown @returns {Record<string, string[]>} */
  function cells({ row, standing: s, level, cited }) {
    return {
      rank: [format.rank(s)],
      capacity: [format.capacity(s, board.rates), [...(s.fewSamples ? ["few-samples"] : []), ...(level?.doubts ?? [])].join(", ")],
      tokS: [format.figure(s.tokS)],
      perGPU: [format.figure(s.perGPU)],
      speed: [format.figure(level?.speed)],
      perJoule: [format.figure(level?.perJoule)],
      cost: [format.dollars(s.cost)],
      price: [format.dollars(s.price), s.price === (row.price ?? 0) ? row.priceNote : "yours"],
      accuracy: [cited?.text ?? format.dash, cited?.note ?? ""],
      machines: [format.figure(s.machines)],
      monthly: [format.figure(s.monthly)],
    };
  }

  /** The form's positive numbers under a prefix. @param {FormData} fields @param {string} prefix */
  const numbers = (fields, prefix) =>
    Object.fromEntries([...fields].filter(([name, value]) => name.startsWith(prefix) && Number(value) > 0)
      .map(([name, value]) => [name.slice(prefix.length), Number(value)]));

  /** @param {HTMLTableRowElement} element @param {Shown} shown */
  function fill(element, shown) {
    const texts = cells(shown);
    for (const header of headers) {
      const cell = element.cells[/** @type {HTMLTableCellElement} */ (header).cellIndex];
      const [figure, note = ""] = texts[header.dataset.column ?? ""];
      if (cell.textContent !== figure + note) cell.replaceChildren(figure, ...(note ? [format.node("small", {}, note)] : []));
    }
  }

  /** Rows without the figure stay last, whichever way it is sorted. @param {Shown[]} shown @param {number[]} order */
  function sorted(shown, order) {
    const column = sortField.value.replace(/^-/, "");
    const direction = sortField.value.startsWith("-") ? -1 : 1;
    for (const header of headers) {
      const lowFirst = ["rank", "cost", "price", "machines", "monthly"].includes(column) === direction > 0;
      header.ariaSort = header.dataset.column === column ? (lowFirst ? "ascending" : "descending") : null;
    }
    if (!Object.hasOwn(sortKeys, column)) return direction > 0 ? order : [...order].reverse();
    const keys = shown.map(sortKeys[column]).map((key) => (key === undefined ? Number.MAX_VALUE : direction * key));
    return [...order].sort((a, b) => keys[a] - keys[b]);
  }

  const ownSLO = view.part("slo").textContent;
  function describeSLO() {
    const limits = [...form.querySelectorAll("input[name^='slo.']")].map((input) => /** @type {HTMLInputElement} */ (input));
    if (limits.every((input) => input.value === input.defaultValue)) return ownSLO;
    return limits.filter((input) => Number(input.value) > 0)
      .map((input) => `${input.dataset.label} ≤ ${Number(input.value).toLocaleString("en-US")} ms`).join(", ") || "no limits";
  }

  const typingPauseMS = 150;
  let drawing = 0;

  function show() {
    const fields = new FormData(form);
    const terms = { limits: numbers(fields, "slo."), prices: numbers(fields, "price."), need: Math.max(0, Number(fields.get("need"))), unit: String(fields.get("unit")) };
    const kept = [...board.rows.keys()].filter((i) =>
      Object.entries(board.rows[i].facets).every(([facet, value]) => [null, "", value].includes(/** @type {string} */ (fields.get(facet)))));
    const rows = kept.map((i) => board.rows[i]);
    const { standings, order, by } = judging.judge(rows, terms);
    const shown = rows.map((row, i) => ({ row, standing: standings[i], level: row.levels[standings[i].at], cited: row.scores[String(fields.get("task"))] }));

    const listed = sorted(shown, order).slice(0, rowsField.value === "all" ? Infinity : firstRows);
    for (const i of listed) fill(elements[kept[i]], shown[i]);
    table.tBodies[0].replaceChildren(...listed.map((i) => elements[kept[i]]));
    view.part("more").hidden = rows.length <= firstRows;
    view.part("more").textContent = listed.length < rows.length ? `Show all ${format.figure(rows.length)} setups` : `Show only the first ${firstRows}`;
    table.classList.toggle("sized", terms.need > 0);
    table.classList.toggle("priced", standings.some((standing) => standing.price > 0));
    view.part("ranked-by").textContent = board.rankedBy[by];
    view.part("count").textContent = rows.length === board.rows.length ? "" : `The filters keep ${rows.length} of ${board.rows.length} setups.`;
    view.part("slo").textContent = describeSLO();
    const task = /** @type {HTMLSelectElement | null} */ (form.elements.namedItem("task"))?.selectedOptions[0].text ?? "";
    document.getElementById("task-name")?.replaceChildren(task);
    // The table is painted first, and a reader who is still typing does not wait for charts.
    clearTimeout(drawing);
    drawing = setTimeout(() => pareto.draw(shown.filter(({ standing }) => standing.rank > 0), by, board.tokens, task), drawing ? typingPauseMS : 0);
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
