// Words and lays out the front page's answer. Its measured sentences are those of render/front.go.
"use strict";

const advice = (() => {
  const { node, figure, countOf } = format;
  const say = format.sayer(frontRules.sentences);
  const unitWords = new Map([["people", "people"], ["rps", "requests a second"]]);
  /** So many rows are listed before the reader asks for the rest. */
  const firstRows = 8;

  /** @type {(text: string, href: string) => HTMLElement} */
  function link(text, href) {
    const element = node("a", {}, text);
    element.setAttribute("href", href);
    return element;
  }

  /** @param {Question} question */
  function askedInWords({ model, workload, lengths, terms: { need = 0, unit } }) {
    const loads = new Map([
      ["people", need === 1 ? "1 person" : `${figure(need)} people`],
      ["rps", `${countOf(need, "request")} a second`],
    ]);
    const load = loads.get(unit ?? "") ?? say("users", countOf(need, "user"));
    if (!lengths) return say("asked", model.name, load, say("workload", workload?.label ?? ""));
    return say("asked", model.name, load, say("lengths", figure(lengths.input), figure(lengths.output)));
  }

  /** @param {Option} option */
  const machinesOf = ({ row, standing }) => (row.rates ? say("byToken") : countOf(standing.machines, "machine"));

  /**
   * A prediction's interval for one figure of its standing.
   * @type {(interval: Interval, name: "machines" | "monthly") => string}
   */
  function rangeOf({ best, worst, isFull }, name) {
    const sign = name === "monthly" ? "$" : "";
    const [low, high] = [best[name], worst?.[name]].map((value) => sign + figure(value));
    if (!worst) return `${low} or more`;
    if (isFull) return `at most ${high}`;
    return low === high ? low : `${low} to ${high}`;
  }

  /** @type {(ranked: Option[]) => string} */
  function claimOf(ranked) {
    const [best] = ranked;
    if (best.interval && ranked.length === 1) return "The only choice is predicted to be";
    if (best.interval) return `The ${best.standing.monthly ? "cheapest" : "smallest"} is predicted to be`;
    if (ranked.length === 1) return say("only");
    return say(best.standing.monthly ? "cheapest" : "hardest");
  }

  /** @type {(ranked: Option[]) => string} */
  function marginOf([best, ...others]) {
    const close = best.interval ? others.filter((other) => choosing.isTooClose(best, other)) : [];
    const more = close.length > 1 ? ` and ${countOf(close.length - 1, "other")}` : "";
    if (close.length > 0) return `It is too close to call against ${close[0].row.name}${more}.`;
    const [next] = others;
    if (!next || !best.standing.monthly) return "";
    const isSame = next.standing.monthly === best.standing.monthly;
    const margin = format.margin(next.standing.monthly, best.standing.monthly);
    if (next.standing.monthly < best.standing.monthly) return `${next.row.name} may cost less, or be too slow.`;
    if (isSame) return say("same", next.row.name);
    const isTied = !best.interval && next.standing.rank === best.standing.rank;
    return say("dearer", next.row.name, margin) + (isTied ? ` ${say("close")}` : "");
  }

  /** @type {(ranked: Option[]) => string} */
  function detailOf(ranked) {
    const { standing, interval } = ranked[0];
    const full = (interval ? "about " : "") + Math.round(100 * standing.full);
    const sentences = [standing.machines ? say("full", full) : "", marginOf(ranked)];
    if (interval) {
      const cost = standing.monthly ? `, for ${rangeOf(interval, "monthly")}` : "";
      const noun = interval.worst?.machines === 1 ? "machine" : "machines";
      const slow = interval.worst ? "" : " It may be too slow for even one user.";
      sentences.unshift(`9 times in 10, it takes ${rangeOf(interval, "machines")} ${noun}${cost}.${slow}`);
    }
    return sentences.filter(Boolean).join(" ");
  }

  /** @type {(option: Option, question: Question) => string[]} */
  function caveatsOf({ row, standing, level, interval }, { terms }) {
    let caveats = (row.caveats ?? []).map((text) => (interval ? text.replace(/^measured/, "based on runs") : text));
    if (standing.price !== (row.price ?? 0)) {
      caveats = [...caveats.filter((text) => !text.startsWith("the site's price")), "this is at your price"];
    }
    if (terms.spare && !row.rates) caveats.unshift("one of the machines is a spare");
    if (!interval && !row.rates && !standing.firstFail) caveats.push("no heavier load was measured, so it may hold more");
    if (interval?.isFull) caveats.push("it may hold more, if it has more memory or slots than its run showed");
    if (interval?.isLonger) caveats.push("it was never tried with requests this long, so check that it takes them");
    const warnings = format.warningsAt(standing, level);
    return warnings.length > 0 ? [...caveats, `its figures are marked ${warnings.join(" and ")}`] : caveats;
  }

  /** @typedef {{label: string, text: string, note: string, range?: string}} Vital */

  /** @type {(option: Option) => Vital[]} */
  function machineOf({ row, standing }) {
    if (row.rates || !row.hardware) return [];
    const note = standing.price ? `$${format.dollars(standing.price)} an hour` : "no price";
    return [{ label: row.gpus ? "A machine's GPUs" : "A machine", text: row.hardware, note }];
  }

  /**
   * The grid keeps only the slow end of a figure's interval.
   * @type {(name: string, interval: Interval) => string}
   */
  function rangeOfFigure(name, { slowest }) {
    return slowest[name] ? `may be as slow as ${plainWords.amount(name, slowest[name])}` : "";
  }

  /** @type {(standing: Standing | undefined, terms: Terms) => string} */
  function heldByOne(standing, { need = 0, unit }) {
    const holds = standing ? need / (standing.machines * standing.full) : 0;
    return holds ? figure(unit === "people" ? Math.floor(holds * (1 + judgeRules.roundingSlack)) : holds) : "0";
  }

  /** @type {(interval: Interval, terms: Terms) => string} */
  function rangeHeld({ best, worst, isFull }, terms) {
    return `${heldByOne(worst, terms)} ${isFull ? "or more" : `to ${heldByOne(best, terms)}`}`;
  }

  /** @type {(option: Option, question: Question) => Vital[]} */
  function vitalsOf({ row, standing, level, interval }, { terms, basis }) {
    const about = interval ? "≈ " : "";
    const figures = plainWords.limited(basis.limits, terms.limits);
    const vitals = figures.map((name) => ({
      label: plainWords.heading(name),
      text: level.ms[name] ? about + plainWords.amount(name, level.ms[name]) : format.dash,
      note: plainWords.howOften(name),
      range: interval && rangeOfFigure(name, interval),
    }));
    const counted = unitWords.get(terms.unit ?? "") ?? "users at once";
    const atLeast = format.capacity(standing, 1).startsWith("≥") ? "≥ " : "";
    const text = row.rates ? format.dash : (about || atLeast) + heldByOne(standing, terms);
    const range = interval && !row.rates ? rangeHeld(interval, terms) : "";
    return [{ label: "One machine holds", text, note: counted, range }, ...vitals];
  }

  /**
   * How requests are sent can change the answer severalfold, so it says which way it rests on.
   * @type {(choice: Choice, question: Question) => HTMLElement[]}
   */
  function sendingNote(choice, { workload, terms }) {
    const [best] = rankedOf(choice);
    const sentences = [];
    if (best?.interval && choosing.arrivesAtRandom(terms)) {
      sentences.push("It is predicted for requests that arrive at random, as people's do.");
    } else if (best?.interval) {
      sentences.push("It is predicted for steady users, whose requests are spread out.");
      sentences.push("Users who all start at the same instant can need several times the machines.");
    } else if (workload && (best || choice.ifSteady.length > 0)) {
      sentences.push(say(workload.sending));
      const steady = choice.ifSteady.find(({ row }) => !best || row.name === best.row.name);
      if (steady?.interval) {
        const size = `about ${machinesOf(steady)} (${rangeOf(steady.interval, "machines")})`;
        const subject = best ? "it" : steady.row.name;
        sentences.push(`For steady users, whose requests are spread out, ${subject} is predicted to take ${size}.`);
      }
    }
    return sentences.length > 0 ? [node("p", { className: "aside sending" }, sentences.join(" "))] : [];
  }

  /** @type {(choice: Choice) => HTMLElement[]} */
  function cheaperPrediction({ measured: [best], predicted }) {
    const rival = best && predicted.find(({ standing }) => standing.monthly < (best.standing.monthly || Infinity));
    if (!rival?.interval || !rival.standing.monthly) return [];
    const cost = rangeOf(rival.interval, "monthly");
    const text = `${rival.row.name} did not run this workload, and may be cheaper: it is predicted at ${cost}. `;
    return [node("p", { className: "aside" }, text, link("See the predictions", "#predicted"))];
  }

  /** @param {Terms} terms */
  function buttonForAnySpeed({ limits }) {
    const button = node("button", { type: "button", className: "link" }, "accept any speed");
    button.addEventListener("click", () => {
      const saved = [...view.state.keys()].filter((name) => name.startsWith("slo.")).map((name) => [name, null]);
      const emptied = Object.keys(limits).map((name) => [`slo.${name}`, ""]);
      view.set(Object.fromEntries([...saved, ...emptied]));
      view.part("answer").querySelector("a")?.focus();
    });
    return button;
  }

  /** @type {(choice: Choice, question: Question) => HTMLElement[]} */
  function noAnswer({ leftOut }, { model, terms }) {
    const nearest = leftOut.find(({ isPredicted }) => !isPredicted) ?? leftOut[0];
    const claim = node("p", { className: "claim" }, "No setup here is known to do that.");
    if (!nearest) return [claim, node("p", {}, `Every run of ${model.name} was retracted.`)];
    const why = node("p", {}, `For example, ${nearest.row.name}: ${nearest.reason}. `);
    why.append(link("See why each was left out", "#left-out"));
    if (!nearest.isPredicted && Object.keys(terms.limits).length > 0) why.append(", or ", buttonForAnySpeed(terms));
    why.append(".");
    return [claim, why];
  }

  /** @type {(best: Option) => (string | HTMLElement)[]} */
  function sizeAndCost(best) {
    const about = best.interval ? "about " : "";
    const size = node("strong", {}, about + machinesOf(best));
    if (!best.standing.monthly) return [size];
    return [size, " for ", node("strong", {}, say("monthly", figure(best.standing.monthly)))];
  }

  /**
   * A measurement gives the answer wherever one can.
   * @param {Choice} choice
   */
  const rankedOf = ({ measured, predicted }) => (measured.length > 0 ? measured : predicted);

  /** @type {(choice: Choice, question: Question) => void} */
  function showAnswer(choice, question) {
    const ranked = rankedOf(choice);
    const [best] = ranked;
    const answer = view.part("answer");
    const asked = node("p", { className: "asked" }, askedInWords(question));
    answer.classList.toggle("predicted", Boolean(best?.interval));
    view.part("in-brief").classList.toggle("predicted", Boolean(best?.interval));
    if (!best) {
      answer.replaceChildren(asked, ...noAnswer(choice, question), ...sendingNote(choice, question));
      view.part("in-brief").replaceChildren("No setup here is known to do that.");
      return;
    }
    asked.prepend(node("span", { className: "kind" }, best.interval ? "Predicted, not measured" : "Measured"), " ");
    const name = link(best.row.name, best.row.href);
    const vitals = [...machineOf(best), ...vitalsOf(best, question)].map(({ label, text, note, range }) => {
      const small = node("small", {}, range ? `${note} (${range})` : note);
      return node("div", {}, node("dt", {}, label), node("dd", {}, text, " ", small));
    });
    const caveats = caveatsOf(best, question);
    const notes = node("p", { className: "footnotes" }, caveats.length > 0 ? `Note: ${caveats.join("; ")}. ` : "");
    if (question.terms.standInNote) notes.append(`${question.terms.standInNote} `);
    if (best.interval) notes.append(link("Confirm it by measuring.", "#confirm"));
    const smallPrint = node("div", {}, notes);
    answer.replaceChildren(
      asked,
      node("p", { className: "claim" }, `${claimOf(ranked)} `, name, ": ", ...sizeAndCost(best), "."),
      node("p", { className: "detail" }, detailOf(ranked)),
      ...sendingNote(choice, question),
      ...cheaperPrediction(choice),
      node("dl", { className: "vitals" }, ...vitals),
      smallPrint,
    );
    glossary.link(smallPrint);
    const kind = best.interval ? "Predicted: " : "";
    view.part("in-brief").replaceChildren(`${kind}${best.row.name}: `, ...sizeAndCost(best));
  }

  /** @type {(text: string, note: string, className?: string) => HTMLElement} */
  const cell = (text, note, className = "") => node("td", { className }, text, node("small", {}, note));

  /** @type {(option: Option, first: Option, question: Question) => HTMLElement} */
  function rowFor(option, first, question) {
    const { row, standing, interval } = option;
    const about = interval ? "≈ " : "";
    const isClose = interval && option !== first && choosing.isTooClose(first, option);
    const cited = row.scores[question.accuracy?.task ?? ""];
    const remarks = [isClose && "too close to call", cited && `scores ${cited.text}%`, cited?.note];
    if (interval && !interval.worst) remarks.push("may be too slow");
    const remark = node("small", {}, remarks.filter(Boolean).join(" · "));
    const full = standing.machines ? `${about}${Math.round(100 * standing.full)}%` : format.dash;
    const monthly = standing.monthly ? `${about}$${figure(standing.monthly)}` : format.dash;
    return node(
      "tr",
      {},
      node("td", { className: "rank" }, interval ? "" : format.rank(standing)),
      node("th", { scope: "row", className: "text setup" }, link(row.name, row.href), remark),
      cell(monthly, interval && standing.monthly ? rangeOf(interval, "monthly") : ""),
      cell(row.rates ? format.dash : about + figure(standing.machines), interval ? rangeOf(interval, "machines") : ""),
      cell(full, "", "extra"),
      ...vitalsOf(option, question).map(({ text, range }) => cell(text, range ?? "", "extra")),
    );
  }

  /** @type {(id: string, options: Option[], question: Question) => void} */
  function showTable(id, options, question) {
    const section = view.part(id);
    section.hidden = options.length === 0;
    if (section.hidden) return;
    /** @type {(text: string, note: string, className?: string) => HTMLElement} */
    function heading(text, note, className = "") {
      return node("th", { scope: "col", className }, text, node("small", {}, note));
    }
    section.querySelector("thead tr")?.replaceChildren(
      options[0].interval ? node("td", {}) : heading("#", "", "rank"),
      heading("Setup", "", "text"),
      heading("A month", ""),
      heading("Machines", ""),
      heading("How full", "at your peak", "extra"),
      ...vitalsOf(options[0], question).map(({ label, note }) => heading(label, note, "extra")),
    );
    const listed = view.state.get("all") === "1" ? options : options.slice(0, firstRows);
    section.querySelector("tbody")?.replaceChildren(...listed.map((option) => rowFor(option, options[0], question)));
    const more = /** @type {HTMLElement} */ (section.querySelector(".more"));
    more.hidden = options.length <= firstRows;
    more.textContent = listed.length < options.length ? `Show all ${options.length}` : `Show only the first ${firstRows}`;
  }

  /** @param {LeftOut[]} leftOut */
  function showLeftOut(leftOut) {
    view.part("left-out").hidden = leftOut.length === 0;
    view.part("left-out-count").textContent = countOf(leftOut.length, "setup");
    const items = leftOut.map(({ row, reason }) => node("li", {}, link(row.name, row.href), `: ${reason}.`));
    view.part("reasons").replaceChildren(...items);
  }

  /** @param {Question} question */
  function showCommand({ lengths, terms, pauseSeconds }) {
    const limits = Object.entries(terms.limits).map(([name, ms]) => `${name}=${Number(ms.toFixed(3))}ms`);
    const slo = limits.length > 0 ? ` --slo ${limits.join(",")}` : "";
    const loads = new Map([["people", ` --pause ${pauseSeconds}s`], ["rps", " --arrivals poisson"]]);
    const profile = `mine-${lengths?.input}-${lengths?.output}${loads.get(terms.unit ?? "") ?? ""}`;
    view.part("command").textContent = `infercard collect --url http://localhost:8000 --profile ${profile}${slo}`;
  }

  /** @type {(choice: Choice, question: Question) => void} */
  function showAPI(choice, { terms }) {
    const best = rankedOf(choice).find(({ row }) => !row.rates);
    const listed = choice.measured.find(({ row }) => row.rates);
    const ofListed = listed && { name: listed.row.name, perKRequest: listed.standing.perKRequest };
    const api = best && (breakEven.typedAPI(best.level, terms) ?? ofListed);
    // The level is at its capacity already.
    const entry = best && { ...best.row, levels: [best.level] };
    const rivalry = api && entry && breakEven.between(entry, entry.name, api, { ...terms, limits: {} });
    const isTyped = Object.values(terms.apiPrices ?? {}).some(Boolean);
    const needs = "This needs both of the API's prices, and a setup with a price and known lengths.";
    view.part("break-even").replaceChildren(isTyped ? needs : "");
    if (!rivalry) return;
    const caption = (best.interval ? "Predicted, not measured. " : "") + breakEven.inWords(rivalry);
    view.part("break-even").replaceChildren(breakEven.figure(caption, rivalry));
  }

  /** @type {(choice: Choice, question: Question) => void} */
  function show(choice, question) {
    const { workload, model, terms } = question;
    showAnswer(choice, question);
    showTable("measured", choice.measured, question);
    showTable("predicted", choice.predicted, question);
    showLeftOut(choice.leftOut);
    showCommand(question);
    showAPI(choice, question);
    const asked = new URLSearchParams({ model: model.id, need: String(terms.need), unit: terms.unit ?? "users" });
    if (workload) view.part("evidence").setAttribute("href", `${workload.board}#${asked}`);
  }

  return { show, rankedOf };
})();
