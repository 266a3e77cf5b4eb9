// Writes the rows that a reader has chosen as CSV. It repeats render/boardcsv.go.
"use strict";

const download = (() => {
  /** @param {number | undefined} value */
  const number = (value) => (value ? String(Number(value.toPrecision(7))) : "");

  /** @param {Cell} cell */
  const figureOf = ({ text, value }) => (!value && text !== format.dash ? "0" : number(value));

  /**
   * An apostrophe keeps a cell from being run as a formula.
   * @param {string} text
   */
  function field(text) {
    const safe = /^ *[=+\-@\t\r\n]/.test(text) ? `'${text}` : text;
    return /[",\r\n]|^\s/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  }

  /**
   * @param {Shown[]} rows
   * @param {{name: string, heading: string}[]} columns
   * @param {{step: number, judgedBy: string}} board
   */
  function csv(rows, columns, { step, judgedBy }) {
    const headings = columns.map((column) => column.heading);
    const header = ["Rank", "Setup", "Hardware and engine", "Flags", ...headings];
    header.push("First fail", "Tied", "Notes", "Judged by", "Credit", "Run date", "Replications");
    const records = rows.map((shown) => {
      const { row, standing } = shown;
      const allCells = format.boardCells(shown, step);
      const cells = columns.map((column) => allCells[column.name]);
      const notes = cells.map((cell) => cell.note).filter(Boolean);
      const names = [number(standing.rank), row.title, row.detail, (row.flags ?? []).join(", ")];
      const remarks = [number(standing.firstFail), String(standing.tied), notes.join("; "), judgedBy];
      return [...names, ...cells.map(figureOf), ...remarks, ...(row.credits ?? [])];
    });
    const lines = [header, ...records].map((record) => `${record.map(field).join(",")}\n`);
    return `\ufeff${lines.join("")}`;
  }

  /**
   * Makes a link give the text, in place of its file.
   * @type {(link: HTMLAnchorElement, text: string) => void}
   */
  function offer(link, text) {
    link.download ||= link.pathname.split("/").at(-1) ?? "";
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  }

  return { csv, offer };
})();
