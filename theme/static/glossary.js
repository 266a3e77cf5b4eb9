// Links the glossary's words where they stand, and explains one on a tap, a hover or focus.
"use strict";

const glossary = (() => {
  const { node } = format;
  const textBlocks = "p, li, small, figcaption, dt, th[scope=col], td.explained";
  const leftAlone = "a, button, label, code, pre, h1, .setup, .name, .prose, .glossary, .explanation";
  const popup = node("div", { className: "explanation", role: "note", hidden: "hidden" });
  /** @type {Element | undefined} */
  let explained;

  const spellings = glossaryWords.flatMap((word) => word.spellings.map((spelling) => ({ spelling, word })));
  spellings.sort((a, b) => b.spelling.length - a.spelling.length);
  const wordsBySpelling = new Map(spellings.map(({ spelling, word }) => [spelling.toLowerCase(), word]));
  const alternatives = spellings.map(({ spelling }) => spelling.replace(/[$()*+.?[\]^|]/g, "\\$&")).join("|");
  const anyWord = new RegExp(`(?<![\\w-])(?:${alternatives})(?![\\w/-])`, "gi");

  /** @type {(word: Word, text: string, meaning?: string) => HTMLElement} */
  function linkTo(word, text, meaning) {
    const link = node("a", { className: "term" }, text);
    link.setAttribute("href", readerTerms.carry(`${view.root}glossary/index.html#${word.anchor}`));
    link.dataset.meaning = meaning || word.meaning;
    return link;
  }

  /** @type {(text: Text, linked: Set<Word>, isHeading: boolean) => void} */
  function linkWordsIn(text, linked, isHeading) {
    const parts = [];
    let from = 0;
    for (const match of text.data.matchAll(anyWord)) {
      const word = wordsBySpelling.get(match[0].toLowerCase());
      if (!word || linked.has(word) || (word.inHeadingsOnly && !isHeading)) continue;
      linked.add(word);
      // An everyday word means different things in different tables, so a column's own account of it comes first.
      const isWholeHeading = word.inHeadingsOnly && match[0] === text.data.trim();
      const ownMeaning = isWholeHeading ? text.parentElement?.title : "";
      parts.push(text.data.slice(from, match.index), linkTo(word, match[0], ownMeaning));
      from = match.index + match[0].length;
    }
    if (from > 0) text.replaceWith(...parts, text.data.slice(from));
  }

  /**
   * Links each word once in each block of text.
   * @param {ParentNode} part
   */
  function link(part) {
    for (const block of part.querySelectorAll(textBlocks)) {
      if (block.closest(leftAlone)) continue;
      const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
      const texts = [];
      while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
      const linked = new Set();
      for (const text of texts) {
        if (!text.parentElement?.closest(leftAlone)) linkWordsIn(text, linked, block.matches("th, dt"));
      }
    }
  }

  /**
   * A question mark that explains a heading which is itself a button. It is undefined for an unknown word.
   * @param {string} heading
   */
  function markFor(heading) {
    const [spelling = ""] = heading.match(anyWord) ?? [];
    const word = wordsBySpelling.get(spelling.toLowerCase());
    if (!word) return undefined;
    return Object.assign(linkTo(word, ""), { className: "term mark", ariaLabel: `What ${spelling} means` });
  }

  /** @param {HTMLAnchorElement} term */
  function open(term) {
    const more = node("a", { href: term.href }, "Glossary");
    popup.replaceChildren(`${term.dataset.meaning} `, more);
    popup.hidden = false;
    explained = term;
    const box = term.getBoundingClientRect();
    const widest = document.documentElement.clientWidth - popup.offsetWidth - 8;
    popup.style.left = `${scrollX + Math.max(8, Math.min(box.left, widest))}px`;
    popup.style.top = `${scrollY + box.bottom}px`;
  }

  function close() {
    popup.hidden = true;
    explained = undefined;
  }

  /** @param {Event} event */
  function follow(event) {
    const target = /** @type {Element} */ (event.target);
    const term = /** @type {HTMLAnchorElement | null} */ (target.closest("a.term"));
    if (term && term !== explained) open(term);
    if (!term && !popup.contains(target)) close();
    return term;
  }

  document.addEventListener("mouseover", follow);
  document.addEventListener("focusin", follow);
  // Enter, and a click that asks for a new tab, go to the glossary. Any other click explains in place.
  document.addEventListener("click", (event) => {
    const goesThere = event.detail === 0 || event.ctrlKey || event.metaKey;
    if (follow(event) && !goesThere) event.preventDefault();
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && close());
  document.querySelector("main")?.append(popup);
  // A page's own scripts come first, as they may turn headings into buttons.
  document.addEventListener("DOMContentLoaded", () => link(document.querySelector("main") ?? document));

  return { link, markFor };
})();
