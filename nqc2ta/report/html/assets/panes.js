// The panes beside the table of steps: the source, and the automata.

const SOURCES = JSON.parse(document.getElementById("sources").textContent);
const LINES_AROUND = 300;
const KEYWORDS = "task|sub|void|int|const|if|else|while|until|repeat|do|for|start|stop|return|" +
  "process|state|init|trans|guard|sync|assign|select|clock|chan|bool|system";
const TOKEN = new RegExp(`(//.*|# .*)|(#\\w+|\\b(?:${KEYWORDS})\\b|^\\[+\\w+\\]+)`);

function coloured(line) {
  const kinds = ["", "comment", "keyword"];
  return line.slice(0, 400).split(TOKEN).flatMap((text, n) => (text ? html("span", { class: kinds[n % 3] }, text) : []));
}

class SourcePane {
  constructor(element, caption, rows, tasks) {
    Object.assign(this, { element, caption, rows, tasks });
  }

  /** Shows the row's line or else the program's latest, and tags where everyone else in that file has got to. */
  select(index) {
    const placed = (row) => row.source !== undefined;
    const past = this.rows.slice(0, index + 1).filter(placed);
    const ofTask = past.findLast((row) => row === this.rows[index] || this.tasks.includes(row.who));
    const latest = ofTask ?? past.at(-1) ?? this.rows.find(placed);
    if (!latest) return;
    const places = new Map(past.map((row) => [row.who, row]));
    const here = [...places.values()].filter((row) => row.source === latest.source);
    const source = SOURCES[latest.source], first = Math.max(latest.line - LINES_AROUND, 1);
    source.lines ??= source.text.trimEnd().split("\n");
    const lines = source.lines.slice(first - 1, latest.line + LINES_AROUND).map((text, offset) => {
      const number = first + offset, present = here.filter((row) => row.line === number);
      const state = present.includes(latest) ? "line current" : present.length ? "line visited" : "line";
      return html("div", { class: state, "data-line": number }, ...coloured(text),
        ...present.map((row) => html("b", {}, row.who)));
    });
    this.caption.textContent = source.name;
    this.element.replaceChildren(...lines);
    if (lines[latest.line - first]) reveal(lines[latest.line - first], this.element);
  }
}

class AutomataPane {
  constructor(element, caption, rows, automata) {
    Object.assign(this, { element, caption, rows, automata });
  }

  /** A move is [position, source, target]. */
  select(index) {
    this.figures ??= this.automata.map((automaton) => this.element.appendChild(
      html("figure", {}, html("figcaption", {}, automaton.name), drawing(automaton.drawing))));
    this.caption.textContent = "";
    for (const lit of this.element.querySelectorAll(".current")) lit.classList.remove("current");
    const { position, who } = this.rows[index];
    this.automata.forEach(({ name, moves, initial }, number) => {
      const move = moves[countWhile(moves, (each) => each[0] <= position) - 1];
      const find = (selector) => this.figures[number].querySelector(selector);
      const location = find(`[data-location="${move ? move[2] : initial}"]`);
      location?.classList.add("current");
      if (move?.[0] === position) find(`[data-edge="${move[1]}-${move[2]}"]`)?.classList.add("current");
      if (location && name === who) reveal(location, this.element);
    });
  }
}
