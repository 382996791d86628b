// The estimated times: each kernel's, what bounds a launch, and what has changed since another profile.
const timeText = (microseconds) =>
  microseconds < 1e3 ? `${number(microseconds)} µs` : microseconds < 1e6 ? `${number(microseconds / 1e3)} ms` : `${number(microseconds / 1e6)} s`;
const bytesText = (bytes) => (bytes < 1e6 ? `${number(bytes / 1e3)} kB` : `${number(bytes / 1e6)} MB`);
const totalTimeOf = (kernel) => kernel.views[0].total_microseconds;

/** A row of a `.bars` grid. */
function timeBar(name, microseconds, longest, isLeading = false, remark = "") {
  const bar = html("span", { class: isLeading ? "bar leading" : "bar" });
  bar.style.width = percent(longest > 0 ? microseconds / longest : 0);
  return html("div", {}, html("span", {}, name), bar, html("span", { class: "amount" }, timeText(microseconds), remark));
}

function gainOf(finding) {
  const time = totalTimeOf(profile.kernels.find((kernel) => kernel.symbol === finding.symbol));
  const gain = finding.estimated_gain_microseconds;
  return time > 0 && gain >= 0.02 * time ? html("span", { class: "gain" }, `Saves about ${timeText(gain)} of ${timeText(time)}.`) : null;
}

function showRanking(choose) {
  const ranked = profile.kernels.filter((kernel) => kernel.views[0].estimate).sort((a, b) => totalTimeOf(b) - totalTimeOf(a));
  byId("ranking").hidden = !ranked.length;
  show("ranking-title", `Estimated time on the ${profile.gpu.name}`);
  show("accuracy", profile.estimates.note);
  show("times", ranked.map((kernel) => {
    const name = html("button", { type: "button", click: () => choose(profile.kernels.indexOf(kernel)) }, kernel.name.slice(0, 120));
    return timeBar(name, totalTimeOf(kernel), totalTimeOf(ranked[0]), false, `, ${kernel.views[0].estimate.bound}`);
  }));
}

function showBounds({ estimate, estimated_microseconds: time, count }) {
  byId("estimate").hidden = !estimate;
  if (!estimate) return;
  const bound = profile.bounds[estimate.bound];
  const parts = Object.entries(estimate.microseconds_alone).filter(([, alone]) => alone >= 0.02 * time).sort((a, b) => b[1] - a[1]);
  show("bound-title", withCode(`${count > 1 ? "The heaviest launch takes" : "It takes"} about ${timeText(time)}, bound by ${bound.phrase}`));
  show("bounds", parts.map(([name, alone]) => timeBar(withCode(profile.bounds[name].phrase), alone, time, name === estimate.bound)));
  show("bound-help", withCode(`Help: ${bound.help}.`));
  show("traffic", "Each bar is the time that one limit would take alone; for too few blocks, what a full GPU would save. ",
    `About ${bytesText(estimate.l2_read_bytes)} is read from L2 and ${bytesText(estimate.l2_write_bytes)} written; `,
    `${bytesText(estimate.dram_read_bytes)} is read from DRAM and ${bytesText(estimate.dram_write_bytes)} written.`,
    estimate.counted_fraction < 1 ? ` The counts are scaled up from ${number(100 * estimate.counted_fraction)}% of the blocks.` : "");
}

function showChange(change) {
  const before = change.microseconds_before, after = change.microseconds, longest = Math.max(before, after);
  const mood = /slow/.test(change.verdict) ? "slower" : /fast/.test(change.verdict) ? "faster" : "";
  const row = (name, text) => html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, text));
  return html("div", { class: "change" },
    html("h3", {}, withCode(`${change.title}: `), html("span", { class: mood }, change.verdict)),
    html("div", { class: "bars" }, timeBar("before", before, longest), timeBar("now", after, longest, mood === "slower")),
    html("table", {}, html("tbody", {},
      change.changes.map((each) => row(each.what, `${each.before} → ${each.after}`)),
      change.fixed.map((kind) => row("fixed", kind)), change.new_findings.map((kind) => row("new finding", kind)))));
}

function showComparison() {
  const { comparison } = profile;
  if (!comparison) return;
  byId("comparison").hidden = false;
  show("comparison-title", `Compared with ${comparison.with}`);
  show("comparison-note", comparison.by === "estimate" ? "By estimated time." : "By the counters at peak rates, since one side has no estimates.",
    comparison.gpu_before === profile.gpu.name ? "" : ` That report is for the ${comparison.gpu_before}.`);
  show("changes", comparison.kernels.length === 1 ? null : showChange(comparison.program), comparison.kernels.map(showChange));
}
