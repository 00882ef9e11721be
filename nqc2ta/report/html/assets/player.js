// Ties a trace's table, diagram and panes to one current step, and brings the page to life.

const KEYS = {
  ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit",
};

class Player {
  constructor(element) {
    const find = (this.find = (selector) => element.querySelector(selector));
    const run = (this.run = JSON.parse(find("script").textContent));
    const rows = (this.rows = [...find("tbody").rows].map(readRow));
    this.diagram = new Diagram(find(".diagram"), run, rows, (index) => this.select(index));
    const tasks = run.lanes.filter((lane) => lane.kind === "task").map((lane) => lane.name);
    this.source = new SourcePane(find(".source"), find(".file"), rows, tasks);
    this.automata = new AutomataPane(find(".automata"), find(".file"), rows, run.automata);
    this.current = rows.length - 1;
    element.classList.add("live");
    element.addEventListener("click", (event) => this.click(event.target));
    element.addEventListener("keydown", (event) => {
      if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this[KEYS[event.key]]();
    });
    // A stand-alone model often takes many steps at one instant, and is best known as a drawing.
    const instants = new Set(rows.map((row) => row.time)).size;
    if (run.end && (run.unit || instants > rows.length * 0.7)) this.toScale();
    else this.bySteps();
    if (run.unit) this.showSource();
    else this.showAutomata();
  }

  click(target) {
    const [button, row] = [target.closest("[data-do]"), target.closest("tbody tr")];
    if (button) this[button.dataset.do]();
    else if (row) this.select(row.sectionRowIndex);
  }

  select(index) {
    this.rows[this.current].element.classList.remove("current");
    this.current = clamp(index, 0, this.rows.length - 1);
    const row = this.rows[this.current], time = `${decimal(row.time)} ${this.run.unit}`;
    row.element.classList.add("current");
    reveal(row.element, this.find(".steps"));
    this.find("output").textContent = `step ${this.current + 1} of ${this.rows.length}, at ${time}`;
    this.diagram.select(this.current);
    this.pane.select(this.current);
  }

  press(action) {
    const button = this.find(`[data-do="${action}"]`);
    for (const each of button.parentElement.children) each.setAttribute("aria-pressed", each === button);
  }

  show(pane) {
    this.pane = pane;
    for (const each of [this.source, this.automata]) each.element.hidden = each !== pane;
    this.select(this.current);
  }

  first() { this.select(0); }
  back() { this.select(this.current - 1); }
  forward() { this.select(this.current + 1); }
  last() { this.select(Infinity); }
  zoomIn() { this.diagram.zoom(2); }
  zoomOut() { this.diagram.zoom(1 / 2); }
  fit() { this.diagram.look(0, Infinity); }
  toScale() { this.press("toScale"); this.diagram.use(TimeAxis); }
  bySteps() { this.press("bySteps"); this.diagram.use(StepAxis); }
  showSource() { this.press("showSource"); this.show(this.source); }
  showAutomata() { this.press("showAutomata"); this.show(this.automata); }
}

function readRow(element) {
  const { who, ...numbers } = element.dataset;
  const row = { element, who };
  for (const [name, value] of Object.entries(numbers)) row[name] = Number(value);
  return row;
}

/** What is folded away is built only when it is first seen. */
function buildWhatIsOpen() {
  const isOpen = (element) => !element.closest("details:not([open])");
  for (const element of document.querySelectorAll(".player:not(.live)")) {
    if (isOpen(element)) new Player(element);
  }
  for (const element of document.querySelectorAll("[data-drawing][open]:not(.live)")) {
    element.classList.add("live");
    element.append(drawing(element.dataset.drawing));
  }
}

document.addEventListener("toggle", buildWhatIsOpen, true);
buildWhatIsOpen();
