// Helps a reader choose two runs to compare.
"use strict";

const picker = (() => {
  const { node } = format;
  const mostOffers = 8;
  const form = /** @type {HTMLFormElement} */ (view.part("pair"));
  const options = /** @type {HTMLOptionElement[]} */ ([...form.querySelectorAll("[name=a] optgroup option")]);

  /** @param {string} id */
  const optionFor = (id) => options.find((option) => option.value === id);

  /**
   * Links to the comparisons with the same model's other runs, those of another precision first.
   * @param {HTMLOptionElement} chosen
   */
  function offersFor(chosen) {
    const others = options.filter((option) => option !== chosen && option.parentElement === chosen.parentElement);
    /** @param {HTMLOptionElement} option */
    const samePrecision = (option) => Number(option.dataset.precision === chosen.dataset.precision);
    others.sort((a, b) => samePrecision(a) - samePrecision(b));
    return others.slice(0, mostOffers).map((option) => {
      const button = node("button", { type: "button", className: "link" }, option.text);
      button.addEventListener("click", () => view.set({ a: chosen.value, b: option.value }));
      return node("li", {}, button);
    });
  }

  /** What to show until two runs of this site are chosen. It is empty once they are. */
  function prompt() {
    const ids = ["a", "b"].map((name) => view.state.get(name) ?? "");
    const removed = ids.filter((id) => id && !optionFor(id));
    const notices = removed.map((id) => {
      return node("p", { className: "notice" }, `This site has no run ${id}. It may have been removed.`);
    });
    const chosen = ids.flatMap((id) => optionFor(id) ?? []);
    if (chosen.length === 2) return [];
    const offers = chosen.length === 1 ? offersFor(chosen[0]) : [];
    const request = offers.length > 0 ? "Pick a second run, such as one of the same model:" : "Pick two runs.";
    return [...notices, node("p", { className: "quiet" }, request), node("ul", { className: "keys" }, ...offers)];
  }

  return { form, prompt };
})();
