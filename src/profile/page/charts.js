// Occupancy against block size, and the roofline.
const CHART = { width: 640, height: 250, left: 52, right: 620, top: 12, bottom: 210 };

/** Ticks are [place, text]. */
function drawAxes(xTicks, yTicks, xTitle) {
  return [
    yTicks.map(([y, text]) => [rule(CHART.left, y, CHART.right, y), label(CHART.left - 6, y + 4, text, "end")]),
    xTicks.map(([x, text]) => [rule(x, CHART.bottom, x, CHART.bottom + 4), label(x, CHART.bottom + 17, text)]),
    label((CHART.left + CHART.right) / 2, CHART.height - 4, xTitle)];
}

const acrossChart = (fraction) => CHART.left + fraction * (CHART.right - CHART.left);
const upChart = (fraction) => CHART.bottom - fraction * (CHART.bottom - CHART.top);

function showOccupancy(view) {
  const { occupancy } = view, own = occupancy.warps_per_block, step = acrossChart(1 / 32) - CHART.left;
  const fractionOf = (warps) => (view.blocks_by_warps[warps - 1] * warps) / profile.gpu.warps_per_sm;
  const bar = (warps, kind) => box(acrossChart((warps - 1) / 32) + 1, upChart(fractionOf(warps)), step - 2, upChart(0) - upChart(fractionOf(warps)), kind);
  let chosen = 0;

  function choose(warps) {
    if (chosen === clamp(warps, 1, 32)) return;
    chosen = clamp(warps, 1, 32);
    const axes = drawAxes([1, 4, 8, 12, 16, 20, 24, 28, 32].map((count) => [acrossChart((count - 0.5) / 32), String(count * WARP)]),
      range(5).map((quarter) => [upChart(quarter / 4), percent(quarter / 4)]), "threads in a block");
    show("occupancy", picture(CHART.width, CHART.height, "Occupancy for each block size", axes,
      range(32).map((at) => bar(at + 1, at + 1 === own ? "used" : "cool")), bar(chosen, "chosen")));
    const limits = occupancy.limited_by.join(" and ").replace("_", " ");
    show("occupancy-readout", `${chosen * WARP - WARP + 1} to ${chosen * WARP} threads: ${counted(view.blocks_by_warps[chosen - 1], "block")} on an SM, `,
      `${percent(fractionOf(chosen))} of its warps.`, chosen === own ? ` This launch is here, limited by ${limits}.` : "");
  }

  show("occupancy-note", `For the ${profile.gpu.name}, with ${occupancy.registers} registers for a thread `,
    `(${occupancy.registers_estimated ? "an estimate; --registers gives the real count" : "as given"}) and `,
    `${counted(view.static_shared_bytes + view.dynamic_shared_bytes, "byte")} of shared memory for a block.`);
  onPointer("occupancy", (x) => choose(Math.ceil((x - CHART.left) / step)));
  onArrows("occupancy", (across, down) => choose(chosen + across - down));
  choose(own);
}

function showRoofline({ counters }) {
  const { gpu } = profile, flops = flopsOf(counters), bytes = sectorsOf(counters) * SECTOR;
  const seconds = ["fp16", "fp32", "fp64", "tensor"].reduce((sum, kind) => sum + counters[`flops_${kind}`] / gpu[kind], 0);
  const peak = flops ? flops / seconds : gpu.fp32, ridge = peak / gpu.memory_bytes;
  const ceiling = (intensity) => Math.min(peak, intensity * gpu.memory_bytes);
  const intensity = flops / bytes, shown = flops ? clamp(intensity, 1e-5, 1e5) : 1;

  const decades = (low, high) => range(high - low + 1).map((at) => 10 ** (low + at));
  const xs = decades(Math.min(-2, Math.floor(Math.log10(shown))), Math.max(3, Math.ceil(Math.log10(shown))));
  const ys = decades(Math.floor(Math.log10(ceiling(xs[0]))), Math.ceil(Math.log10(peak * 1.5)));
  const along = (ticks, value) => Math.log10(value / ticks[0]) / (ticks.length - 1);
  const x = (value) => acrossChart(along(xs, value)), y = (value) => upChart(along(ys, value));
  const roof = [xs[0], ridge, xs.at(-1)].map((at) => `${x(at)},${y(ceiling(at))}`).join(" ");
  const rate = (value) => (value >= 1e12 ? `${number(value / 1e12)} T` : `${number(value / 1e9)} G`);

  show("roofline", picture(CHART.width, CHART.height, "Attainable FLOPs per second against FLOPs per byte",
    drawAxes(xs.map((at) => [x(at), number(at)]), ys.map((at) => [y(at), rate(at)]), "FLOPs per byte of global memory"),
    svg("polyline", { points: roof, class: "curve" }),
    label(CHART.right, y(peak) + 15, `peak ${rate(peak)}FLOP/s`, "end", "strong"),
    flops ? svg("circle", { cx: x(shown), cy: y(ceiling(shown)), r: 6, class: "wasted" }) : null));
  show("roofline-readout",
    !flops ? "This kernel does no floating-point arithmetic, so it has no place under the roof."
    : !bytes ? "This kernel moves no global memory, so arithmetic bounds it."
    : `At ${number(intensity)} FLOPs per byte, ${intensity < ridge ? "memory" : "arithmetic"} bounds it on the ${gpu.name}, to ${rate(ceiling(intensity))}FLOP/s.`);
}
