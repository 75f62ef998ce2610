// Version strips: in which versions each bug is.

const allSeries = data.strips.map(([name, steps]) => ({ name, steps: steps.map((step) => ({ ...step, target: data.targets[step.target] })) }));

// What a result can say of one bug. history.js gets the same letters from timeline.rs.
const SIGNS = {
  x: ["regressed", "✕", "fails"],
  "~": ["flaky", "≈", "fails in some tries"],
  o: ["known", "◆", "fails in another way"],
  ".": ["ok", "✓", "does not have this failure"],
  "-": ["skipped", "–", "did not run, or not as far"],
};
const hasIt = (letter) => letter === "x" || letter === "~";

function signsLegend(shapeOf) {
  return h("p.legend", Object.entries(SIGNS).map(([letter, [, , words]]) => h("span", shapeOf(letter), " ", words)));
}

// One strip for each bug that the results of one case show in a series.
function stripsOf({ steps }, some) {
  const cells = steps.map(({ target }) => some.find((result) => result.target === target));
  return [...groupBy(cells.filter((result) => result?.bug), (result) => result.bug)].map(([bug, failures]) => {
    const needsExecution = failures.every(({ state }) => state.depth === "executed");
    const letter = (result) => {
      if (!result || !ran(result)) return "-";
      if (result.bug === bug) return result.state.verdict === "flaky" ? "~" : "x";
      // Where only the snapshot differs, every other check passed.
      if (result.bug && result.state.outcome !== "changed") return "o";
      return needsExecution && result.state.depth !== "executed" ? "-" : ".";
    };
    return { bug, first: failures[0], cells, letters: cells.map(letter) };
  });
}

// Says where a bug came and went. It names one version only if the version just before it shows the opposite.
function story(steps, letters) {
  const name = (place) => {
    const { name, version, target } = steps[place];
    const run = target.label.slice(target.name.length);
    return run ? `${name}${run} (${version})` : name;
  };
  const words = [];
  let last;
  letters.forEach((letter, place) => {
    if (letter === "-" || letter === "o") return;
    const verb = hasIt(letter) ? "broke" : "fixed";
    if (last === undefined) {
      if (hasIt(letter)) words.push(`fails from ${name(place)}`);
    } else if (hasIt(letter) !== hasIt(letters[last])) {
      words.push(last === place - 1 && steps[place].follows ? `${verb} in ${name(place)}` : `${verb} after ${name(last)}, by ${name(place)}`);
    }
    last = place;
  });
  if (hasIt(letters[last])) {
    const other = letters.indexOf("o", last);
    words.push(last === letters.length - 1 ? "still failing" : other < 0 ? `not tested after ${name(last)}` : `fails in another way in ${name(other)}`);
  }
  return words.join("; ");
}

function stripCell(result, letter) {
  if (!result) return h("td");
  const [mark, shape] = SIGNS[letter];
  return h(`td.cell.${mark}`, h("a", { href: testAddress(result), title: ending(result), "aria-label": ending(result) }, shape));
}

// `groups` holds lists of strips that look the same.
function stripTable({ steps }, groups) {
  const link = ({ first }) => h("div", testLink(first, first.case));
  return table("matrix.strip", ["case", ...headingsOf(steps.map((step) => step.target)), "story"], groups, ([strip, ...alike]) => [
    h("th", { scope: "row" }, link(strip), moreAlike(alike, link)),
    ...strip.cells.map((result, place) => stripCell(result, strip.letters[place])),
    h("td.story", story(steps, strip.letters), h("code.signature.quiet", strip.bug)),
  ]);
}

function caseStrips(everywhere) {
  return allSeries.map((series) => {
    const strips = stripsOf(series, everywhere);
    return strips.length > 0 && section(`Across versions: ${series.name}`, stripTable(series, strips.map((strip) => [strip])));
  });
}

function versionsPage() {
  const look = ({ first, bug, letters }) => [first.scenario, bug, letters].join("\n");
  const sections = allSeries.map((series) => {
    const failures = series.steps.flatMap(({ target }) => (byTarget.get(target) ?? []).filter((result) => result.bug));
    const cases = [...new Set(failures.map((result) => result.case))].sort(naturally);
    const strips = cases.flatMap((each) => stripsOf(series, byCase.get(each)));
    strips.sort((a, b) => b.letters.includes(".") - a.letters.includes("."));
    return section(series.name, strips.length ? stripTable(series, [...groupBy(strips, look).values()]) : h("p.quiet", "No version shows a bug."));
  });
  const intro = sections.length
    ? [
        h("p.quiet", "Where each bug came and went, whether or not it is known. Within a table, only one part of the target varies."),
        signsLegend((letter) => h(`span.badge.${SIGNS[letter][0]}`, SIGNS[letter][1])),
      ]
    : h("p.quiet", "No two targets here differ only in the version of one compiler or driver.");
  return [h("h1", "Versions"), intro, data.is_latest && data.timelines.length > 0 && h("p", "Earlier runs of a target are in ", h("a", { href: "#history" }, "its history"), "."), sections];
}
