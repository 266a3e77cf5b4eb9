// Keeps a form's state in the URL's fragment: only what differs from the page's defaults.
"use strict";

const view = (() => {
  /** @typedef {HTMLInputElement | HTMLSelectElement} Control */

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} show called whenever the state changes, and once now
   */
  function bind(form, show) {
    const controls = /** @type {Control[]} */ ([...form.elements]).filter((control) => control.name);
    form.reset(); // a browser may have restored old values, which are not the defaults
    const defaults = new Map(controls.map((control) => [control, control.value]));
    /** @param {Control} control */
    const defaultOf = (control) => defaults.get(control) ?? "";

    function restore() {
      const saved = new URLSearchParams(location.hash.slice(1));
      for (const control of controls) {
        control.value = saved.get(control.name) ?? defaultOf(control);
        // A choice that the site no longer offers falls back to the default.
        const isNotOffered = control instanceof HTMLSelectElement && control.selectedIndex < 0;
        if (isNotOffered) control.value = defaultOf(control);
      }
      show();
    }

    function save() {
      const changed = controls.filter((control) => control.value !== defaultOf(control));
      const state = new URLSearchParams(changed.map((control) => [control.name, control.value])).toString();
      history.replaceState(null, "", state ? `#${state}` : location.pathname + location.search);
      show();
    }

    form.addEventListener("input", save);
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      for (const control of controls) control.value = defaultOf(control);
      save();
    });
    addEventListener("hashchange", restore);
    restore();
  }

  /**
   * The JSON that the page embeds under an id.
   * @type {(id: string) => any}
   */
  const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

  /** @param {string} id */
  const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  return { bind, embedded, part };
})();
