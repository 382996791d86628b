// The source, with a heat column, as a list from which a line is chosen.
const HEATS = [
  { name: "Estimated share of the time", of: (line, thousandths) => thousandths / 1000, text: percent },
  { name: "Global sectors", of: (line) => sectorsOf(line.counters), text: brief },
  { name: "Shared wavefronts", of: (line) => sumOf(line.counters, "shared_wavefronts"), text: brief },
  { name: "Divergent branches", of: (line) => sumOf(line.counters, "divergent_branches"), text: brief },
  { name: "Warp instructions", of: (line) => sumOf(line.counters, "warp_instructions"), text: brief },
  { name: "FLOPs", of: (line) => flopsOf(line.counters), text: brief },
];

/** The numbers to show of a file: those that ran, and their neighbours up to a blank line. */
function linesAround(ran, text) {
  const shown = new Set(ran);
  for (const line of ran) {
    for (const step of [-1, 1]) {
      for (let near = line + step; text[near]?.trim() && !shown.has(near); near += step) shown.add(near);
    }
  }
  for (const line of [...shown]) if (shown.has(line + 2) && line + 1 in text) shown.add(line + 1);
  return [...shown].sort((a, b) => a - b);
}

function showSource(view, findings, choose) {
  const heat = HEATS[byId("heat").selectedIndex];
  const values = view.lines.map((line, index) => heat.of(line, view.line_thousandths[index]));
  const hottest = values.reduce((a, b) => Math.max(a, b), 0) || 1;

  const rows = [...new Set(view.lines.map((line) => line.file))].map((file) => {
    const text = Object.hasOwn(profile.sources, file) ? profile.sources[file] : {};
    const ran = new Map(view.lines.flatMap((line, index) => (line.file === file ? [[line.line, index]] : [])));
    const listing = linesAround([...ran.keys()], text).map((line, at, all) => {
      const index = ran.get(line);
      const kinds = findings.filter((finding) => line && isAt(finding, { file, line })).map((finding) => finding.kind);
      const row = html("div", { class: "line" },
        html("span", { class: "heat" }, values[index] ? heat.text(values[index]) : ""),
        html("span", { class: "number" }, line ? String(line) : ""),
        html("span", { class: "text" }, text[line] ?? "(no source)",
          kinds.length ? html("span", { class: "mark" }, "◀ " + kinds.join(", ")) : null));
      if (index !== undefined) {
        fill(row, { role: "option", id: `line-${index}`, "aria-selected": false, click: () => choose(index) }, []);
        row.style.setProperty("--heat", percent(values[index] / hottest));
      }
      return [at > 0 && all[at - 1] < line - 1 ? html("div", { class: "line", "aria-hidden": true }, "          ⋮") : null, row];
    });
    return html("div", { role: "group", "aria-label": file }, html("div", { class: "file" }, file || "Code with no known line"), listing);
  });
  show("source", rows);
}

function markLine(index) {
  const list = byId("source"), row = byId(`line-${index}`);
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  row.setAttribute("aria-selected", true);
  list.setAttribute("aria-activedescendant", row.id);
  list.scrollTop = clamp(list.scrollTop, row.offsetTop + 3 * row.offsetHeight - list.clientHeight, row.offsetTop - 2 * row.offsetHeight);
}
