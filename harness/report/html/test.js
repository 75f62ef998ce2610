// The page of one test.

const CAPTIONS = {
  expected: "expected",
  actual: "actual",
  difference: "difference",
  channels: "expected colour, actual colour, expected alpha, actual alpha",
};
const LEGEND =
  "Grey stripes mark pixels that are not checked, and magenta a NaN or an infinity. In the difference, black is equal and blue is within " +
  "the tolerance. A wrong pixel goes from dark red (1/255 of the range) through yellow (1/8) to white (all of it).";

function testPage(query) {
  const everywhere = byCase.get(query.get("case")) ?? [];
  const result = everywhere.find((each) => each.target.label === query.get("target"));
  if (!result) return null;
  const { state, target, rate, repeats } = result;
  const about = scenarios.get(result.scenario) ?? {};
  const others = everywhere.filter((each) => each !== result);
  const hasEvidence = !["ok", "skipped", "missing"].includes(state.verdict);
  return [
    h("p.quiet", h("a.name", { href: address("results", { scenario: result.scenario }) }, result.scenario), about.title && ` · ${about.title}`),
    h("h1.name", nameOf(result)),
    facts([
      ["verdict", badge(result)],
      ["outcome", state.outcome !== "skip" ? `${state.outcome} in phase ${state.phase}, after ${result.seconds.toFixed(2)}\u00a0s` : state.outcome],
      [failed(result) ? "signature" : "reason", result.signature && h("code.signature", result.signature)],
      ["failed before as", result.expectation?.was && h("code.signature", result.expectation.was)],
      ...changeFacts(result),
      ["repeats", repeats && failureRate(repeats.failures, repeats.runs)],
      ["component", result.component],
      ["reference", result.evidence?.reference],
      ["depth", ran(result) && (state.depth === "executed" ? "executed" : "compiled only")],
      ["target", [targetLink(target), ` · ${target.kind}`, target.identity && ` · ${target.identity.version}`]],
      ["judged by", result.expectation && citation(result.expectation)],
      ["reports", about.bugs?.map((bug) => h("div", bugLink(bug)))],
      ["rate", rate && `${rateText(rate)}, ${count(rate.samples, "sample")}`],
      ["resources", Object.entries(result.evidence?.stats ?? {}).map((pair) => pair.join(" ")).join(", ")],
    ]),
    section("Repeat it", command(result.repeat.replaceAll("\0", () => result.case))),
    result.evidence ? evidenceSections(result.evidence) : hasEvidence && h("p", "The report has no room for this test's evidence. It is in the run's folder."),
    caseHistory(result),
    caseStrips(everywhere),
    others.length > 0 && section("The same case on other targets", resultsTable(others)),
  ];
}

function command(text) {
  const block = h("pre.command", text);
  async function onclick({ target: button }) {
    getSelection().selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      button.textContent = "Selected";
    }
  }
  return h("div.copyable", block, h("button", { type: "button", onclick }, "Copy"));
}

function evidenceSections({ texts, diff_from, files, mismatches, attempts, after }) {
  const text = (role) => data.texts[texts[role]];
  const lines = (role, styleOf) => text(role).trimEnd().split("\n").map((line) => h(`span.${styleOf(line)}`, `${line}\n`));
  const block = (title, role, body = () => h("pre", text(role))) =>
    text(role) ? section([title, files[role] && h("span.quiet.name", files[role])], body()) : null;
  const images = Object.keys(CAPTIONS).filter(text);
  const arrays = ["expected-npy", "actual-npy"].filter((role) => files[role]);
  const onload = ({ target: image }) => image.parentNode.classList.toggle("wide", image.naturalWidth > 3 * image.naturalHeight);
  const absent = ["source", "log", ...Object.keys(CAPTIONS)].filter((role) => files[role] && !text(role));
  const diffStyle = (line) => ({ "+": "added", "-": "removed", "@": "quiet" })[line[0]] ?? "same";
  return [
    block("Detail", "detail"),
    mismatches.length > 0 &&
      section("Values that differ most", table("values", ["at", "expected", "actual"], mismatches, (each) => [each.at, each.expected, each.actual])),
    images.length > 0 &&
      section("Images", [
        h("div.images", images.map((role) => h("figure", h("img", { src: text(role), alt: `${role} image`, onload }), h("figcaption", CAPTIONS[role])))),
        h("p.quiet", LEGEND),
      ]),
    arrays.length > 0 && section("Arrays for numpy, in the run's folder", h("pre", arrays.map((role) => files[role]).join("\n"))),
    block(`Code: from ${diff_from} (−) to this result (+)`, "diff", () => h("pre.lines", lines("diff", diffStyle))),
    attempts.length > 0 &&
      section(
        "Attempts",
        table("attempts", ["outcome", "signature", "seconds", "counted"], attempts, (each) => [
          each.outcome,
          h("code.signature", each.signature),
          each.seconds.toFixed(2),
          each.counted ? "yes" : "no",
        ]),
      ),
    after.length > 0 && section("It failed only after these tests", h("pre", after.join("\n"))),
    block("Kernel log", "kernel_log"),
    block("Log", "log"),
    block("Source", "source", () => h("pre.lines.numbered", lines("source", () => "same"))),
    block("Compiled code", "code", () => h("details", h("summary", "Show"), h("pre", text("code")))),
    block("Code with the device libraries", "linked", () => h("details", h("summary", "Show"), h("pre", text("linked")))),
    absent.length > 0 && h("p.quiet", `Empty, too large or not in the run's folder: ${absent.map((role) => files[role]).join(", ")}`),
  ];
}
