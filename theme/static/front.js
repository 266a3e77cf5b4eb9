// Answers the front page's question again whenever the reader changes it.
"use strict";

/**
 * Each model's script puts it here.
 * @type {FrontModel[]}
 */
const frontModels = [];

(() => {
  const { node } = format;
  const form = /** @type {HTMLFormElement} */ (view.part("front"));
  const modelMenu = /** @type {HTMLSelectElement} */ (form.elements.namedItem("model"));
  const search = /** @type {HTMLInputElement} */ (view.part("search"));
  const modelLinks = [...view.part("model-list").querySelectorAll("a")];
  /** This page was once a leaderboard, so a link to it may still hold these. */
  const boardSettings = ["hardware", "gpus", "precision", "engine", "view", "sort", "rows"];
  const typingPauseMS = 150;
  const mostCurves = 8;
  const requested = new Set();
  let chartTimer = 0;

  /** @param {HTMLOptionElement} option */
  function load(option) {
    if (requested.has(option)) return;
    requested.add(option);
    const script = node("script", { src: option.dataset.script ?? "" });
    script.addEventListener("load", show);
    script.addEventListener("error", () => {
      requested.delete(option);
      const failure = node("p", { className: "claim" }, "The figures could not be loaded. Try again.");
      view.part("answer").replaceChildren(failure);
    });
    document.head.append(script);
  }

  function showNotices() {
    const named = view.state.get("model");
    const isUnknown = Boolean(named) && named !== modelMenu.value;
    view.part("unknown-model").hidden = !isUnknown;
    view.part("unknown-model").textContent = `This site has no model named ${named}, so here is another.`;
    view.part("board-settings").hidden = !boardSettings.some((name) => view.state.has(name));
    view.part("to-board").setAttribute("href", `boards/index.html#${view.state}`);
  }

  /** @type {(choice: Choice, question: Question) => void} */
  function drawChart({ measured, predicted, leftOut }, { terms }) {
    const options = [...measured.slice(0, mostCurves), ...predicted.slice(0, measured.length > 0 ? 2 : mostCurves)];
    const chosen = options.map(({ row, interval }) => ({ ...row, predicted: Boolean(interval) }));
    // With no answer, the measured curves show how near each setup came.
    const missed = leftOut.map(({ row }) => row).filter((row) => row.complete && row.levels?.length > 0);
    const setups = chosen.length > 0 ? chosen : missed.slice(0, mostCurves);
    const figure = view.part("chart");
    curves.draw(figure, setups, { terms, tokens: "output" });
    const isCut = chosen.length < measured.length + predicted.length;
    const which = isCut ? `The best ${chosen.length} setups, each` : "Each setup is";
    figure.querySelector("figcaption")?.append(node("small", {}, `${which} kept busy all month, whatever your load.`));
    glossary.link(figure);
  }

  function show() {
    showNotices();
    const model = frontModels.find(({ id }) => id === modelMenu.value);
    form.ariaBusy = model ? null : "true";
    if (!model) return load(modelMenu.selectedOptions[0]);
    const question = asking.read(model);
    const choice = choosing.choose(question);
    asking.show(question);
    advice.show(choice, question);
    readerTerms.carryInLinks(document);
    // The answer is painted first, and a reader who is still typing does not wait for the chart.
    clearTimeout(chartTimer);
    chartTimer = setTimeout(() => drawChart(choice, question), chartTimer && typingPauseMS);
  }

  /** @param {string} text */
  const searchable = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

  search.addEventListener("input", () => {
    const words = search.value.split(/\s+/).map(searchable);
    for (const link of modelLinks) {
      const name = searchable(link.dataset.model ?? "");
      /** @type {HTMLElement} */ (link.parentElement).hidden = !words.every((word) => name.includes(word));
    }
    view.part("no-model").hidden = modelLinks.some((link) => !link.parentElement?.hidden);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") modelLinks.find((link) => !link.parentElement?.hidden)?.click();
  });
  for (const link of modelLinks) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      view.set({ model: link.dataset.model ?? "" });
      modelMenu.focus({ preventScroll: true });
      scrollTo(0, 0);
    });
  }
  view.part("to-search").addEventListener("click", () => search.focus());
  view.part("drop-settings").addEventListener("click", () => {
    view.set(Object.fromEntries(boardSettings.map((name) => [name, null])));
  });
  for (const more of document.querySelectorAll(".more")) {
    more.addEventListener("click", () => view.set({ all: view.state.has("all") ? null : "1" }));
  }
  for (const part of document.querySelectorAll(".scripted")) part.removeAttribute("hidden");
  view.bind(form, show);
  // A term that came in the address must not stay folded away.
  for (const name of view.state.keys()) {
    const control = form.elements.namedItem(name);
    if (control instanceof Element) control.closest("details")?.setAttribute("open", "");
  }
})();
