// The first page, and the page of a target.

function overviewPage() {
  const unexpected = bySignature(results.filter((result) => result.state.unexpected));
  return [
    gateBanner(),
    data.changes ? changesSection() : section("Unexpected results", unexpected.length ? causes(unexpected) : h("p.quiet", "No result differs from what is expected.")),
    statisticsSection(),
    section(["Targets", data.changes && h("span.quiet", "each judged by the expectations of its own run")], totalsTable()),
    section("Scenarios by target", matrix()),
    data.notes.length > 0 && section("Notes", pagedList("ul.notes", data.notes, (note) => h("li", note), 10)),
  ];
}

function gateBanner() {
  const mark = data.exit === 0 && data.caveats.length ? "known" : EXIT_MARKS[data.exit];
  const executed = results.filter((result) => ran(result) && result.state.depth === "executed");
  const onHardware = executed.filter((result) => result.target.kind === "hardware");
  const role = (place) => (data.changes ? ["Old: ", "New: "][place] : data.runs.length > 1 && !data.is_latest ? `Run ${place + 1}: ` : "");
  const about = (run, place) =>
    h("div.quiet.name", run.name && `${role(place)}${run.name} · `, `${date(run.started)} · gauntlet ${run.gauntlet} · suite ${run.suite.slice(0, 12)}`);
  const extent = `${count(results.length, "test")} on ${count(targets.length, "target")}: ${number(executed.length)} executed (${onHardware.length ? number(onHardware.length) : "none"} on hardware).`;
  return h(
    `section.gate.${mark}`,
    h("h1", h("span.shape", MARKS[mark][0]), " ", data.headline, " ", h("span.quiet", `exit ${data.exit}`)),
    data.caveats.map((caveat) => h("p.caveat", caveat)),
    data.reasons.length > 0 && pagedList("ul", data.reasons, (reason) => h("li", reason), 10),
    data.changes ? [h("p", `Compared ${count(data.changes.compared, "test")}:`), pairsList()] : h("p", extent),
    !data.changes && data.runs.length > 1 && !data.is_latest && h("p", "The runs are not compared. This is the worst of their own gates."),
    data.is_latest && h("p", "Each target is judged by its latest run.", data.timelines.length > 0 && [" Earlier runs are in ", h("a", { href: "#history" }, "the history"), "."]),
    data.coverage.map((said) => h("p", said)),
    data.runs.map(about),
  );
}

// A target's count under one of the headings, as a link to those results.
function total(target, heading) {
  const value = target.totals[data.headings.indexOf(heading)];
  if (!value) return h("span.quiet", "0");
  const filter = data.verdicts.includes(heading) ? { verdict: heading } : { depth: heading.split(" ")[0] };
  const stands = filter.verdict && !["ok", "skipped"].includes(heading);
  return h(stands ? `a.badge.${heading}` : "a", { href: address("results", { target: target.label, ...filter }) }, number(value));
}

function totalsTable() {
  const headings = ["target", "kind", "version", ...data.headings.map((heading) => h("th.number", heading))];
  return table("totals", headings, targets, (target) => [
    h("th", { scope: "row" }, targetLink(target)),
    target.kind,
    h("td.version", { title: target.identity?.version }, target.identity?.version),
    ...data.headings.map((heading) => h("td.number", { "data-label": heading }, total(target, heading))),
  ]);
}

function matrix() {
  const rows = [...groupBy(results, (result) => result.scenario)].map(([name, some]) => ({ name, some, worst: gravity(gravest(some)) }));
  rows.sort((a, b) => a.worst - b.worst || naturally(a.name, b.name));
  const cell = (scenario, target, some) => {
    if (!some) return h("td");
    const marks = groupBy(some, markOf);
    const worst = markOf(gravest(some));
    const mark = worst === "compiled" && marks.has("ok") ? "ok" : worst;
    const title = [...marks].map(([each, marked]) => `${marked.length} ${MARKS[each][1]}`).join("; ");
    const href = address("results", { scenario, target: target.label });
    return h(`td.cell.${mark}`, h("a", { href, title, "aria-label": title }, `${MARKS[mark][0]} ${marks.get(mark).length}`));
  };
  const row = ({ name, some }) => {
    const cells = groupBy(some, (result) => result.target);
    const link = h("a.name", { href: address("results", { scenario: name }), title: scenarios.get(name)?.title }, name);
    return [h("th", { scope: "row" }, link), ...targets.map((target) => cell(name, target, cells.get(target)))];
  };
  return [
    h("p.quiet", "A cell shows its gravest verdict and how many tests have it."),
    legend(),
    table("matrix", ["scenario", ...headingsOf(targets)], rows, row),
  ];
}

function targetPage(query) {
  const target = targets.find((each) => each.label === query.get("name"));
  if (!target) return null;
  const own = byTarget.get(target) ?? [];
  const { details = {}, features = [], ...identity } = target.identity ?? {};
  const cited = ({ expectation }) => `${expectation?.file}:${expectation?.line}`;
  const listing = (title, wanted, extraKey) => {
    const groups = bySignature(own.filter(wanted), extraKey);
    return groups.length > 0 && section(title, causes(groups));
  };
  const folded = (items, noun) => items.length > 0 && h("details", h("summary", count(items.length, noun)), h("pre", items.join("\n")));
  return [
    h("h1.name", target.label),
    h("p.quiet", [target.kind, identity.version, identity.description].filter(Boolean).join(" · ")),
    timelineOf(target) && h("p", h("a", { href: historyAddress(timelineOf(target)) }, `Its history over ${count(timelineOf(target).points.length, "run")}`)),
    h("div.tiles", data.headings.map((heading) => h("div", total(target, heading), h("div.quiet", heading)))),
    listing("Unexpected results", ({ state }) => state.unexpected),
    listing("Known failures and flakes", ({ state }) => !state.unexpected && ["known", "flaky"].includes(state.verdict), cited),
    section(
      "Identity",
      facts([
        ["kind", target.kind],
        ["origin", target.origin],
        ...["api", "driver", "device", "version", "arch", "location"].map((name) => [name, identity[name]]),
        ...(target.compilers ?? []).map(({ name, identity }) => ["compiler", `${name} · ${identity.driver} ${identity.version}`]),
        ["LLVM", identity.llvm_version],
        ...Object.entries(details),
        ["features", folded(features, "feature")],
        ["environment", folded(Object.entries(target.environment).map((pair) => pair.join("=")), "variable")],
        ["libraries", folded(target.libraries, "file")],
      ]),
    ),
    listing("Skipped", ({ state }) => state.verdict === "skipped"),
  ];
}
