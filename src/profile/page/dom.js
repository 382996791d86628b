// The program's names and source enter the document only as text nodes, here.
const profile = JSON.parse(document.getElementById("profile").textContent);
const WARP = 32;

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== null) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

const picture = (width, height, label, ...parts) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "xMinYMin", role: "img", "aria-label": label }, parts);
const box = (x, y, width, height, kind, ...children) => svg("rect", { x, y, width, height, class: kind }, children);
const rule = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, class: "rule" });
const label = (x, y, text, anchor = "middle", kind = "") => svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
const tip = (text) => svg("title", {}, text);

/** Heddle's own messages put code in backticks. */
const withCode = (message) => message.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));

function offer(id, names, choose) {
  show(id, names.map((name) => html("option", {}, name.length > 120 ? name.slice(0, 120) + "…" : name)));
  byId(id).onchange = () => choose(byId(id).selectedIndex);
}

/** Calls `move(across, down)` for the arrow keys. */
function onArrows(id, move) {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  byId(id).onkeydown = (event) => {
    if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(...steps[event.key]);
  };
}

/** Calls `point(x, y)` with the pointer's place in the units of the element's picture. */
function onPointer(id, point) {
  byId(id).onpointermove = byId(id).onpointerdown = (event) => {
    const matrix = byId(id).querySelector("svg")?.getScreenCTM();
    if (!matrix) return;
    const place = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix.inverse());
    point(place.x, place.y);
  };
}

const range = (count) => Array.from({ length: count }, (_, index) => index);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const number = (value) => value.toLocaleString("en-US", value < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 1 });
const brief = (value) => value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const percent = (fraction) => `${Math.round(100 * fraction)}%`;
const counted = (count, noun, plural = noun + "s") => `${number(count)} ${count === 1 ? noun : plural}`;
const shapeText = (shape) => shape.slice(0, shape[2] > 1 ? 3 : shape[1] > 1 ? 2 : 1).join(" × ");
const volume = (shape) => shape[0] * shape[1] * shape[2];
const coordinates = (index, [x, y]) => [index % x, Math.floor(index / x) % y, Math.floor(index / x / y)];
const isAt = (a, b) => a.file === b.file && a.line === b.line;
const sumOf = (counters, ...names) => names.reduce((sum, name) => sum + (counters[name] ?? 0), 0);
const flopsOf = (counters) => sumOf(counters, "flops_fp16", "flops_fp32", "flops_fp64", "flops_tensor");
const sectorsOf = (counters) => sumOf(counters, "global_load_sectors", "global_store_sectors", "global_atomic_sectors") +
  sumOf(counters, "bulk_load_bytes", "bulk_store_bytes") / SECTOR;
