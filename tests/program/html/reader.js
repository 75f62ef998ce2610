// Uses a report in a frame as wide as a phone, the way a reader would. A check that fails throws.

const frame = document.querySelector("iframe");
const page = () => frame.contentDocument;
const all = (selector) => [...page().querySelectorAll(selector)];
const next = (target, event) => new Promise((done) => target.addEventListener(event, done, { once: true }));

function check(holds, what) {
  if (!holds) throw new Error(`${what}, at ${frame.src}${frame.contentWindow.location.hash}:\n${page().body.innerText.slice(0, 3000)}`);
}

function holds(selector, ...texts) {
  const shown = page().querySelector(selector)?.innerText ?? "";
  for (const text of texts) check(shown.includes(text), `${selector} lacks ${text}`);
}

const shows = (...texts) => holds("main", ...texts);

let scriptError;

// What holds for every page.
function inspect() {
  check(!scriptError, scriptError);
  check(all("nav a").length > 0, "the script did not run");
  check(!frame.contentWindow.hacked && all("script").length === 2, "text became a script");
  check(all("img").every((image) => image.src.startsWith("data:image/png")), "text became an image");
  check(all("a").every((link) => /^(#|https?:)/.test(link.getAttribute("href"))), "a link runs a script");
  check(!/[\0\x07\x1b\u202e]/.test(page().querySelector("main").textContent), "a control character is shown as it is");
  check(page().documentElement.scrollWidth <= page().documentElement.clientWidth, "the page is wider than a phone");
  check(all("main *").length < 20000, "the page grows with the run");
}

async function open(folder) {
  frame.src = `${folder}/report/index.html`;
  await next(frame, "load");
  frame.contentWindow.addEventListener("error", ({ message }) => (scriptError = message));
  inspect();
}

async function follow(text) {
  const link = all("a").find((each) => each.textContent.includes(text));
  check(link, `no link says ${text}`);
  link.click();
  await next(frame.contentWindow, "hashchange");
  inspect();
}

async function go(address) {
  frame.contentWindow.location.hash = address;
  await next(frame.contentWindow, "hashchange");
  inspect();
}

function enter(name, value) {
  const [control] = all(`[name=${name}]`);
  control.value = value;
  control.dispatchEvent(new Event("input"));
  inspect();
}

// Follows every link within the report, and returns the kinds of page that it met.
async function crawl() {
  const addresses = new Set(["#overview"]);
  for (const address of addresses) {
    await go(address);
    check(!page().body.innerText.includes("no such page"), "a link leads nowhere");
    for (const link of all("a[href^='#']")) addresses.add(link.getAttribute("href"));
  }
  return [...new Set([...addresses].map((address) => address.split("?")[0]))].sort().join(" ");
}
