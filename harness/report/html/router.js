// Draws the page that the address names, as in #results?verdict=known.

const PAGES = new Map([
  ["overview", overviewPage],
  ["results", resultsPage],
  ["versions", versionsPage],
  ["rates", ratesPage],
  ["target", targetPage],
  ["test", testPage],
]);
const TABS = ["overview", "results", "versions", "rates"];

function route() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const page = name || "overview";
  const tab = (each) => h("a", { href: `#${each}`, "aria-current": each === page ? "page" : null }, each);
  const body = PAGES.get(page)?.(new URLSearchParams(query)) ?? h("h1", "This report has no such page");
  document.querySelector("header").replaceChildren(h("nav", h("strong", "gauntlet"), TABS.map(tab)));
  document.querySelector("main").replaceChildren(h("div", [body]));
}

addEventListener("hashchange", route);
// Only a followed link starts at the top: going back returns to where the reader was.
addEventListener("click", ({ target, ctrlKey, metaKey }) => {
  if (target.closest("a[href^='#']") && !ctrlKey && !metaKey) addEventListener("hashchange", () => scrollTo(0, 0), { once: true });
});
route();
