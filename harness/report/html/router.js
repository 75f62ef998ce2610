// Draws the page that the address names, as in #results?verdict=known.

const PAGES = new Map([
  ["overview", overviewPage],
  ["results", resultsPage],
  ["history", historyPage],
  ["versions", versionsPage],
  ["rates", ratesPage],
  ["target", targetPage],
  ["test", testPage],
]);
const TABS = ["overview", "results", ...(data.timelines.length ? ["history"] : []), "versions", "rates"];

// The latest pages as the reader left them, by their entries in the browser's history.
const visits = new Map();
const MAX_VISITS = 30;
let current;

function visitOf(page, query) {
  if (visits.has(history.state)) return visits.get(history.state);
  const body = h("div", [PAGES.get(page)?.(new URLSearchParams(query)) ?? h("h1", "This report has no such page")]);
  history.replaceState(Math.random(), "");
  visits.set(history.state, { body, places: [[document.scrollingElement, 0, 0]] });
  if (visits.size > MAX_VISITS) visits.delete(visits.keys().next().value);
  return visits.get(history.state);
}

function route() {
  if (current) {
    const boxes = [document.scrollingElement, ...current.body.querySelectorAll(".scroll, pre")];
    current.places = boxes.map((box) => [box, box.scrollLeft, box.scrollTop]);
    current.focused = document.activeElement;
  }
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const page = name || "overview";
  const tab = (each) => h("a", { href: `#${each}`, "aria-current": each === page ? "page" : null }, each);
  current = visitOf(page, query);
  document.querySelector("header").replaceChildren(h("nav", h("strong", "gauntlet"), TABS.map(tab)));
  document.querySelector("main").replaceChildren(current.body);
  document.title = `${page === "overview" ? data.headline : current.body.querySelector("h1").textContent} · gauntlet`;
  current.focused?.focus({ preventScroll: true });
  for (const [box, left, top] of current.places) box.scrollTo(left, top);
}

// The browser would scroll the page that is being left, before the other is drawn.
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
