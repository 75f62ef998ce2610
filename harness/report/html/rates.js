// Charts of rates.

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
