// What changed between two runs.

const EXIT_MARKS = { 0: "ok", 1: "regressed", 3: "fixed", 4: "missing" };

const changeGroups = (data.changes?.groups ?? []).map((group) => ({
  ...group,
  mark: group.exit ? EXIT_MARKS[group.exit] : "skipped",
  tests: group.tests.map(([before, after, note]) => ({ before: results[before], after: results[after], note: data.texts[note] })),
}));

const changeBadge = ({ mark, exit, title }) => h(`span.badge.${mark}`, exit ? MARKS[mark][0] : "•", " ", title);
const ending = ({ state, signature }) => [state.outcome, signature].filter(Boolean).join(": ");

function changeCard(group) {
  const item = ({ before, after, note }) => h("li", testLink(after ?? before), note && h("div.quiet", note));
  return h(
    `article.cause.${group.mark}`,
    h("h3", changeBadge(group), group.outcome && h("span", group.outcome), h("span.quiet", count(group.tests.length, "test"))),
    group.signature && h("p", h("code.signature", group.signature)),
    pagedList("ul", group.tests, item, 3),
  );
}

function changesSection() {
  const titles = [...new Set(changeGroups.map((group) => group.title))];
  const rank = ({ title, outcome }) => 2 * titles.indexOf(title) + (outcome === "wrong" ? 0 : 1);
  const groups = [...changeGroups].sort((a, b) => rank(a) - rank(b));
  return section("Changes", groups.length ? pagedList("div.causes", groups, changeCard, CAUSES_SHOWN) : h("p.quiet", "No test changed."));
}

function statisticsSection() {
  const rows = data.changes?.statistics ?? [];
  const arrow = (step) => step.replace("->", "→");
  const hurt = (row) => h("details", h("summary", `${row.name} on ${row.target}: the tests that it hurts most`), h("ul", row.worst.map(([test, step]) => h("li", h("span.name", test), " ", arrow(step)))));
  const cells = (row) => [row.target, [row.name, row.more_is_better && h("div.quiet", "more is better")], arrow(row.total), arrow(row.affected), number(row.helped), number(row.hurt)];
  const headings = ["target", "statistic", "total", "in affected tests", "helped", "hurt"];
  return rows.length > 0 && section("Code statistics", table("statistics", headings, rows, cells), pagedList("div", rows.filter((row) => row.hurt), hurt, 20));
}

function pairsList() {
  const side = (it) => (it ? `${it.target} (${[it.version, it.kind, it.label].filter(Boolean).join(", ")})` : "no counterpart");
  return pagedList("ul", data.changes.pairs, (pair) => h("li", `${side(pair.old)} → ${side(pair.new)}`, pair.variables?.map((change) => h("div.quiet.name", change))), 5);
}

// The facts on a test's page about how it changed.
function changeFacts(result) {
  const own = changeGroups.flatMap((group) => group.tests.filter(({ after }) => after === result).map((test) => ({ group, ...test })));
  const before = own[0]?.before;
  return [
    ["change", own.length > 0 && own.map(({ group, note }) => h("div", changeBadge(group), " ", note))],
    ["before", before && [testLink(before, before.target.label), h("code.signature", ending(before))]],
  ];
}
