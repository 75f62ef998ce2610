// Version strips, and charts of rates.

// The targets of each compiler or driver that is here in several versions, from old to new.
const allSeries = [...groupBy(targets, (target) => target.series)].filter(([, versions]) => versions.length > 1);

// One case's result on each version, or undefined where it has none.
const along = (versions, some) => versions.map((target) => some.find((result) => result.target === target));

// Says where a bug came and went. A version on which the case did not run says nothing about it.
function story(strip) {
  const seen = strip.filter((result) => result && ran(result));
  const turns = seen.filter((result, place) => failed(result) !== (place > 0 && failed(seen[place - 1])));
  const words = turns.map((result) => {
    const verb = !failed(result) ? "fixed in" : result === seen[0] ? "fails from" : "broke in";
    const { label, identity } = result.target;
    return `${verb} ${label}${label.includes("~") && identity ? ` (${identity.version})` : ""}`;
  });
  return [...words, ...(failed(seen.at(-1)) ? ["still failing"] : [])].join(", ");
}

function stripCell(result) {
  if (!result) return h("td");
  const mark = failed(result) ? "regressed" : ran(result) ? (result.state.depth === "executed" ? "ok" : "compiled") : "skipped";
  const title = [result.state.outcome, result.signature].filter(Boolean).join(": ");
  return h(`td.cell.${mark}`, h("a", { href: testAddress(result), title, "aria-label": title }, MARKS[mark][0]));
}

// `groups` holds lists of strips that look the same.
function stripTable(versions, groups) {
  const first = (strip) => strip.find((result) => result && failed(result));
  const link = (strip) => h("div", testLink(first(strip), first(strip).case));
  return table("matrix.strip", ["case", ...headingsOf(versions), "history"], groups, ([strip, ...alike]) => [
    h("th", { scope: "row" }, link(strip), alike.length > 0 && h("details", h("summary", `${alike.length} more alike`), pagedList("div", alike, link, 5))),
    ...strip.map(stripCell),
    h("td.story", story(strip), h("code.signature.quiet", first(strip).signature)),
  ]);
}

const hasFailure = (strip) => strip.some((result) => result && failed(result));

function caseStrips(everywhere) {
  return allSeries.map(([name, versions]) => {
    const strip = along(versions, everywhere);
    return hasFailure(strip) && section(`Across versions of ${name}`, stripTable(versions, [[strip]]));
  });
}

function versionsPage() {
  const look = (strip) => [strip.find(Boolean).scenario, ...strip.map((result) => result && result.state.outcome + result.signature)].join("\n");
  const series = allSeries.map(([name, versions]) => {
    const cases = new Set(versions.flatMap((target) => (byTarget.get(target) ?? []).filter(failed).map((result) => result.case)));
    const strips = [...cases].sort(naturally).map((each) => along(versions, byCase.get(each)));
    const isSteady = (strip) => strip.every((result) => !result || !ran(result) || failed(result));
    strips.sort((a, b) => isSteady(a) - isSteady(b));
    const body = strips.length ? stripTable(versions, [...groupBy(strips, look).values()]) : h("p.quiet", "Nothing fails on any version.");
    return section(name, body);
  });
  const intro = series.length
    ? "Where each bug came and went, whether or not it is known: ✕ fails, ✓ passes, ○ passes without executing, – did not run."
    : "No compiler or driver is here in two versions. Run with several, or give several runs to gauntlet report.";
  return [h("h1", "Versions"), h("p.quiet", intro), series];
}

function rateText({ median, spread, unit }) {
  const digits = (value, maximumSignificantDigits) => value.toLocaleString("en", { maximumSignificantDigits });
  return `${digits(median, 4)} ${unit} (spread ${digits(spread, 2)})`;
}

function rateChart(measured) {
  const [{ scenario, target, rate }] = measured;
  const scale = measured.reduce((most, { rate }) => Math.max(most, rate.median + rate.spread / 2), 0);
  const span = (style, from, length) => h(`span.${style}`, { style: `left: ${(100 * from) / scale}%; width: ${(100 * length) / scale}%` });
  const bar = (result) => {
    const { median, spread } = result.rate;
    const track = h("div.track", span("bar", 0, median), span("spread", Math.max(0, median - spread / 2), spread));
    return h("div.rate", testLink(result, result.case.slice(scenario.length + 1)), track, h("span.number", rateText(result.rate)));
  };
  const direction = rate.unit === "us" ? "lower is better" : "higher is better";
  return h(
    "article.chart",
    h("h3", targetLink(target), h("span.quiet", `${target.kind} · ${scenario} · ${rate.unit}, ${direction}`)),
    pagedList("div", measured.sort((a, b) => naturally(a.case, b.case)), bar, 60),
  );
}

function ratesPage() {
  const key = ({ scenario, rate, target }) => [scenario, rate.unit, target.label].join("\n");
  const charts = [...groupBy(results.filter((result) => result.rate), key)].sort(([a], [b]) => naturally(a, b));
  const intro = charts.length
    ? "A bar is the median, and its line is as long as the interquartile range. Each chart has its own scale."
    : "Nothing was measured. Run with --measure.";
  return [h("h1", "Rates"), h("p.quiet", intro), pagedList("div", charts, ([, measured]) => rateChart(measured), 20)];
}
