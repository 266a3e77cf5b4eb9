// The front page's form: reads the question from the page's address, and keeps the fields that depend on the model.
// Fields with a name are view.bind's. The others are kept here.
"use strict";

const asking = (() => {
  const { node } = format;
  const { presets, users, pauseSeconds } = frontRules;
  const filters = ["hardware", "gpus", "precision", "engine"];
  /** A reader may repeat the unit that stands beside a field. */
  const ownUnit = /(?<=[\d\sk])(tok.*|%|s|sec.*)$/i;

  /** @param {string} id */
  const field = (id) => /** @type {HTMLInputElement} */ (view.part(id));

  /** @param {string} id */
  const menu = (id) => /** @type {HTMLSelectElement} */ (view.part(id));

  /** @param {string} name */
  const savedNumber = (name) => typed.readSaved(view.state.get(name) ?? "", "load").value;

  /** @type {(a: Lengths | undefined, b: Lengths | undefined) => boolean} */
  const areEqual = (a, b) => Boolean(a && b && a.input === b.input && a.output === b.output);

  /**
   * The address names a measured workload, or gives lengths, or both. The lengths outlast a change of model.
   * @type {(model: FrontModel) => {workload?: FrontWorkload, lengths?: Lengths}}
   */
  function workloadOf({ workloads }) {
    const [input, output] = [savedNumber("in"), savedNumber("out")];
    const own = input && output ? { input: Math.ceil(input), output: Math.ceil(output) } : undefined;
    const named = workloads.find(({ id }) => id === view.state.get("workload")) ?? (own ? undefined : workloads[0]);
    const alike = workloads.filter(({ lengths }) => areEqual(lengths, named ? named.lengths : own));
    /** @param {string} wanted */
    const sentAs = (wanted) => alike.find(({ sending }) => sending === wanted);
    const terms = { limits: {}, unit: view.state.get("unit") ?? "users" };
    const ofUsers = sentAs("steady") ?? sentAs("burst") ?? sentAs("unstated");
    const suited = choosing.arrivesAtRandom(terms) ? sentAs("random") : ofUsers;
    const workload = named && choosing.canAnswer(named, terms) ? named : (suited ?? named ?? ofUsers);
    return workload ? { workload, lengths: workload.lengths } : { lengths: own ?? presets[0] };
  }

  /** @type {(model: FrontModel) => Question} */
  function read(model) {
    const { workload, lengths } = workloadOf(model);
    const basis = workload?.basis ?? model.basis;
    const terms = readerTerms.over(basis);
    const task = model.tasks.find(({ Path }) => Path === view.state.get("task")) ?? model.tasks[0];
    const score = savedNumber("score");
    const filtered = filters.filter((name) => view.state.get(name));
    return {
      model,
      workload,
      lengths,
      basis,
      terms: { ...terms, need: terms.need || users, batch: false },
      pauseSeconds: savedNumber("pause") ?? pauseSeconds,
      accuracy: score ? { task: task?.Path ?? "", score } : undefined,
      filters: Object.fromEntries(filtered.map((name) => [name, view.state.get(name) ?? ""])),
    };
  }

  /**
   * Gives a field the question's value, unless the reader is typing in it.
   * @type {(input: HTMLInputElement, value: number | undefined) => void}
   */
  function fill(input, value) {
    if (input === document.activeElement) return;
    input.value = value ? String(Number(value.toPrecision(6))) : "";
    complain(input, "");
  }

  /** @type {(input: HTMLInputElement, problem: string) => void} */
  function complain(input, problem) {
    input.ariaInvalid = problem ? "true" : null;
    input.closest("label")?.querySelector("output")?.replaceChildren(problem);
  }

  /**
   * What cannot be read is said under the field, and changes nothing.
   * @type {(input: HTMLInputElement, save: (value: number | undefined) => void) => void}
   */
  function onNumber(input, save) {
    input.addEventListener("input", () => {
      const number = input.value.replace(ownUnit, "");
      const { value, problem } = typed.read(number, "load");
      const isUnread = Boolean(problem) || /[^\d\s.,k]/i.test(number);
      complain(input, isUnread ? "Write a plain number above 0." : "");
      if (!isUnread) save(value);
    });
  }

  /** @type {(label: string, options: HTMLOptionElement[]) => HTMLElement[]} */
  const groupOf = (label, options) => (options.length > 0 ? [node("optgroup", { label }, ...options)] : []);

  /** @param {Question} question */
  function showWorkload({ model, workload, lengths }) {
    const preset = presets.findIndex((each) => areEqual(each, lengths));
    menu("workload").replaceChildren(
      ...groupOf("Measured for this model", model.workloads.map(({ id, label }) => new Option(label, id))),
      ...groupOf("Common uses", presets.map(({ label }, i) => new Option(label, `preset ${i}`))),
      new Option("Your own lengths", "own"),
    );
    const unmeasured = preset >= 0 ? `preset ${preset}` : "own";
    const isNamed = workload && (preset < 0 || view.state.has("workload"));
    menu("workload").value = isNamed ? workload.id : unmeasured;
    view.part("lengths").hidden = !lengths;
    fill(field("input-tokens"), lengths?.input);
    fill(field("output-tokens"), lengths?.output);
  }

  /** @type {(figure: string) => HTMLElement} */
  function limitField(figure) {
    const input = document.createElement("input");
    Object.assign(input, { type: "text", inputMode: "decimal", placeholder: "any" });
    input.dataset.figure = figure;
    onNumber(input, (value) => {
      const standIns = Object.entries(shown?.basis.standIns ?? {});
      const replaced = standIns.filter(([, standIn]) => standIn === figure).map(([name]) => [`slo.${name}`, null]);
      const ms = value ? String(Number(plainWords.toMS(figure, value).toPrecision(8))) : "";
      view.set({ ...Object.fromEntries(replaced), [`slo.${figure}`]: ms });
    });
    const unit = plainWords.isPace(figure) ? "tokens a second or more" : "seconds";
    const after = node("small", {}, `${unit}, ${plainWords.howOften(figure)}`);
    const before = node("span", {}, plainWords.limit(figure));
    return node("label", { className: "inline" }, before, input, after, node("output", {}));
  }

  /** @param {Question} question */
  function showLimits({ basis, terms }) {
    const holder = view.part("limits");
    const figures = plainWords.limited(basis.limits, terms.limits);
    if (holder.dataset.figures !== figures.join() && !holder.contains(document.activeElement)) {
      holder.dataset.figures = figures.join();
      holder.replaceChildren(...figures.map(limitField));
    }
    for (const input of holder.querySelectorAll("input")) {
      const figure = input.dataset.figure ?? "";
      fill(input, terms.limits[figure] && plainWords.fromMS(figure, terms.limits[figure]));
    }
  }

  /** @param {FrontModel} model */
  function showPrices({ setups }) {
    for (const label of view.part("prices").querySelectorAll("label")) {
      const input = /** @type {HTMLInputElement} */ (label.querySelector("input"));
      const ofKind = setups.filter(({ kind, rates }) => !rates && `gpu.${kind}` === input.name);
      const prices = new Set(ofKind.map(({ price = 0, gpus }) => format.dollars(price / (gpus || 1))));
      label.hidden = ofKind.length === 0;
      input.placeholder = prices.size === 1 ? [...prices][0] : "varies";
    }
  }

  /** @param {Question} question */
  function showAccuracy({ model, accuracy }) {
    menu("task").replaceChildren(...model.tasks.map(({ Text, Path }) => new Option(Text, Path)));
    menu("task").selectedIndex = Math.max(0, model.tasks.findIndex(({ Path }) => Path === view.state.get("task")));
    view.part("task-field").hidden = model.tasks.length === 0;
    view.part("score-field").hidden = model.tasks.length === 0 && !accuracy;
    view.part("no-tasks").hidden = model.tasks.length > 0;
    fill(field("score"), accuracy?.score);
  }

  /** @type {Question | undefined} */
  let shown;

  /** @param {Question} question */
  function show(question) {
    shown = question;
    showWorkload(question);
    showLimits(question);
    showPrices(question.model);
    showAccuracy(question);
    const pausesAlready = question.workload?.rows.some(({ levels }) => levels[0]?.people);
    view.part("pause-field").hidden = question.terms.unit !== "people" || Boolean(pausesAlready);
    fill(field("pause"), question.pauseSeconds);
  }

  /** @type {(lengths: Partial<Lengths> | undefined, workload?: string) => void} */
  function saveWorkload(lengths, workload) {
    const [input, output] = [lengths?.input, lengths?.output].map((tokens) => (tokens ? String(tokens) : null));
    view.set({ workload: workload ?? null, in: input, out: output });
  }

  menu("workload").addEventListener("input", () => {
    const { value } = menu("workload");
    const measured = shown?.model.workloads.find(({ id }) => id === value);
    if (measured) saveWorkload(measured.lengths, measured.id);
    if (value.startsWith("preset ")) saveWorkload(presets[Number(value.split(" ")[1])]);
    if (value === "own" && !shown?.lengths) saveWorkload(presets[0]);
  });
  onNumber(field("input-tokens"), (input) => input && saveWorkload({ ...shown?.lengths, input }));
  onNumber(field("output-tokens"), (output) => output && saveWorkload({ ...shown?.lengths, output }));
  for (const name of ["pause", "score"]) {
    onNumber(field(name), (value) => view.set({ [name]: value ? String(value) : null }));
  }
  menu("task").addEventListener("input", () => view.set({ task: menu("task").value }));

  return { read, show };
})();
