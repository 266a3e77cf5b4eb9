// Keeps a page's state in its address: only what differs from the defaults.
"use strict";

const view = (() => {
  /** @typedef {HTMLInputElement | HTMLSelectElement} Control */

  /** @type {(() => void)[]} */
  const followers = [];
  const hasForm = document.querySelector("main form") !== null;
  const state = new URLSearchParams();

  /** An address may spell a GPU as one of its runs does. */
  function respell() {
    for (const [written, name] of hardwareSpellings) {
      const price = state.get(`gpu.${written}`);
      if (price !== null && !state.has(`gpu.${name}`)) state.set(`gpu.${name}`, price);
      if (state.get("hardware") === written) state.set("hardware", name);
    }
    for (const [written] of hardwareSpellings) state.delete(`gpu.${written}`);
  }

  /** State comes in the query, and in a fragment that is no anchor. */
  function readAddress() {
    const fragment = location.hash.includes("=") ? location.hash.slice(1) : "";
    for (const name of [...state.keys()]) state.delete(name);
    for (const part of [location.search, fragment]) {
      for (const [name, value] of new URLSearchParams(part)) state.set(name, value);
    }
    respell();
  }

  /** A page without a form has anchors, which need the fragment. */
  function writeAddress() {
    const anchor = location.hash.includes("=") ? "" : location.hash;
    const mark = hasForm && anchor === "" ? "#" : "?";
    const saved = state.toString();
    history.replaceState(null, "", location.pathname + (saved && mark + saved) + anchor);
  }

  function changed() {
    writeAddress();
    for (const follower of followers) follower();
  }

  /** @param {() => void} show called whenever the state changes, and once now */
  function follow(show) {
    followers.push(show);
    show();
  }

  /** @param {Record<string, string | null>} values null for a default */
  function set(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value === null) {
        state.delete(name);
      } else {
        state.set(name, value);
      }
    }
    changed();
  }

  /**
   * Says under a field why it cannot be read, or how it was.
   * @type {(control: Control, reading: Reading) => void}
   */
  function explain(control, { value, problem }) {
    const message = control.parentElement?.querySelector("output");
    const isAsTyped = value === undefined || String(value) === control.value.trim();
    const unit = typed.kindOf(control.name) === "limit" ? " ms" : "";
    control.ariaInvalid = problem ? "true" : null;
    message?.replaceChildren(problem ?? (isAsTyped ? "" : `Read as ${value}${unit}`));
  }

  /**
   * A load that names its unit sets the field for it. People who pause are users too.
   * @type {(field: unknown, unit: string) => void}
   */
  function chooseUnit(field, unit) {
    if (!(field instanceof HTMLSelectElement)) return;
    if (unit !== "users" || field.value !== "people") field.value = unit;
    state.set("unit", field.value);
  }

  /**
   * What a control puts in the address. What cannot be read leaves the default in force.
   * @type {(control: Control, byDefault: string) => string | null}
   */
  function valueToSave(control, byDefault) {
    const kind = typed.kindOf(control.name);
    let value = control.value;
    if (kind) {
      const reading = typed.read(value, kind);
      explain(control, reading);
      if (reading.counts) chooseUnit(control.form?.elements.namedItem("unit"), reading.counts);
      value = reading.problem ? byDefault : String(reading.value ?? "");
    }
    return value === byDefault ? null : value;
  }

  /** @type {(control: Control, byDefault: string) => void} */
  function restore(control, byDefault) {
    const saved = state.get(control.name) ?? byDefault;
    const kind = typed.kindOf(control.name);
    control.value = saved;
    if (kind) explain(control, typed.readSaved(saved, kind));
    const isNotOffered = control instanceof HTMLSelectElement && control.selectedIndex < 0;
    if (!isNotOffered) return;
    if ("filter" in control.dataset) {
      control.add(new Option(saved, saved, false, true));
    } else {
      control.value = byDefault;
    }
  }

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} show called whenever the state changes, and once now
   */
  function bind(form, show) {
    const controls = /** @type {Control[]} */ ([...form.elements]).filter((control) => control.name);
    form.reset(); // a browser may have restored old values, which are not the defaults
    const defaults = new Map(controls.map((control) => [control, control.value]));
    /** @type {Control | undefined} */
    let beingEdited;

    form.addEventListener("input", (event) => {
      beingEdited = controls.find((control) => control === event.target);
      if (beingEdited) set({ [beingEdited.name]: valueToSave(beingEdited, defaults.get(beingEdited) ?? "") });
      beingEdited = undefined;
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      set(Object.fromEntries([...state.keys()].map((name) => [name, null])));
    });
    follow(() => {
      if (!beingEdited) defaults.forEach((byDefault, control) => restore(control, byDefault));
      show();
    });
  }

  /** A link to a folded part opens it. */
  function openAnchor() {
    const target = document.getElementById(location.hash.slice(1));
    const folded = target?.closest("details");
    if (!target || !folded) return;
    folded.open = true;
    target.scrollIntoView();
  }

  /**
   * The JSON that the page embeds under an id.
   * @type {(id: string) => any}
   */
  const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

  /** @param {string} id */
  const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /** Leads from this page to the top of the site. */
  const root = (document.querySelector("a.site")?.getAttribute("href") ?? "").replace(/index\.html$/, "");

  addEventListener("hashchange", () => {
    const isAnchor = location.hash !== "" && !location.hash.includes("=");
    if (!isAnchor) readAddress(); // a jump within the page keeps the reader's terms
    openAnchor();
    changed();
  });
  readAddress();
  writeAddress();
  openAnchor();

  return { state, set, follow, bind, embedded, part, root };
})();
