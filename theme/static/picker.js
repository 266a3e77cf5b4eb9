// Helps a reader choose the runs to compare.
"use strict";

const picker = (() => {
  const { node } = format;
  const mostOffers = 8;
  /** The names of the runs in the address. There is one for each of the site's colours. */
  const slots = [..."abcdefgh"];
  const form = /** @type {HTMLFormElement} */ (view.part("pair"));
  const first = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
  const options = /** @type {HTMLOptionElement[]} */ ([...first.querySelectorAll("optgroup option")]);

  for (const [i, name] of slots.entries()) {
    if (i === 0) continue;
    const select = Object.assign(/** @type {HTMLSelectElement} */ (first.cloneNode(true)), { name });
    if (i > 1) select.options[0].text = "Add another run, or none";
    form.append(node("label", {}, `${name.toUpperCase()} `, select));
  }

  /** @param {string} id */
  const optionFor = (id) => options.find((option) => option.value === id);

  const chosenIDs = () => slots.flatMap((name) => view.state.get(name) || []);

  /** Shows one list more than is in use, and closes a gap, so that each list's letter is that of its run. */
  function tidy() {
    const ids = chosenIDs();
    const lastUsed = slots.map((name) => Boolean(view.state.get(name))).lastIndexOf(true);
    form.querySelectorAll("label").forEach((label, i) => (label.hidden = i > Math.max(1, lastUsed + 1)));
    const hasGap = ids.length > 1 && lastUsed >= ids.length;
    // The lists follow the address only once the reader's own change is done with.
    if (hasGap) queueMicrotask(() => view.set(Object.fromEntries(slots.map((name, i) => [name, ids[i] ?? null]))));
  }

  /**
   * The runs that share a workload or task with the chosen one: of its model first, and of another precision.
   * @param {HTMLOptionElement} chosen
   */
  function offersFor(chosen) {
    const has = new Set(chosen.dataset.has?.split(" ").filter(Boolean));
    const others = options.filter((option) => option !== chosen).map((option) => ({
      option,
      shared: option.dataset.has?.split(" ").filter((digest) => has.has(digest)).length ?? 0,
      sameModel: Number(option.parentElement === chosen.parentElement),
      samePrecision: Number(option.dataset.precision === chosen.dataset.precision),
    }));
    const alike = others.filter(({ shared }) => shared > 0);
    alike.sort((a, b) => b.sameModel - a.sameModel || b.shared - a.shared || a.samePrecision - b.samePrecision);
    return alike.slice(0, mostOffers).map(({ option }) => {
      const button = node("button", { type: "button", className: "link" }, option.text);
      button.addEventListener("click", () => view.set({ a: chosen.value, b: option.value }));
      return node("li", {}, button);
    });
  }

  /** What to show until two or more runs are chosen, all of this site. It is empty once they are. */
  function prompt() {
    const ids = chosenIDs();
    const removed = ids.filter((id) => !optionFor(id));
    const notices = removed.map((id) => {
      return node("p", { className: "notice" }, `This site has no run ${id}. It may have been removed.`);
    });
    const chosen = ids.flatMap((id) => optionFor(id) ?? []);
    if (chosen.length > 1 && removed.length === 0) return [];
    if (chosen.length > 1) {
      const button = node("button", { type: "button", className: "link" }, "Compare the others");
      const kept = slots.map((name, i) => [name, chosen[i]?.value ?? null]);
      button.addEventListener("click", () => view.set(Object.fromEntries(kept)));
      return [...notices, button];
    }
    const offers = chosen.flatMap(offersFor);
    let request = "Pick two runs, or more.";
    if (chosen.length === 1) request = "No other run shares a workload or a task with this one. Pick any second run.";
    if (offers.length > 0) request = "Pick a second run. These share a workload or a task with the first:";
    return [...notices, node("p", { className: "quiet" }, request), node("ul", { className: "keys" }, ...offers)];
  }

  return { form, chosenIDs, tidy, prompt };
})();
