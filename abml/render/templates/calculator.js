"use strict";
const byId = (id) => document.getElementById(id);
const program = JSON.parse(byId("program").textContent);
const fields = program.findings.map((_, at) => byId(`finding-${at}`));

const OPERATIONS = {
  "+": (...terms) => terms.reduce((sum, term) => sum + term),
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "=": (a, b) => a === b,
  and: (...tests) => tests.every(Boolean),
  or: (...tests) => tests.some(Boolean),
  not: (test) => !test,
  if: (test, yes, no) => (test ? yes : no),
  among: (value, ...choices) => choices.includes(value),
  abs: Math.abs,
  floor: Math.floor,
  exp: Math.exp,
  log10: Math.log10,
  power10: (places) => Number(`1e${places}`),
  join: (...texts) => texts.join(""),
  lower: (text) => text.toLowerCase(),
  trim: (text) => text.trim(),
  part: (text, start, length) => text.slice(start - 1, start - 1 + length),
  replace: (text, old, fresh) => text.split(old).join(fresh),
  is_number: (text) => /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?$/i.test(text),
  number: (text, isNumber) => (isNumber ? Number(text) : 0),
  total: (value) => value, // the table is this one patient
};

// The value of every expression, given the cells by their columns' names.
function evaluate(cells) {
  const values = [];
  for (const [op, inputs, value] of program.graph) {
    if (op === "constant") values.push(value);
    else if (op === "cell") values.push(cells.get(value));
    else values.push(OPERATIONS[op](...inputs.map((at) => values[at])));
  }
  return values;
}

function cellOf(field, finding) {
  const typed = field.value.trim();
  if (field.tagName === "SELECT") return typed || finding.blank;
  // Many phones offer only a decimal comma. 1,250 could be either, and is left to be doubted.
  const isAmbiguous = /(^|\D)[1-9]\d{0,2},\d{3}(?!\d)/.test(typed);
  return (isAmbiguous ? typed : typed.replace(",", ".")).replace("−", "-") || finding.blank;
}

// The unknown finding that could change the answer, or else that moves the probabilities most.
function worthExamining(cells, now) {
  const isOpen = (rule) => now[rule.possible] && !now[rule.fires];
  const candidates = program.findings.flatMap((finding, at) => {
    if (now[finding.known]) return [];
    const tried = finding.trials.map((cell) => evaluate(new Map(cells).set(finding.name, cell)));
    const answers = new Set(tried.filter((values) => !values[program.why]).map((values) => values[program.answer]));
    answers.delete(now[program.answer]);
    const moves = program.probabilities.map((share) => {
      const shares = [now, ...tried].map((values) => values[share]);
      return Math.max(...shares) - Math.min(...shares);
    });
    const open = finding.rules.filter((rule) => isOpen(program.rules[rule])).length;
    return [{ at, others: now[program.why] ? [] : [...answers], move: Math.max(...moves), open }];
  });
  candidates.sort((a, b) => !a.others.length - !b.others.length || b.move - a.move || b.open - a.open);
  return candidates.find((one) => one.move > 1e-9 || one.open);
}

function showNext(cells, values) {
  const next = worthExamining(cells, values);
  byId("next").hidden = !next;
  if (!next) return;
  byId("next-finding").textContent = byId(`label-${next.at}`).textContent;
  byId("next-finding").onclick = () => fields[next.at].focus();
  const points = Math.round(100 * next.move);
  byId("next-effect").textContent = next.others.length
    ? `It could change the answer to ${next.others.map((at) => program.classes[at]).join(" or ")}.`
    : points
      ? `It could move a probability by up to ${points} in 100.`
      : "Alone it changes little, but a rule is waiting on it.";
}

// Only what is certain reads 0% or 100%.
function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

function showAnswer(values) {
  const why = values[program.why];
  const shares = program.probabilities.map((at) => values[at]);
  byId("prediction").textContent = values[program.prediction];
  byId("why").textContent = why;
  byId("result").classList.toggle("undecided", Boolean(why));
  byId("brief").textContent = values[program.prediction] + (why ? "" : `, ${percent(shares[values[program.answer]])}`);
  byId("by-cost").hidden = Boolean(why) || shares[values[program.answer]] >= Math.max(...shares);
  program.totals.forEach((total, at) => (byId(`total-${at}`).textContent = String(values[total]).replace("-", "−")));
  shares.forEach((share, at) => {
    byId(`bar-${at}`).value = share;
    byId(`share-${at}`).textContent = percent(share);
  });
}

function showRules(values) {
  const lists = { fired: [], open: [], silent: [] };
  program.rules.forEach((rule, at) => {
    const state = values[rule.fires] ? "fired" : values[rule.possible] ? "open" : "silent";
    lists[state].push(byId(`rule-${at}`));
  });
  for (const [state, rules] of Object.entries(lists)) {
    byId(state).append(...rules);
    byId(`${state}-count`).textContent = rules.length;
  }
}

let waiting;
function update() {
  const cells = new Map(program.findings.map((finding, at) => [finding.name, cellOf(fields[at], finding)]));
  const values = evaluate(cells);
  showAnswer(values);
  showRules(values);
  program.findings.forEach((finding, at) => (byId(`doubt-${at}`).hidden = !values[finding.doubted]));
  // The search takes many evaluations, so it waits for a pause in the typing.
  byId("next").setAttribute("aria-busy", "true");
  clearTimeout(waiting);
  waiting = setTimeout(() => {
    showNext(cells, values);
    byId("next").removeAttribute("aria-busy");
  }, 150);
}

function clear() {
  for (const field of fields) field.value = "";
  update();
}

byId("findings").addEventListener("input", update);
byId("findings").addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  clear();
  fields[0]?.focus();
});
addEventListener("pageshow", clear); // going back to the page must not bring back the last patient
