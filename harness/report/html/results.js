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

function matching(query) {
  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const filters = Object.entries(FILTERS).filter(([name]) => query.get(name)).map(([name, valueOf]) => [valueOf, query.get(name)]);
  const found = results.filter((result) => {
    if (!filters.every(([valueOf, wanted]) => valueOf(result) === wanted)) return false;
    const text = words.length ? `${lowered(result.case)}@${lowered(result.target.label)} ${lowered(result.signature)}` : "";
    return words.every((word) => text.includes(word));
  });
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
    history.replaceState(null, "", address("results", query));
  };
  const select = (name) => {
    const options = filterValues(name).map((value) => h("option", { value, selected: value === query.get(name) ? "" : null }, value));
    return h("select", { name, "aria-label": name, oninput }, h("option", { value: "" }, `any ${name}`), options);
  };
  const placeholder = "Search names and signatures";
  const search = h("input", { type: "search", name: "q", value: query.get("q"), placeholder, "aria-label": placeholder, oninput });
  draw();
  return [h("h1", "Results"), h("div.filters", search, Object.keys(FILTERS).map(select)), list];
}
