// Parts of pages. Data reaches the document only as text nodes and attribute values, never as markup.

// Spells out the characters that are invisible or reorder text, as text.rs does for the other reports.
const visible = (text) =>
  String(text).replace(/[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/gu, (hidden) => `\\u{${hidden.codePointAt(0).toString(16)}}`);

// h("a.quiet", { href }, "text", child, [more]) makes an element. Attributes are optional; `on...` ones are handlers.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element[name] = value;
      else if (value != null) element.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child instanceof Node ? child : visible(child));
  return element;
}

const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const date = (seconds) => new Date(seconds * 1000).toUTCString().replace(/^\w+, |:\d\d(?= GMT)/g, "").replace("GMT", "UTC");

const address = (page, query = {}) => `#${page}?${new URLSearchParams(query)}`;
const testAddress = (result) => address("test", { case: result.case, target: result.target.label });
const testLink = (result, text = nameOf(result)) => h("a.name", { href: testAddress(result) }, text);
const targetLink = (target) => h("a", { href: address("target", { name: target.label }) }, target.label);

function bugLink(bug) {
  if (!/^https?:\/\//.test(bug)) return h("span.name", bug);
  return h("a.name", { href: bug, rel: "noreferrer" }, bug.replace(/^https?:\/\//, ""));
}

// Each state has a shape of its own, so that none depends on colour.
const MARKS = {
  regressed: ["✕", "regressed"],
  missing: ["?", "missing"],
  flaky: ["≈", "flaky"],
  fixed: ["▲", "fixed"],
  known: ["◆", "known failure"],
  ok: ["✓", "ok, executed"],
  compiled: ["○", "ok, compiled only"],
  skipped: ["–", "skipped"],
};

const markOf = ({ state }) => (state.verdict === "ok" && state.depth === "compiled" ? "compiled" : state.verdict);

function badge(result) {
  const mark = markOf(result);
  return h(`span.badge.${mark}`, MARKS[mark][0], " ", mark === "compiled" ? "ok" : mark);
}

function legend() {
  return h("p.legend", Object.entries(MARKS).map(([mark, [shape, words]]) => h("span", h(`span.badge.${mark}`, shape), " ", words)));
}

const section = (title, ...body) => h("section", h("h2", title), body);

// Fills `parent` a page at a time, so that no view grows with the run. Returns the button that adds a page.
function paged(parent, items, draw, size) {
  let shown = 0;
  const button = h("button.more", { type: "button", onclick });
  // The keyboard goes on from the first new item.
  function onclick() {
    const place = shown;
    grow();
    parent.children[place].tabIndex = -1;
    parent.children[place].focus({ preventScroll: true });
  }
  function grow() {
    parent.append(...items.slice(shown, shown + size).map(draw));
    shown += size;
    size = Math.min(Math.max(size * 2, 50), 2000);
    button.textContent = `Show more (${number(items.length - shown)} left)`;
    button.hidden = shown >= items.length;
  }
  grow();
  return button;
}

function pagedList(selector, items, draw, size) {
  const list = h(selector);
  return [list, paged(list, items, draw, size)];
}

const moreAlike = (items, draw) => items.length > 0 && h("details", h("summary", `${number(items.length)} more alike`), pagedList("div", items, draw, 5));

// `cells` gives a row's cells: each a `td` or `th`, or what goes inside a `td`.
function table(style, headings, items, cells, size = 100) {
  const cell = (tag) => (content) => (content instanceof HTMLTableCellElement ? content : h(tag, [content]));
  const body = h("tbody");
  const more = paged(body, items, (item) => h("tr", cells(item).map(cell("td"))), size);
  return [h("div.scroll", { tabindex: 0 }, h(`table.${style}`, h("thead", h("tr", headings.map(cell("th")))), body)), more];
}

function facts(pairs) {
  return h("dl", pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", [value])]));
}

// Many targets fit only with their names turned.
const headingsOf = (some) => some.map((target) => h(`th.${some.length > 6 ? "turned" : "level"}`, { scope: "col" }, h("span", targetLink(target))));

function citation({ file, line, bug, reason }) {
  return [bug && [bugLink(bug), " "], reason && [reason, " "], h("span.quiet.name", `${file}:${line}`)];
}

// How many cards are in view before any needs a click.
const CAUSES_SHOWN = 50;

// A card for each list of results that share a signature.
function causes(groups) {
  const card = (group) => {
    const [first] = group;
    const shared = first.expectation && group.every((result) => result.expectation === first.expectation);
    return h(
      `article.cause.${markOf(first)}`,
      h("h3", badge(first), !["pass", "skip"].includes(first.state.outcome) && h("span", first.state.outcome), first.component && h("span.component", `in ${first.component}`), h("span.quiet", count(group.length, "test"))),
      first.signature && h("p", h("code.signature", first.signature)),
      shared && first.expectation.was && h("p", h("code.signature", `was ${first.expectation.was}`)),
      shared && h("p", citation(first.expectation)),
      pagedList("ul", group, (result) => h("li", testLink(result)), 3),
    );
  };
  return pagedList("div.causes", groups, card, CAUSES_SHOWN);
}
