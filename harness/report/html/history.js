// What a target did from run to run.

// So few that the plots below a table are within reach.
const ROWS_SHOWN = 15;

const timelineOf = (target) => data.timelines.find((timeline) => timeline.target === target.name);
const historyAddress = (timeline) => address("history", { target: timeline.target });
const lastOf = (strip, wanted) => [...strip].findLastIndex(wanted);

// A link to the case's latest result, if the latest run has one.
function latestLink(timeline, name) {
  const result = byCase.get(name)?.findLast(({ target }) => target.name === timeline.target);
  return result ? testLink(result, name) : h("span.name", name);
}

// A strip's letters as one bar, from the first run to the last.
function band(points, strip) {
  const stretch = ({ 0: letters, index }) => {
    const [mark, , words] = SIGNS[letters[0]];
    const runs = new Set([points[index], points[index + letters.length - 1]]);
    return h(`span.stretch.${mark}`, { style: `flex-grow: ${letters.length}`, title: `${[...runs].map((point) => point.name).join(" to ")}: ${words}` });
  };
  const stretches = [...strip.matchAll(/(.)\1*/g)].map(stretch);
  return h("div.band", { role: "img", "aria-label": stretches.map((each) => each.title).join("; ") }, stretches);
}

const flakyCases = memo((timeline) => new Set(timeline.flakes.map((flake) => flake.case)));

// How a failure stands now: its rank, its mark and its words.
function standing({ strip, cases }, flaky) {
  const last = lastOf(strip, hasIt);
  if (strip.search(/[x~]/) === strip.length - 1) return [0, "regressed", "new"];
  if (/~|x.*\..*x/.test(strip) && cases.every((name) => flaky.has(name))) return [2, "flaky", "flaky"];
  if (/\.[-o]*[x~]$/.test(strip)) return [0, "regressed", "back again"];
  if (last === strip.length - 1) return [1, "regressed", "still failing"];
  if (strip.includes(".", last)) return [4, "fixed", "not seen since"];
  return strip.includes("o", last) ? [3, "known", "fails in another way"] : [3, "skipped", "not tested since"];
}

function failuresTable(timeline, failures) {
  const { points } = timeline;
  const now = memo((failure) => standing(failure, flakyCases(timeline)));
  const first = ({ strip }) => strip.search(/[x~]/);
  const when = (label, place) => h("td", { "data-label": label, title: `${points[place].version} · ${date(points[place].started)}` }, points[place].name);
  const link = (name) => h("div", latestLink(timeline, name));
  const sorted = [...failures].sort((a, b) => now(a)[0] - now(b)[0] || first(b) - first(a) || (b.outcome === "wrong") - (a.outcome === "wrong"));
  return table("timeline", ["failure", "runs", "first seen", "last seen", "now"], sorted, (failure) => {
    const [, mark, words] = now(failure);
    return [
      [link(failure.cases[0]), moreAlike(failure.cases.slice(1), link), h("code.signature.quiet", `${failure.outcome}: ${failure.signature}`)],
      band(points, failure.strip),
      when("first seen", first(failure)),
      when("last seen", lastOf(failure.strip, hasIt)),
      h(`span.badge.${mark}`, words),
    ];
  }, ROWS_SHOWN);
}

const failureRate = (failures, tries) =>
  `failed ${number(failures)} of ${count(tries, "time")} (${(failures / tries).toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 })})`;

function flakesTable(timeline) {
  const sorted = [...timeline.flakes].sort((a, b) => b.failures / b.tries - a.failures / a.tries);
  return table("timeline", ["test", "runs", "flake rate"], sorted, (flake) => [
    latestLink(timeline, flake.case),
    band(timeline.points, flake.strip),
    failureRate(flake.failures, flake.tries),
  ], ROWS_SHOWN);
}

// The scale spans at least a tenth of the rate, so that noise looks small.
const ratePlot = (timeline, { case: name, unit, values }) => plot(latestLink(timeline, name), timeline.points, values, unit, 0.1);

function statisticPlot(timeline, { name, tests, totals, movers }) {
  const card = plot([name, h("span.quiet", `sum over ${count(tests, "test")}`)], timeline.points, totals);
  const mover = ([each, values]) => plot(latestLink(timeline, each), timeline.points, values, name);
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(...movers.map(mover));
  if (movers.length) card.append(h("details", { ontoggle }, h("summary", "The tests that changed most")));
  return card;
}

function runsTable({ points }) {
  const headings = ["run", "started", "version", ...["passed", "failed", "did not run"].map((heading) => h("th.number", heading))];
  return table("runs", headings, [...points].reverse(), (point) => [
    [point.name, point.restrictions.length > 0 && h("div.quiet", `partial: ${point.restrictions.join(", ")}`)],
    date(point.started),
    point.version,
    ...[["passed", point.passed], ["failed", point.failed], ["did not run", point.not_run]].map(([label, value]) => h("td.number", { "data-label": label }, number(value))),
  ]);
}

const countPlots = ({ points }) => ["passed", "failed"].map((key) => plot(`Tests that ${key}`, points, points.map((point) => point[key])));

function timelineSummary(timeline) {
  const { points, failures, flakes } = timeline;
  const fresh = new Set(failures.filter((failure) => standing(failure, flakyCases(timeline))[0] === 0).flatMap((failure) => failure.cases));
  const isInOrder = points.every((point, place) => !place || points[place - 1].started <= point.started);
  return [
    h("p", `${count(points.length, "run")}, from ${points[0].name} to ${points.at(-1).name}. `, `In the latest, ${count(points.at(-1).failed, "test")} failed, ${number(fresh.size)} of them in a way that is new or back again. `, `Over all runs, ${count(flakes.length, "test")} flaked.`),
    !isInOrder && h("p.caveat", "The runs are in the order given, which is not the order in which they started."),
    points.some((point) => point.restrictions.length) && h("p.caveat", "Some runs are partial. Their points are hollow."),
  ];
}

function timelinePage(timeline) {
  const { failures, flakes, rates, statistics } = timeline;
  const moved = (a, b) => Math.abs(drift(b.values)) - Math.abs(drift(a.values));
  return [
    h("h1.name", `History of ${timeline.target}`),
    timelineSummary(timeline),
    h("div.plots", countPlots(timeline)),
    section("Failures", failures.length ? [signsLegend((letter) => h(`span.stretch.${SIGNS[letter][0]}`)), failuresTable(timeline, failures)] : h("p.quiet", "Nothing failed in any run.")),
    flakes.length > 0 && section("Flaky tests", flakesTable(timeline)),
    rates.length > 0 && section(["Rates", h("span.quiet", "largest change first")], pagedList("div.plots", [...rates].sort(moved), (rate) => ratePlot(timeline, rate), 6)),
    statistics.length > 0 && section("Code statistics", pagedList("div.plots", statistics, (each) => statisticPlot(timeline, each), 12)),
    section("Runs", runsTable(timeline)),
  ];
}

function historyPage(query) {
  const name = query.get("target") ?? (data.timelines.length === 1 ? data.timelines[0].target : null);
  if (name != null) return data.timelines.filter((timeline) => timeline.target === name).map(timelinePage)[0];
  const brief = (timeline) => section(h("a.name", { href: historyAddress(timeline) }, timeline.target), timelineSummary(timeline), h("div.plots", countPlots(timeline)));
  return [h("h1", "History"), data.timelines.length ? pagedList("div", data.timelines, brief, 10) : h("p.quiet", "No target is here in more than one run.")];
}

// The part of a test's page about its other runs.
function caseHistory(result) {
  const timeline = timelineOf(result.target);
  if (!timeline) return null;
  const failures = timeline.failures.filter(({ cases }) => cases.includes(result.case)).map((failure) => ({ ...failure, cases: [result.case] }));
  const [flake, rate] = [timeline.flakes, timeline.rates].map((some) => some.find((each) => each.case === result.case));
  return (
    (failures.length > 0 || rate) &&
    section(h("a.name", { href: historyAddress(timeline) }, `History of ${timeline.target}`), [
      flake && h("p", `It is flaky: over all runs it ${failureRate(flake.failures, flake.tries)}.`),
      failures.length > 0 && failuresTable(timeline, failures),
      rate && ratePlot(timeline, rate),
    ])
  );
}
