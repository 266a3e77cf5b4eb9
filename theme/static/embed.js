// Draws the charts that a page embeds. They keep the terms under which the page was written, and not the reader's.
"use strict";

for (const figure of document.querySelectorAll(".embed .curves")) {
  /** @type {{setups: Plotted[], limits: Limits, batch: boolean, tokens: string}} */
  const { setups, limits, batch, tokens } = charts.embeddedOptions(figure);
  curves.draw(/** @type {HTMLElement} */ (figure), setups, { terms: { limits, batch }, tokens });
}
