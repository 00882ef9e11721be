// The timing diagram. A mark is [position, text, activity, detail], as in timeline.py.

const LANE = 32, TOP = 28, RULER = 26, MARGIN = 14, CHARACTER = 7.9;
const ACTIVITIES = ["resting", "asleep", "active"];

/** Where things stand from left to right when equal distances are equal times. */
class TimeAxis {
  constructor(run, rows) {
    this.length = run.end || 1;
    this.ofPosition = (position) => run.times[position];
    this.ofTime = (time) => time;
    this.ofRow = (index) => rows[index].time;
    this.finest = Math.min(this.length, 0.2);
  }

  ticks(from, to, count) {
    const roughly = (to - from) / count, power = 10 ** Math.floor(Math.log10(roughly));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= roughly);
    const ticks = [];
    for (let n = Math.ceil(from / step); n * step <= to; n++) ticks.push([n * step, n * step]);
    return ticks;
  }
}

/** Likewise when every row of the table gets the same room, however brief it is. */
class StepAxis {
  constructor(run, rows) {
    this.rows = rows;
    this.length = rows.length;
    this.ofPosition = (position) => position && 1 + countWhile(rows, (row) => row.position < position);
    this.ofTime = (time) => Math.max(1, countWhile(rows, (row) => row.time <= time));
    this.ofRow = (index) => index + 1;
    this.finest = Math.min(this.length, 4);
  }

  ticks(from, to, count) {
    const step = Math.ceil((to - from) / count), ticks = [];
    for (let n = step * Math.ceil(Math.max(from, 1) / step); n <= to; n += step) {
      ticks.push([n, this.rows[n - 1].time]);
    }
    return ticks;
  }
}

class Diagram {
  constructor(element, run, rows, onPick) {
    Object.assign(this, { element, run, rows, onPick, current: 0 });
    const longest = run.lanes.reduce((most, lane) => Math.max(most, lane.name.length), 4);
    this.left = CHARACTER * (Math.min(longest, 26) + 13) + MARGIN;
    this.bottom = TOP + LANE * run.lanes.length;
    element.setAttribute("height", this.bottom + RULER);
    element.addEventListener("pointerdown", (event) => this.dragOrPick(event));
    element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(element);
  }

  use(Axis) {
    this.axis = new Axis(this.run, this.rows);
    this.look(0, this.axis.length);
  }

  look(from, span) {
    this.span = clamp(span, this.axis.finest, this.axis.length);
    this.from = clamp(from, 0, this.axis.length - this.span);
    this.draw();
  }

  zoom(factor, around = this.axis.ofRow(this.current)) {
    const span = clamp(this.span / factor, this.axis.finest, this.axis.length);
    const share = clamp((around - this.from) / this.span, 0, 1);
    this.look(around - share * span, span);
  }

  select(index) {
    this.current = index;
    const at = this.axis.ofRow(index), inView = at >= this.from && at <= this.from + this.span;
    this.look(inView ? this.from : at - this.span / 2, this.span);
  }

  get width() {
    return Math.max(this.element.getBoundingClientRect().width - this.left - MARGIN, 100);
  }

  under(event) {
    const x = event.clientX - this.element.getBoundingClientRect().left;
    return this.from + ((x - this.left) / this.width) * this.span;
  }

  wheel(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), this.under(event));
    else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    else this.look(this.from + (event.deltaX / this.width) * this.span, this.span);
    event.preventDefault();
  }

  dragOrPick(press) {
    const from = this.from, done = new AbortController(), options = { signal: done.signal };
    let dragged = false;
    window.addEventListener("pointermove", (event) => {
      const distance = event.clientX - press.clientX;
      dragged ||= Math.abs(distance) > 4;
      if (dragged) this.look(from - (distance / this.width) * this.span, this.span);
    }, options);
    window.addEventListener("pointercancel", () => done.abort(), options);
    window.addEventListener("pointerup", () => {
      done.abort();
      if (dragged) return;
      const at = this.under(press), away = (index) => Math.abs(this.axis.ofRow(index) - at);
      this.onPick(this.rows.reduce((best, _, index) => (away(index) <= away(best) ? index : best), 0));
    }, options);
  }

  draw() {
    const { run, left, width } = this;
    this.x = (at) => left + clamp((at - this.from) / this.span, 0, 1) * width;
    const inView = (at) => at >= this.from && at <= this.from + this.span * 1.000001;
    const cursor = this.axis.ofRow(this.current), end = this.axis.ofRow(this.rows.length - 1);
    const lanes = svg("g");
    run.lanes.forEach((lane, index) => lanes.append(this.lane(lane, TOP + LANE * index)));
    const parts = [this.ruler(), this.shade(end), lanes, ...this.borders(), ...this.messages(inView)];
    if (inView(end)) parts.push(this.line(end, run.fails ? "ending fails" : "ending"));
    if (inView(cursor)) parts.push(this.line(cursor, "cursor"));
    this.element.replaceChildren(...parts);
  }

  /** Between the lanes of one brick and those of the next. */
  *borders() {
    const { lanes } = this.run;
    for (let n = 1; n < lanes.length; n++) {
      const y = TOP + LANE * n, x2 = this.left + this.width;
      if (lanes[n].brick !== lanes[n - 1].brick) yield svg("line", { class: "border", x1: MARGIN, x2, y1: y, y2: y });
    }
  }

  /** An arrow from where a message is sent to the brick that it is for. That of a lost one has no head. */
  *messages(inView) {
    const { lanes } = this.run;
    for (const { route, listener, value, sent, over, is_lost } of this.run.messages) {
      const from = lanes.findIndex((lane) => lane.name === route);
      const inbox = lanes.findIndex((lane) => lane.name === `${listener}.Message()`);
      const to = inbox >= 0 ? inbox : lanes.findIndex((lane) => lane.brick === listener);
      const [start, stop] = [sent, over].map((position) => this.axis.ofPosition(position));
      if (to < 0 || !inView(start) || !inView(stop)) continue;
      const [y1, y2] = [from, to].map((lane) => TOP + LANE * (lane + 0.5)), x2 = this.x(stop);
      yield svg("g", { class: is_lost ? "flight lost" : "flight" },
        svg("title", {}, `${route}: ${value}${is_lost ? ", lost" : ""}`),
        svg("line", { x1: this.x(start), y1, x2, y2 }),
        is_lost ? svg("text", { x: x2, y: y2 + 7 }, "×") : "");
    }
  }

  line(at, kind) {
    return svg("line", { class: kind, x1: this.x(at), x2: this.x(at), y1: TOP - 6, y2: this.bottom + 4 });
  }

  ruler() {
    const y = this.bottom + 19, ruler = svg("g", { class: "ruler" });
    ruler.append(svg("text", { x: MARGIN, y }, this.run.unit || "time"));
    for (const [at, time] of this.axis.ticks(this.from, this.from + this.span, this.width / 85)) {
      const side = this.x(at) > this.left + this.width - 20 ? "end" : "middle";
      ruler.append(this.line(at, "grid"), svg("text", { x: this.x(at), y, "text-anchor": side }, decimal(time)));
    }
    return ruler;
  }

  /** The wait for a reply, or else the part of the run that repeats, with how the run ends. */
  shade(end) {
    const { run, axis } = this, waits = run.waitingSince !== null;
    const shade = svg("g", { class: run.fails ? "shade fails" : "shade" });
    if (waits || run.loopStart !== null) {
      const x = this.x(waits ? axis.ofTime(run.waitingSince) : axis.ofPosition(run.loopStart + 1));
      shade.append(svg("rect", { x, y: TOP - 6, width: this.x(end) - x, height: this.bottom - TOP + 10 }));
    }
    const waited = waits ? `after a wait of ${decimal(run.end - run.waitingSince)} ${run.unit}`.trim() + ", " : "";
    const caption = waited + run.ending + (end > this.from + this.span * 1.000001 ? " →" : "");
    shade.append(svg("text", { x: this.x(end), y: TOP - 12, "text-anchor": "end" }, caption));
    return shade;
  }

  lane(lane, top) {
    const position = this.rows[this.current].position, middle = top + LANE / 2 + 4;
    const now = lane.marks[countWhile(lane.marks, (mark) => mark[0] <= position) - 1];
    const value = lane.kind === "task" ? (now[1] ? `line ${now[1]}` : "") : now[1];
    const group = svg("g", { class: `lane ${lane.kind}` },
      svg("text", { class: "name", x: MARGIN, y: middle }, svg("title", {}, lane.name), cut(lane.name, 26)),
      svg("text", { class: "value", x: this.left - 8, y: middle }, svg("title", {}, value), cut(value, 11)),
      svg("line", { class: "floor", x1: this.left, x2: this.left + this.width, y1: top + LANE - 5, y2: top + LANE - 5 }));
    for (const piece of this.pieces(lane.marks)) group.append(this.piece(lane, piece, top));
    return group;
  }

  /** The marks in view. Neighbours that are each too narrow to see become one crowded piece. */
  *pieces(marks) {
    const start = (mark) => this.axis.ofPosition(mark[0]);
    let crowd = null;
    for (let n = Math.max(countWhile(marks, (mark) => start(mark) <= this.from) - 1, 0); n < marks.length; n++) {
      if (start(marks[n]) > this.from + this.span) break;
      const x = this.x(start(marks[n])), stop = this.x(marks[n + 1] ? start(marks[n + 1]) : Infinity);
      if (stop - x < 2) {
        crowd = { x: crowd?.x ?? x, width: Math.max(stop - (crowd?.x ?? x), 2) };
        continue;
      }
      yield { x, width: stop - x, mark: marks[n] };
      if (crowd) yield crowd;
      crowd = null;
    }
    if (crowd) yield crowd;
  }

  piece(lane, { x, width, mark }, top) {
    const box = { x, width, y: top + 5, height: LANE - 10 };
    if (!mark) return svg("rect", { ...box, class: "crowd" }, svg("title", {}, "brief changes: zoom in"));
    const [position, text, activity, detail] = mark;
    const full = detail ? `${text}: ${detail}` : text, room = Math.floor((width - 8) / CHARACTER);
    const since = `from ${decimal(this.run.times[position])} ${this.run.unit}`;
    const group = svg("g", { class: ACTIVITIES[activity], "data-text": text },
      svg("title", {}, `${full} ${since}`), svg("rect", { ...box, rx: lane.is_binary ? 0 : 4 }));
    // A number that is cut short would be another number.
    if (room >= (/\d/.test(text) ? text.length : Math.min(text.length, 3))) {
      const label = cut(room < text.length + 6 ? text : full, room);
      group.append(svg("text", { x: x + 5, y: top + LANE / 2 + 4 }, label));
    }
    return group;
  }
}

function cut(text, length) {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}
