// Makes the leaderboard follow the reader's filters, SLO, prices, load and sorting.
"use strict";

/**
 * @typedef {object} RowNames
 * @property {string} title
 * @property {string} detail
 * @property {string} model
 * @property {string} name the setup, in a sentence about its model
 * @property {string} href
 * @property {number} colour
 * @property {string[]} [flags]
 * @property {string[]} [caveats]
 * @property {string[]} [credits] the last fields of its line in the CSV
 * @property {Record<string, string>} facets
 * @property {string} priceNote
 * @property {Record<string, Cited>} scores
 */

/**
 * @typedef {{score: number, text: string, note: string, whole: boolean}} Cited
 * @typedef {Entry & RowNames} BoardRow
 * @typedef {{row: BoardRow, standing: Standing, level: Level | undefined, cited: Cited | undefined}} Shown
 */
(() => {
  const { node } = format;
  /**
   * @type {{rows: BoardRow[], step: number, loadWords: string, tokens: string,
   *   rankedBy: Record<string, string>, limits: Limits, figures: string[], standIns: Record<string, string>}}
   */
  const board = view.embedded("board-data");
  const form = /** @type {HTMLFormElement} */ (view.part("terms"));
  const table = /** @type {HTMLTableElement} */ (view.part("board"));
  const elements = new Map(board.rows.map((row, i) => [row, table.tBodies[0].rows[i]]));
  const headers = /** @type {HTMLTableCellElement[]} */ ([...table.querySelectorAll("th[data-column]")]);
  const taskField = /** @type {HTMLSelectElement | null} */ (form.elements.namedItem("task"));
  const viewButtons = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll("#views button")]);
  /** A long table is cut to this, which keeps each change quick. */
  const firstRows = 25;
  const mostCurves = 100;
  const typingPauseMS = 150;
  const lowerIsBetter = ["rank", "cost", "perKRequest", "price", "machines", "monthly", "wait"];
  let chartTimer = 0;

  /** @param {BoardRow} row */
  function passesFilters(row) {
    return Object.entries(row.facets).every(([facet, value]) => {
      const wanted = view.state.get(facet);
      return !wanted || wanted === value;
    });
  }

  /** @param {HTMLElement} header */
  function headingOf(header) {
    return [...(header.querySelector("button")?.childNodes ?? [])].map((part) => part.textContent).join(", ");
  }

  /**
   * Brings a row's element up to date, and returns it.
   * @param {Shown} shown
   */
  function filledElement(shown) {
    const element = /** @type {HTMLTableRowElement} */ (elements.get(shown.row));
    const cells = format.boardCells(shown, board.step);
    for (const header of headers) {
      const cell = element.cells[header.cellIndex];
      const { text, note = "" } = cells[header.dataset.column ?? ""];
      cell.dataset.label = headingOf(header); // a phone shows it over the figure
      if (cell.textContent === text + note) continue;
      cell.replaceChildren(text);
      if (note) cell.append(node("small", {}, note));
    }
    return element;
  }

  /** The address holds a column's name, with a minus before it for worst first. */
  function chosenSort() {
    const sort = view.state.get("sort") ?? "rank";
    const column = sort.replace(/^-/, "");
    const isBestFirst = !sort.startsWith("-");
    const isAscending = lowerIsBetter.includes(column) === isBestFirst;
    return { sort, column, isAscending, isBestFirst };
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
    const isFigure = column !== "rank" && headers.some((header) => header.dataset.column === column);
    if (!isFigure) return isBestFirst ? byRank : [...byRank].reverse();
    /** @param {Shown} shown */
    function keyOf(shown) {
      const { value = 0 } = format.boardCells(shown, board.step)[column];
      const hasFigure = column === "accuracy" ? shown.cited?.whole : value > 0;
      if (!hasFigure) return Number.MAX_VALUE;
      return isAscending ? value : -value;
    }
    const keyed = byRank.map((shown) => ({ shown, key: keyOf(shown) }));
    return keyed.sort((a, b) => a.key - b.key).map(({ shown }) => shown);
  }

  /** @param {Shown[]} inOrder */
  function listRows(inOrder) {
    const listed = inOrder.slice(0, view.state.get("rows") === "all" ? Infinity : firstRows);
    table.tBodies[0].replaceChildren(...listed.map(filledElement));
    markSortedHeader();
    const more = view.part("more");
    more.hidden = inOrder.length <= firstRows;
    if (listed.length < inOrder.length) {
      more.textContent = `Show all ${format.figure(inOrder.length)} setups`;
    } else {
      more.textContent = `Show only the first ${firstRows}`;
    }
  }

  /** @param {AnswerLine} line */
  function itemFor({ model, name, href, colour, text, caveat }) {
    const dot = node("span", { className: `dot c${colour}` });
    const item = node("li", {}, dot, node("strong", { className: "name" }, model), ": ");
    if (name) {
      const link = node("a", {}, name);
      link.setAttribute("href", view.root + href);
      item.append(link, " ");
    }
    item.append(text);
    if (caveat) item.append(" ", node("small", {}, caveat));
    return item;
  }

  /** @type {(answer: Answer, kept: number) => void} */
  function showAnswer({ notice, lines, caveat }, kept) {
    const items = lines.map(itemFor);
    const parts = [node("ul", {}, ...items.slice(0, answering.fewModels))];
    const rest = items.slice(answering.fewModels);
    if (rest.length > 0) {
      parts.push(node("details", {}, node("summary", {}, `Other models: ${rest.length}`), node("ul", {}, ...rest)));
    }
    const warning = kept === 0 ? "No setup of this workload passes your filters." : notice;
    if (warning) parts.unshift(node("p", { className: "notice" }, warning));
    if (caveat) parts.push(node("p", { className: "footnotes" }, caveat));
    view.part("answer").replaceChildren(...parts);
  }

  /** @type {(ranking: Ranking, terms: Terms) => void} */
  function showBasis({ batch, by, standings }, terms) {
    view.part("basis").classList.toggle("batch", batch);
    view.part("ranked-by").textContent = board.rankedBy[by];
    view.part("slo").textContent = format.slo(terms.limits);
    view.part("stand-ins").textContent = terms.standInNote ?? "";
    const isFiltered = standings.length < board.rows.length;
    const kept = `The filters keep ${standings.length} of ${board.rows.length} setups.`;
    view.part("count").textContent = isFiltered ? kept : "";
    const levels = board.rows.flatMap((row) => row.levels);
    view.part("no-people").hidden = !terms.need || terms.unit !== "people" || levels.some((level) => level.people);
    view.part("no-rate").hidden = !terms.need || terms.unit !== "rps" || levels.some((level) => !level.even);
    table.classList.toggle("batch", batch);
    table.classList.toggle("sized", standings.some((standing) => standing.machines > 0 || standing.monthly > 0));
    table.classList.toggle("priced", standings.some((standing) => standing.price > 0 || standing.cost > 0));
  }

  /**
   * Says, where it stays in view, that the board has fallen back to the batch view or to other figures.
   * @type {(rows: BoardRow[], ranking: Ranking, terms: Terms) => void}
   */
  function showFallBack(rows, { batch }, terms) {
    const underSLO = batch ? rows.map((row) => judging.standingUnder(row, { ...terms, batch: false })) : [];
    const mustBeBatch = underSLO.length > 0 && underSLO.every((standing) => standing.at < 0);
    const isJudged = underSLO.some((standing) => standing.judged);
    const reason = isJudged ? "No setup meets the SLO" : "No setup has the figures that the SLO needs";
    const fallBack = mustBeBatch ? `${reason}, so the figures here ignore it.` : "";
    viewButtons[0].disabled = mustBeBatch;
    view.part("why-batch").textContent = fallBack;
    for (const button of viewButtons) button.ariaPressed = String(batch === (button.value === "batch"));
    const hasOwnLimits = [...view.state.keys()].some((name) => name.startsWith("slo."));
    readerTerms.markUsed(fallBack || (hasOwnLimits ? terms.standInNote : ""));
  }

  /** @type {(inOrder: Shown[], judgedBy: string) => void} */
  function offerCSV(inOrder, judgedBy) {
    const shownHeaders = headers.slice(1).filter((header) => getComputedStyle(header).display !== "none");
    const columns = shownHeaders.map((header) => ({ name: header.dataset.column ?? "", heading: headingOf(header) }));
    const link = /** @type {HTMLAnchorElement} */ (view.part("csv"));
    download.offer(link, download.csv(inOrder, columns, { step: board.step, judgedBy }));
  }

  /**
   * The table is painted first, and a reader who is still typing does not wait for charts.
   * @type {(byRank: Shown[], terms: Terms, task: string) => void}
   */
  function drawChartsSoon(byRank, terms, task) {
    const isFirstDrawing = chartTimer === 0;
    clearTimeout(chartTimer);
    function draw() {
      const page = { terms, tokens: board.tokens, task };
      const finished = byRank.map(({ row }) => row).filter((row) => row.complete);
      curves.draw(view.part("by-speed"), finished.slice(0, mostCurves), page);
      view.part("to-curves").hidden = view.part("by-speed").hidden;
      curves.drawAccuracy(view.part("by-accuracy"), byRank, page);
    }
    chartTimer = setTimeout(draw, isFirstDrawing ? 0 : typingPauseMS);
  }

  /** @type {(byRank: Shown[], terms: Terms) => void} */
  function showBreakEvens(byRank, terms) {
    const found = breakEven.onBoard(byRank, terms);
    const parts = found.map(({ model, rivalry }) => node("p", {}, `${model}: ${breakEven.inWords(rivalry)}`));
    const isTyped = Object.values(terms.apiPrices ?? {}).some(Boolean);
    const needs = "This needs the API's input and output prices, and a ranked machine with a price and known lengths.";
    if (isTyped && parts.length === 0) parts.push(node("p", {}, needs));
    view.part("break-even").hidden = parts.length === 0;
    view.part("break-evens").replaceChildren(...parts);
    const figures = found.slice(0, answering.fewModels).map(({ model, rivalry }) => {
      return breakEven.figure(`${model}: ${rivalry.machine} against ${rivalry.api}`, rivalry);
    });
    view.part("break-even-charts").replaceChildren(...figures);
  }

  function show() {
    const terms = readerTerms.over(board);
    const rows = board.rows.filter(passesFilters);
    const ranking = judging.rank(rows, terms);
    const byRank = ranking.order.map((i) => {
      const standing = ranking.standings[i];
      const row = rows[i];
      return { row, standing, level: row.levels[standing.at], cited: row.scores[taskField?.value ?? ""] };
    });
    const inOrder = sorted(byRank);
    const task = taskField?.selectedOptions[0].text ?? "";
    document.getElementById("task-name")?.replaceChildren(task);

    showAnswer(answering.answer(byRank, { ...board, ranking }), rows.length);
    showBasis(ranking, terms);
    showFallBack(rows, ranking, terms);
    const asRanked = { ...terms, batch: ranking.batch };
    showBreakEvens(byRank, asRanked);
    listRows(inOrder);
    offerCSV(inOrder, ranking.batch ? "batch" : format.slo(terms.limits));
    readerTerms.carryInLinks(document);
    glossary.link(/** @type {HTMLElement} */ (document.querySelector("main")));
    drawChartsSoon(byRank, asRanked, task);
  }

  /** Opens the panel of a term that came in the address and cannot be read. */
  function revealProblem() {
    const panel = form.querySelector("[aria-invalid]")?.closest("details");
    if (panel) panel.open = true;
  }

  for (const header of headers) {
    const mark = glossary.markFor(header.firstChild?.textContent ?? "");
    const button = node("button", { type: "button" }, ...header.childNodes);
    header.append(mark ?? "", button);
    button.addEventListener("click", () => {
      const column = header.dataset.column ?? "";
      const sort = chosenSort().sort === column ? `-${column}` : column;
      view.set({ sort: sort === "rank" ? null : sort });
    });
  }
  for (const button of viewButtons) {
    button.addEventListener("click", () => view.set({ view: button.value || null }));
  }
  view.part("more").addEventListener("click", () => {
    const showsAll = view.state.get("rows") === "all";
    view.set({ rows: showsAll ? null : "all" });
    if (!showsAll) table.tBodies[0].rows[firstRows].querySelector("a")?.focus();
  });
  form.hidden = false;
  // Boards differ in their default unit, so a load always takes its unit along.
  const unitField = /** @type {HTMLSelectElement} */ (form.elements.namedItem("unit"));
  const countsPeople = unitField.querySelector("[selected]") !== null;
  if (countsPeople && view.state.has("need") && !view.state.has("unit")) view.set({ unit: "users" });
  view.bind(form, show);
  form.addEventListener("input", () => {
    if (countsPeople && view.state.has("need") && !view.state.has("unit")) view.set({ unit: unitField.value });
  });
  revealProblem();
  table.classList.add("live");
})();
