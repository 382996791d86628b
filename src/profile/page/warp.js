// One warp's request: its 32 lanes, wired to the sectors or banks that they reach.
const LANE_WIDTH = 20, LANES_HEIGHT = 20, TARGETS_TOP = 84, SECTOR = 32, BANK = 4;
const PICTURE_WIDTH = WARP * LANE_WIDTH;

function drawLanes(sample) {
  return sample.addresses.map((address, lane) => svg("g", {},
    tip(address === null ? `lane ${lane} is not active` : `lane ${lane}: byte ${number(address)}`),
    box(lane * LANE_WIDTH, 0, LANE_WIDTH, LANES_HEIGHT, address === null ? "idle" : "cool"),
    label((lane + 0.5) * LANE_WIDTH, 14, String(lane), "middle", address === null ? "" : "strong")));
}

function drawWires(sample, placeOf, isCrowded) {
  const middle = (LANES_HEIGHT + TARGETS_TOP) / 2;
  return sample.addresses.map((address, lane) => {
    if (address === null) return null;
    const from = (lane + 0.5) * LANE_WIDTH, to = placeOf(address);
    const d = `M${from},${LANES_HEIGHT} C${from},${middle} ${to},${middle} ${to},${TARGETS_TOP}`;
    return svg("path", { d, class: isCrowded(address) ? "wire crowded" : "wire" });
  });
}

const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);
const activeAddresses = (sample) => distinct(sample.addresses.filter((address) => address !== null));

/** The touched pieces of memory, in order. A gap stands for untouched ones. */
function drawSectors(sample, size) {
  const addresses = activeAddresses(sample);
  const sectors = distinct(addresses.map((address) => Math.floor(address / size)));
  const pitch = Math.min(PICTURE_WIDTH / sectors.length, 160), left = (PICTURE_WIDTH - pitch * sectors.length) / 2;
  const widthOf = (at) => pitch - (at + 1 < sectors.length && sectors[at + 1] > sectors[at] + 1 ? Math.min(pitch / 5, 12) : 0);
  const indexOf = (address) => sectors.indexOf(Math.floor(address / size));
  const scaleOf = (address) => widthOf(indexOf(address)) / size;
  const startOf = (address) => left + pitch * indexOf(address) + (address % size) * scaleOf(address);
  const labelEvery = Math.ceil(70 / pitch);
  return [TARGETS_TOP + 46,
    drawWires(sample, (address) => startOf(address) + (scaleOf(address) * sample.bytes) / 2, () => false),
    sectors.map((sector, at) => [
      box(left + pitch * at, TARGETS_TOP, widthOf(at), 28, "sector", tip(`bytes ${number(sector * size)} to ${number((sector + 1) * size - 1)}`)),
      at % labelEvery || left + pitch * at > PICTURE_WIDTH - 60 ? null : label(left + pitch * at, TARGETS_TOP + 42, number(sector * size), "start")]),
    addresses.map((address) => box(startOf(address) + 1, TARGETS_TOP + 5, Math.max(scaleOf(address) * sample.bytes - 2, 2), 18, "used"))];
}

/** Under each bank, the different words wanted from it. */
function drawBanks(sample) {
  const wordsOf = (address) => range(Math.ceil(sample.bytes / BANK)).map((part) => Math.floor(address / BANK) + part);
  const all = sample.addresses.filter((address) => address !== null).flatMap(wordsOf);
  const banks = range(WARP).map((bank) => (sample.operation === "atomic" ? all : distinct(all)).filter((word) => word % WARP === bank));
  const deepest = Math.max(...banks.map((words) => words.length));
  const step = Math.min(12, 128 / deepest), top = TARGETS_TOP + LANES_HEIGHT + 3;
  const bankOf = (address) => Math.floor(address / BANK) % WARP;
  const isCrowded = (bank) => sample.units > sample.ideal && banks[bank].length > Math.min(sample.ideal, deepest - 1);
  return [top + step * deepest + 2,
    drawWires(sample, (address) => (bankOf(address) + 0.5) * LANE_WIDTH, (address) => isCrowded(bankOf(address))),
    banks.map((words, bank) => [
      box(bank * LANE_WIDTH, TARGETS_TOP, LANE_WIDTH, LANES_HEIGHT, isCrowded(bank) ? "warm" : words.length ? "cool" : "idle"),
      label((bank + 0.5) * LANE_WIDTH, TARGETS_TOP + 14, String(bank), "middle", words.length ? "strong" : ""),
      words.map((word, depth) => box(bank * LANE_WIDTH + 2, top + depth * step, LANE_WIDTH - 4, step - 1,
        isCrowded(bank) ? "wasted" : "used", tip(`word ${number(word)}, in bank ${bank}`)))])];
}

const MEMORIES = {
  global: { unit: ["sector"], draw: (sample) => drawSectors(sample, SECTOR),
            key: "Lanes above; below, the 32-byte sectors that they touch, with the used bytes solid." },
  shared: { unit: ["wavefront"], draw: drawBanks,
            key: "Lanes above; below, the 32 banks and the words wanted from each. A bank gives one word at a time." },
  constant: { unit: ["address", "addresses"], draw: (sample) => drawSectors(sample, sample.bytes),
              key: "Lanes above; below, the addresses, which are served one after another." },
};

function drawRequest(sample) {
  const memory = MEMORIES[sample.memory];
  const [height, ...parts] = memory.draw(sample);
  const cost = `${counted(sample.units, ...memory.unit)}, ` + (sample.units > sample.ideal ? `where ${sample.ideal} would do` : "which is ideal");
  const what = `${sample.bytes}-byte ${sample.memory} ${sample.operation}`;
  return html("figure", {},
    html("figcaption", {}, html("b", {}, what), `: ${cost}`),
    picture(PICTURE_WIDTH, height, `${what}: ${cost}`, drawLanes(sample), parts),
    html("p", { class: "note" }, `Warp ${sample.warp} of block (${coordinates(sample.block, sample.grid)}). ${memory.key}`));
}

function showWarp(view, line) {
  const samples = view.samples.filter((sample) => isAt(sample, line));
  const branches = sumOf(line.counters, "branches"), divergent = sumOf(line.counters, "divergent_branches");
  show("warp-title", line.line ? `One warp at line ${line.line}` : "One warp");
  show("warp", samples.map(drawRequest),
    html("p", {}, samples.length ? "" : "This line makes no global, shared or constant request. ",
      `On average ${number(line.active_lanes)} of 32 lanes are active.`,
      branches ? ` ${number(divergent)} of ${counted(branches, "branch", "branches")} split a warp.` : ""));
  show("line-counters", Object.entries(line.counters).map(([name, value]) => html("tr", {}, html("td", {}, name), html("td", {}, number(value)))));
}
