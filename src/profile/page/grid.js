// The grid's blocks, a block's threads by warp, and the arithmetic that places the chosen thread.
const CELL = 14, MOST_COLUMNS = 32, MOST_ROWS = 16;

function indexArithmetic({ grid, block }, blockIndex, thread) {
  const threadIndex = coordinates(thread, block);
  const axes = range(3).filter((axis) => axis === 0 || grid[axis] * block[axis] > 1);
  const globals = axes.map((axis) => {
    const name = "xyz"[axis];
    return `${name} = blockIdx.${name} * blockDim.${name} + threadIdx.${name}\n` +
      `  = ${blockIndex[axis]} * ${block[axis]} + ${threadIndex[axis]} = ${blockIndex[axis] * block[axis] + threadIndex[axis]}`;
  });
  const [x, y, z] = threadIndex;
  const linear = block[2] > 1 ? `${x} + ${block[0]} * (${y} + ${block[1]} * ${z}) = ` : block[1] > 1 ? `${x} + ${block[0]} * ${y} = ` : "";
  return [`blockIdx  = (${blockIndex.join(", ")})`, `threadIdx = (${threadIndex.join(", ")})`, "", ...globals, "",
    `number in the block = ${linear}${thread}`,
    `warp = ${thread} / 32 = ${Math.floor(thread / WARP)}`, `lane = ${thread} % 32 = ${thread % WARP}`].join("\n");
}

const chosenCell = (at, columns) => box((at % columns) * CELL + 1, Math.floor(at / columns) * CELL + 1, CELL, CELL, "chosen");

function drawCells(name, count, columns, kindOf) {
  const cells = range(count).map((at) => box((at % columns) * CELL + 1, Math.floor(at / columns) * CELL + 1, CELL, CELL, kindOf(at)));
  return picture(Math.max(columns, MOST_COLUMNS) * CELL + 2, Math.ceil(count / columns) * CELL + 2, name, cells, chosenCell(0, columns));
}

function moveChoice(id, at, columns) {
  byId(id).querySelector(".chosen").replaceWith(chosenCell(at, columns));
}

function onCell(id, columns, count, choose) {
  onPointer(id, (x, y) => {
    const column = Math.floor((x - 1) / CELL), at = Math.floor((y - 1) / CELL) * columns + column;
    if (column >= 0 && column < columns && at >= 0 && at < count) choose(at);
  });
}

/** The part of a grid that is drawn: a page of a 1-D grid in rows, or of one layer of any other. */
function pageOfGrid(grid, [x, y, z]) {
  const pageStart = (index, size) => index - (index % size);
  if (grid[1] === 1) {
    const first = pageStart(x, MOST_COLUMNS * MOST_ROWS);
    return { columns: MOST_COLUMNS, count: Math.min(grid[0] - first, MOST_COLUMNS * MOST_ROWS), chosen: x - first,
             blockAt: (at) => [first + at, 0, z] };
  }
  const left = pageStart(x, MOST_COLUMNS), top = pageStart(y, MOST_ROWS), columns = Math.min(grid[0] - left, MOST_COLUMNS);
  return { columns, count: columns * Math.min(grid[1] - top, MOST_ROWS), chosen: (y - top) * columns + x - left,
           blockAt: (at) => [left + (at % columns), top + Math.floor(at / columns), z] };
}

function showGrid(view) {
  const { grid, block } = view, threads = volume(block), warps = view.occupancy.warps_per_block;
  const columns = block[0] === threads || block[0] > 2 * WARP || threads / block[0] > 2 * WARP ? WARP : block[0];
  let blockIndex = [0, 0, 0], thread = 0, drawnPage = "";

  function chooseBlock(index) {
    blockIndex = index.map((value, axis) => clamp(Math.trunc(value) || 0, 0, grid[axis] - 1));
    const page = pageOfGrid(grid, blockIndex), extent = `(${page.blockAt(0)}) to (${page.blockAt(page.count - 1)})`;
    if (extent !== drawnPage) {
      drawnPage = extent;
      show("blocks", drawCells("The grid's blocks", page.count, page.columns, () => "green"));
      show("blocks-caption", `The grid: ${shapeText(grid)} ${volume(grid) > 1 ? "blocks" : "block"}`, page.count < volume(grid) ? `; shown are ${extent}` : "");
      onCell("blocks", page.columns, page.count, (at) => chooseBlock(page.blockAt(at)));
    }
    moveChoice("blocks", page.chosen, page.columns);
    inputs.forEach((input, axis) => (input.value = blockIndex[axis]));
    chooseThread(thread);
  }

  function chooseThread(linear) {
    thread = clamp(linear, 0, threads - 1);
    moveChoice("threads", thread, columns);
    show("arithmetic", indexArithmetic(view, blockIndex, thread));
  }

  const inputs = grid.map((size) => html("input", { type: "number", min: 0, max: size - 1,
    change: () => chooseBlock(inputs.map((input) => input.valueAsNumber)) }));
  show("block-inputs", inputs.map((input, axis) => (grid[axis] > 1 ? html("label", { class: "note" }, `blockIdx.${"xyz"[axis]} `, input) : null)));
  show("threads", drawCells("A block's threads", warps * WARP, columns, (at) => (at >= threads ? "unused" : Math.floor(at / WARP) % 2 ? "warm" : "cool")));
  const idle = view.occupancy.idle_lanes_per_block;
  show("threads-caption", `Each block: ${shapeText(block)} ${threads > 1 ? "threads" : "thread"} in ${counted(warps, "warp")}, in alternate colours`,
    idle ? `; ${counted(idle, "dashed lane")} with no thread` : "");
  onCell("threads", columns, threads, chooseThread);
  onArrows("threads", (across, down) => chooseThread(thread + across + down * columns));
  onArrows("blocks", (across, down) => {
    const [x, y, z] = blockIndex;
    chooseBlock(grid[1] === 1 ? [x + across + down * MOST_COLUMNS, 0, z] : [x + across, y + down, z]);
  });
  chooseBlock(blockIndex);
}
