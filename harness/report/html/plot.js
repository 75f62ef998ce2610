// A line over the runs of a target.

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const figure = (value) => value.toLocaleString("en", Number.isInteger(value) ? {} : { maximumSignificantDigits: 4 });

// From the first value to the last, as a fraction of the first.
function drift(values) {
  const known = values.filter((value) => value != null);
  return known.at(-1) === known[0] ? 0 : known.at(-1) / known[0] - 1;
}

// `values` has a number or null for each of `points`. The scale spans the values, and at least `leastSpan` of the largest.
function plot(title, points, values, unit = "", leastSpan = 0) {
  const known = values.map((value, place) => ({ value, place })).filter(({ value }) => value != null);
  const most = Math.max(...known.map(({ value }) => value));
  const least = Math.min(most * (1 - leastSpan), ...known.map(({ value }) => value));
  const x = ({ place }) => `${(100 * place) / (points.length - 1)}%`;
  const y = ({ value }) => `${most === least ? 50 : (100 * (most - value)) / (most - least)}%`;
  const said = ({ value, place }) => visible(`${points[place].name}: ${figure(value)} ${unit}`.trim());
  const lines = known.slice(1).map((to, place) => {
    const from = known[place];
    return svg("line", { x1: x(from), y1: y(from), x2: x(to), y2: y(to), class: to.place > from.place + 1 ? "gap" : "" });
  });
  const dot = (each) => svg("circle", { cx: x(each), cy: y(each), r: 2.5, class: points[each.place].restrictions.length ? "partial" : "" }, svg("title", {}, said(each)));
  const change = drift(values);
  const percent = Number.isFinite(change) && change !== 0 && ` (${change.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2, signDisplay: "always" })})`;
  return h(
    "article.chart.plot",
    h("h3", title),
    h("p.quiet", `${figure(known[0].value)} → ${figure(known.at(-1).value)} ${unit}`.trim(), percent),
    h("div.scale", h("span", figure(most)), most !== least && h("span", figure(least))),
    svg("svg", { role: "img", "aria-label": known.map(said).join(", ") }, ...lines, ...known.map(dot)),
    h("div.axis", h("span", points[0].name), h("span", points.at(-1).name)),
  );
}
