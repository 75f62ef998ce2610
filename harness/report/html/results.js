// Search and filters.

const FILTERS = {
  verdict: (result) => result.state.verdict,
  outcome: (result) => result.state.outcome,
  depth: (result) => (ran(result) ? result.state.depth : "not run"),
  target: (result) => result.target.label,
  component: (result) => result.component,
  scenario: (result) => result.scenario,
};

const filterValues = memo((name) => [...new Set(results.map(FILTERS[name]))].filter(Boolean).sort(naturally));
const lowered = memo((text) => text.toLowerCase());
const citedText = memo((cited) => [cited?.bug, cited?.reason, cited?.was].join(" "));
const scenarioText = memo((name) => [scenarios.get(name)?.title, ...(scenarios.get(name)?.bugs ?? [])].join(" "));

// Whether a result holds `word` in its name or in anything that is said about it. In a name, `*` and `?` are wildcards.
function finder(word) {
  const pieces = word.split("*").map((piece) => new RegExp(piece.replace(/[^\w?]/g, "\\$&").replaceAll("?", ".")));
  const inName = (name) =>
    pieces.every((piece) => {
      const found = piece.exec(name);
      name = found && name.slice(found.index + found[0].length);
      return found;
    });
  const holds = memo((text) => lowered(text).includes(word.replace(/^#(?=\d)/, "")));
  return ({ case: name, target, state, signature, component, expectation, scenario }) =>
    inName(`${lowered(name)}@${lowered(target.label)}`) ||
    [signature, state.outcome, state.verdict, component, citedText(expectation), scenarioText(scenario)].some(holds);
}

function matching(query) {
  const finders = (query.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean).map(finder);
  const filters = Object.entries(FILTERS).filter(([name]) => query.get(name)).map(([name, valueOf]) => [valueOf, query.get(name)]);
  const found = results.filter((result) => filters.every(([valueOf, wanted]) => valueOf(result) === wanted) && finders.every((finds) => finds(result)));
  return [...groupBy(found, gravity)].sort(([a], [b]) => a - b).flatMap(([, some]) => some);
}

function resultsTable(some) {
  return table("results", ["verdict", "test", "outcome", "component", "depth", h("th.number", "seconds")], some, (result) => [
    badge(result),
    [testLink(result), result.signature && h("code.signature.quiet", result.signature)],
    result.state.outcome,
    result.component,
    ran(result) && result.state.depth,
    h("td.number", result.seconds.toFixed(2)),
  ]);
}

function resultsPage(query) {
  const list = h("div");
  const draw = () => {
    const found = matching(query);
    const about = scenarios.get(query.get("scenario"));
    const heading = about && h("p", about.title, (about.bugs ?? []).map((bug) => [" · ", bugLink(bug)]));
    const tally = h("p.quiet", { role: "status" }, `${number(found.length)} of ${count(results.length, "test")}`);
    list.replaceChildren(h("div", heading, tally, found.length > 0 && resultsTable(found)));
  };
  const oninput = ({ target: { name, value } }) => {
    if (value) query.set(name, value);
    else query.delete(name);
    draw();
    history.replaceState(history.state, "", address("results", query));
  };
  const select = (name) => {
    // A shared address may ask for a value that no result has.
    const values = new Set([...filterValues(name), query.get(name)].filter(Boolean));
    const options = [...values].map((value) => h("option", { value, selected: value === query.get(name) ? "" : null }, value));
    return h("select", { name, "aria-label": name, oninput }, h("option", { value: "" }, `any ${name}`), options);
  };
  const placeholder = "Search names, globs, signatures and bugs";
  const search = h("input", { type: "search", name: "q", value: query.get("q"), placeholder, "aria-label": placeholder, oninput });
  draw();
  return [h("h1", "Results"), h("div.filters", search, Object.keys(FILTERS).map(select)), list];
}
