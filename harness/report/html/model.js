// The data that data.rs wrote, as objects.

const data = JSON.parse(document.getElementById("data").textContent);

function memo(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}

const expectationAt = memo((place) => JSON.parse(data.texts[place]));
const scenarioOf = memo((name) => (name.includes("/") ? name.slice(0, name.lastIndexOf("/")) : name));

const results = data.results.map(([target, state, milliseconds, name, signature, bug, component, repeat, expectation], place) => ({
  target: data.targets[target],
  state: data.states[state],
  seconds: milliseconds / 1000,
  case: data.texts[name],
  scenario: scenarioOf(data.texts[name]),
  signature: data.texts[signature],
  bug: data.texts[bug],
  component: data.texts[component],
  repeat: data.texts[repeat],
  expectation: expectationAt(expectation),
  rate: data.rates[place],
  repeats: data.repeats[place],
  evidence: data.evidence[place],
}));

// A Map from each key to its items, in the order of first appearance.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const naturally = new Intl.Collator("en", { numeric: true }).compare;
const targets = [...data.targets].sort((a, b) => naturally(a.series, b.series) || naturally(a.release.join("."), b.release.join(".")));
const byTarget = groupBy(results, (result) => result.target);
const byCase = groupBy(results, (result) => result.case);
const scenarios = new Map(Object.entries(data.scenarios));

const nameOf = (result) => `${result.case}@${result.target.label}`;
// An `error` says nothing about the target.
const ran = (result) => !["skip", "error"].includes(result.state.outcome);
const failed = (result) => ran(result) && result.state.outcome !== "pass";

// Lower is graver: unexpected results, then the order of the verdicts.
const gravity = ({ state }) => data.verdicts.indexOf(state.verdict) + (state.unexpected ? 0 : data.verdicts.length);
const gravest = (some) => some.reduce((worst, result) => (gravity(result) < gravity(worst) ? result : worst));

// Lists of results that have one cause, gravest first, then wrong values, and then largest first.
function bySignature(some, extraKey = () => "") {
  const key = (result) => [result.state.verdict, result.state.outcome, result.signature, result.component, extraKey(result)].join("\n");
  const isWrong = ([{ state }]) => state.outcome === "wrong";
  return [...groupBy(some, key).values()].sort((a, b) => gravity(a[0]) - gravity(b[0]) || isWrong(b) - isWrong(a) || b.length - a.length);
}
