// What is chosen: a kernel, one of its views, and a line.
const choice = { kernel: null, view: null, line: 0 };
const isAbout = (finding, kernel) => finding.symbol === kernel.symbol;

function showFigures(view) {
  const { counters, occupancy, cpu } = view;
  const figure = (name, text, isPoor = false) => html("div", {}, html("dt", {}, name), html("dd", { class: isPoor ? "poor" : "" }, text));
  const cost = (name, requests, units) => {
    const each = (counter) => number(counters[counter] / counters[requests]);
    return counters[requests] ? figure(name, `${each(units)} (ideal ${each(units + "_ideal")})`, counters[units] >= 1.5 * counters[units + "_ideal"]) : null;
  };
  show("figures",
    view.estimate ? figure(view.count > 1 ? "Estimated time, in all" : "Estimated time", timeText(view.total_microseconds)) : null,
    view.launched_from ? figure("Launched from", `${view.launched_from.file}:${view.launched_from.line}`) : null,
    cost("Sectors per load", "global_load_requests", "global_load_sectors"),
    cost("Sectors per store", "global_store_requests", "global_store_sectors"),
    cost("Wavefronts per shared request", "shared_requests", "shared_wavefronts"),
    figure("Active lanes", `${number(view.active_lanes)} of 32`, view.active_lanes < 24),
    figure("Occupancy", percent(occupancy.fraction), occupancy.fraction < 0.4),
    figure("FLOPs", brief(flopsOf(counters))),
    figure("Global bytes", number(sumOf(counters, "global_load_bytes", "global_store_bytes", "bulk_load_bytes", "bulk_store_bytes"))),
    figure("Atomics", brief(counters.atomics)),
    figure("Barrier arrivals", brief(counters.barriers)),
    view.faults ? figure("Stopped by a fault", counted(view.faults, "launch", "launches"), true) : null);

  const places = (name, accesses) => !accesses.length ? "" : ` ${name} at ` +
    accesses.map((access) => `line ${access.line}${access.unless_consecutive ? " (unless consecutive)" : ""}`).join(", ") + ".";
  show("cpu", "On this CPU: ", cpu.scheduler === "simd" ? `the SIMD scheduler, ${counted(cpu.lanes, "lane")} wide` : `the ${cpu.scheduler} scheduler`,
    `, since ${cpu.reason}.`, places("Gathers", cpu.gathers), places("Scatters", cpu.scatters));
}

function chooseLine(index) {
  choice.line = clamp(index, 0, choice.view.lines.length - 1);
  if (!choice.view.lines.length) return show("warp");
  markLine(choice.line);
  showWarp(choice.view, choice.view.lines[choice.line]);
}

function showLines(index) {
  showSource(choice.view, profile.findings.filter((finding) => isAbout(finding, choice.kernel)), chooseLine);
  chooseLine(index);
}

function chooseView(index, place = null) {
  const view = (choice.view = choice.kernel.views[index]);
  const wanted = place ? view.lines.findIndex((line) => isAt(line, place)) : -1;
  showFigures(view);
  showBounds(view);
  showLines(wanted >= 0 ? wanted : view.line_thousandths.indexOf(Math.max(...view.line_thousandths)));
  showGrid(view);
  showOccupancy(view);
  showRoofline(view);
}

function chooseKernel(index, place = null) {
  choice.kernel = profile.kernels[index];
  byId("kernel").selectedIndex = index;
  offer("launch", choice.kernel.views.map((view) => view.label), chooseView);
  chooseView(0, place);
}

const chooseFinding = (finding) => chooseKernel(profile.kernels.findIndex((kernel) => isAbout(finding, kernel)), finding);

function showFindings() {
  show("findings", profile.findings.map((finding) => {
    const click = () => {
      chooseFinding(finding);
      byId(finding.line ? "source" : "occupancy").focus();
    };
    const place = finding.line ? `${finding.file}:${finding.line}, in ` : "";
    return html("li", {}, html("button", { type: "button", click }, place + finding.kernel.slice(0, 120)), withCode(`: ${finding.message}.`), gainOf(finding),
      html("div", { class: "note" }, "Help: ", withCode(finding.help + ".")));
  }));
  if (!profile.findings.length) show("findings-note", profile.kernels.length ? "Nothing stands out." : "No kernel ran to its end.");
}

function main() {
  const launches = profile.kernels.reduce((sum, kernel) => sum + kernel.views[0].count, 0);
  document.title = `${profile.program}: Heddle profile`;
  show("title", `Heddle profile of ${profile.program}`);
  show("subtitle", `${counted(launches, "launch", "launches")} of ${counted(profile.kernels.length, "kernel")}, counted on a CPU by the rules of the ${profile.gpu.name}.`);
  showFindings();
  showComparison();
  showRanking(chooseKernel);
  showTimeline();
  byId("kernel-view").hidden = !profile.kernels.length;
  if (!profile.kernels.length) return;
  offer("kernel", profile.kernels.map((kernel) => kernel.name), chooseKernel);
  offer("heat", HEATS.map((heat) => heat.name), () => showLines(choice.line));
  onArrows("source", (across, down) => chooseLine(choice.line + across + down));
  if (profile.findings.length) chooseFinding(profile.findings[0]);
  else chooseKernel(0);
}

main();
