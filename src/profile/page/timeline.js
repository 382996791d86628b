// Each stream's kernels and copies, by the GPU's model or by this CPU's clock. Times are in nanoseconds.
const TIMELINE = { width: 1300, left: 190, right: 1290, top: 20, row: 26, mostTracks: 64 };

function duration(nanoseconds) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"]].find(([least]) => nanoseconds >= least) ?? [1e3, "µs"];
  return `${(nanoseconds / size).toLocaleString("en-US", { maximumFractionDigits: 3 })} ${unit}`;
}

function showTimeline() {
  const { tracks, names, cut_short: isCutShort } = profile.timeline;
  const spans = profile.timeline.spans.filter((span) => span[1] < TIMELINE.mostTracks).map(([name, track, call, bytes, ...times]) =>
    ({ name: names[name], track, bytes, kind: call === 0 ? "cool" : call <= 2 ? "warm" : "green", clocks: [times.slice(0, 2), times.slice(2)] }));
  const clocks = [
    { name: `Estimate for the ${profile.gpu.name}`,
      note: "Nothing here was measured on a GPU. Work starts as soon as streams, events and free engines allow, and takes its estimated time. Copies run at peak rates." },
    { name: "This CPU", note: "Measured on this CPU, with profiling on. These times say nothing about a GPU's." }];
  if (!spans.length) return show("timeline-readout", "The program gave its streams no work.");
  let clock = 0, chosen = 0, zoom = 1, start = 0, length = 1;
  const timesOf = (span) => span.clocks[clock];
  const place = (time) => clamp(TIMELINE.left + ((time - start) / length) * (TIMELINE.right - TIMELINE.left), TIMELINE.left, TIMELINE.right);
  const rowOf = (track) => TIMELINE.top + track * TIMELINE.row;

  function bar(span, kind) {
    const [left, right] = timesOf(span).map(place);
    return box(left, rowOf(span.track) + 2, Math.max(right - left, 2), TIMELINE.row - 4, kind);
  }

  function drawSpans() {
    const drawnUpTo = [];
    return spans.map((span) => {
      const [begin, end] = timesOf(span), left = place(begin), right = place(end);
      if (end < start || begin > start + length || right <= drawnUpTo[span.track]) return null;
      drawnUpTo[span.track] = Math.max(right, left + 2);
      const room = Math.floor((right - left - 6) / 6.5);
      return [bar(span, span.kind), room > 3 ? label(left + 4, rowOf(span.track) + 17, span.name.slice(0, room), "start", "strong") : null];
    });
  }

  function draw() {
    const whole = spans.reduce((last, span) => Math.max(last, timesOf(span)[1]), 1);
    const [begin, end] = timesOf(spans[chosen]), rows = Math.min(tracks.length, TIMELINE.mostTracks);
    length = whole / zoom;
    start = clamp((begin + end - length) / 2, 0, whole - length);
    const ticks = range(6).map((fifth) => start + (length * fifth) / 5).map((time, at) =>
      [rule(place(time), TIMELINE.top - 4, place(time), rowOf(rows)), label(place(time), 11, duration(time), at === 5 ? "end" : "start")]);
    show("timeline", picture(TIMELINE.width, rowOf(rows) + 2, "Each stream's work over time", ticks,
      tracks.slice(0, rows).map((name, track) => label(0, rowOf(track) + 17, name, "start", "strong")), drawSpans(), bar(spans[chosen], "chosen")));
    show("timeline-note", clocks[clock].note, isCutShort ? " Only the program's first calls are shown." : "",
      tracks.length > rows ? ` Only the first ${rows} streams are shown; --trace has all.` : "");
    choose(chosen);
  }

  function choose(index) {
    chosen = index;
    const span = spans[index], [begin, end] = timesOf(span);
    byId("timeline").querySelector(".chosen").replaceWith(bar(span, "chosen"));
    show("timeline-readout", html("b", {}, span.name), span.bytes ? `, ${counted(span.bytes, "byte")}` : "",
      `, in ${tracks[span.track]}: from ${duration(begin)}, for ${duration(end - begin)} ${clock ? "on this CPU" : "by the estimate"}.`);
  }

  function zoomBy(factor) {
    zoom = clamp(zoom * factor, 1, 2 ** 20);
    draw();
  }

  offer("clock", clocks.map(({ name }) => name), (index) => {
    clock = index;
    draw();
  });
  byId("zoom-in").onclick = () => zoomBy(2);
  byId("zoom-out").onclick = () => zoomBy(1 / 2);
  onArrows("timeline", (across, down) => {
    chosen = clamp(chosen + across + down, 0, spans.length - 1);
    draw();
  });
  onPointer("timeline", (x, y) => {
    const track = Math.floor((y - TIMELINE.top) / TIMELINE.row);
    const index = spans.findIndex((span) => span.track === track && place(timesOf(span)[0]) <= x && x <= place(timesOf(span)[1]) + 2);
    if (index >= 0 && x > TIMELINE.left + 2) choose(index);
  });
  draw();
}
