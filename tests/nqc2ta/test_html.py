"""The HTML report, in a browser where there is one, and the terminal's timing diagram."""

import html
import json
import os
import random
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import pytest

from nqc2ta.report.html.layers import Arrow, Box, lay_out

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
ATTACK = "</script><img src=x onerror=\"document.title='hacked'\">"
LATE = "doze.nqc --query 'BUMPER == 1 --> !OUT_A.on within 100ms'"
FILES = {
    "doze.nqc": f"""\
#define BUMPER SENSOR_1 // {ATTACK}
#ifndef NAP
#define NAP 30
#endif
task main()
{{
    SetSensor(BUMPER, SENSOR_TOUCH);
    On(OUT_A); /* {ATTACK} */
    Wait(NAP);
    until (BUMPER == 1);
    Off(OUT_A);
}}
""",
    "doze.env.toml": 'button = { sensor = 1, min_press = "1s", first = "100ms", count = 1 }',
    "lamp.xta": """\
int[0, 2] flashes;
process Lamp() {
    clock x;
    state dark { x <= 5 }, lit { x <= 1 };
    init dark;
    trans dark -> lit { guard x >= 4 && flashes < 2; assign flashes++, x = 0; }, lit -> dark { };
}
system Lamp;
""",
}
# Works the page as a user would, and leaves what it saw in the document.
VISITOR = """<script type="module">
const player = document.querySelector(".player"), find = (what) => player.querySelector(what);
const texts = (what) => [...player.querySelectorAll(what)].map((each) => each.textContent);
const press = (action) => find(`[data-do=${action}]`).click();
const shade = () => Math.round(find(".shade rect").getBoundingClientRect().width);
const seen = { lanes: texts(".lane .name title"), caption: texts(".shade text") };
seen.shades = [shade()];
press("zoomIn");
seen.shades.push(shade());
press("first");
seen.lines = [...find("tbody").rows].map(() => {
  const line = find(".line.current").dataset.line;
  player.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  return Number(line);
});
seen.values = texts(".lane .value title");
press("showAutomata");
seen.locations = texts(".location.current .name");
seen.images = document.images.length;
document.body.replaceChildren(JSON.stringify(seen));
</script>"""


def page(nqc2ta, command, status):
    assert nqc2ta(f"{command} --html report.html").status == status
    return Path("report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(BROWSER is None, reason="there is no chromium on the PATH")
def test_a_trace_can_be_stepped_through_and_zoomed(nqc2ta, tmp_path):
    visited = tmp_path / "visited.html"
    visited.write_text(page(nqc2ta, LATE, 1) + VISITOR, encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1200,900 dump-dom"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [
        BROWSER,
        f"--user-data-dir={tmp_path / 'profile'}",
        *(f"--{f}" for f in flags.split()),
    ]
    dom = subprocess.run(
        [*command, visited.as_uri()], capture_output=True, encoding="utf-8", timeout=120, check=True
    ).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(\{.*\})</body>", dom)[1]))

    assert seen["lanes"] == ["BUMPER", "OUT_A", "main"]
    assert seen["caption"] == ["after a wait of 100 ms, the deadline is missed"]
    assert seen["shades"][1] == pytest.approx(2 * seen["shades"][0], abs=2)
    assert [line for line in dict.fromkeys(seen["lines"]) if line > 1] == [5, 7, 8, 9]
    assert seen["values"] == ["1", "forward", "line 9"]
    assert [name[:6] for name in seen["locations"]] == ["line10", "down"]
    assert seen["images"] == 0


def test_the_page_needs_no_other_file_and_keeps_text_as_text(nqc2ta):
    text = page(nqc2ta, f"{LATE} --explain", 1)
    assert not re.search(
        r"<img|<link|<[^>]*\bsrc=|@import|url\([^#]|https?://(?!www\.w3\.org)", text
    )
    assert text.count("</script>") == text.count("<script")
    assert "the motors stand still when Run is pressed" in text
    assert "eft out of the search" in text


def test_a_model_is_drawn(nqc2ta):
    text = html.unescape(page(nqc2ta, "lamp.xta --query 'E<> flashes == 2'", 0))
    labels = re.findall(r'<text class="(\w+)"[^>]*>(.*?)</text>', text)
    assert {("name", "lit"), ("invariant", "x <= 1"), ("guard", "x >= 4 && flashes < 2")} <= {
        *labels
    }
    (run,) = re.findall(r'<script type="application/json">(.*?)</script>', text)
    lanes = {lane["name"]: [mark[1] for mark in lane["marks"]] for lane in json.loads(run)["lanes"]}
    assert lanes == {"Lamp": ["dark", "lit", "dark", "lit"], "flashes": ["0", "1", "2"]}


def test_a_finding_has_its_lines_and_its_trace(nqc2ta):
    shutil.copy(Path(__file__).parents[2] / "samples" / "race_faulty.nqc", ".")
    text = page(nqc2ta, "race_faulty.nqc", 1)
    excerpts = re.findall(r'<pre class="excerpt">.*?</span>\s*(.*?;)', text)
    assert excerpts == ["taken = 1;", "until (taken == 0);"]
    assert "flag-lock" in text
    assert 'class="player"' in text


def test_a_constraint_is_given_with_an_example(nqc2ta):
    pytest.importorskip("z3")
    Path("slow.xta").write_text(
        "const int T = 4;\n" + FILES["lamp.xta"].replace("x >= 4", "x >= T")
    )
    text = page(nqc2ta, "slow.xta --param T --query 'A[] flashes == 0'", 1)
    assert "satisfied only for some values" in text
    assert re.search(r"For example, with <code>T = [0-5]</code>", text)


def test_a_sweep_is_a_map(nqc2ta, one_process):
    text = page(nqc2ta, f"{LATE} --find NAP=10..20:10", 0)
    assert re.findall(r'title="(NAP = \d+: [\w ]+)', text) == [
        "NAP = 10: satisfied",
        "NAP = 20: not satisfied",
    ]


def test_a_class_is_a_table(nqc2ta, one_process):
    Path("broken.nqc").write_text("task main() { <b>oops }")
    text = page(nqc2ta, f"broken.nqc {LATE}", 2)
    assert re.findall(r'href="#file-\d">(.*?)<', text) == ["broken.nqc", "doze.nqc"]
    assert "&lt;b&gt;oops" in text


@pytest.mark.parametrize("seed", range(20))
def test_no_two_boxes_of_a_drawing_overlap(seed):
    pick = random.Random(seed).randint
    nodes = [
        Box(half := pick(10, 60), half + pick(0, 50), pick(20, 60)) for _ in range(pick(1, 12))
    ]
    ends = {(pick(0, len(nodes) - 1), pick(0, len(nodes) - 1)) for _ in range(pick(0, 25))}
    arrows = [Arrow(a, b, Box(0, pick(1, 200), pick(0, 90))) for a, b in sorted(ends) if a != b]
    boxes = {*nodes, *(box for route in lay_out(nodes, arrows, 0) for box in route)}
    for a, b in combinations(boxes, 2):
        apart = a.x + a.right < b.x - b.left or b.x + b.right < a.x - a.left
        assert apart or a.y + a.height < b.y or b.y + b.height < a.y
    assert min(box.x - box.left for box in boxes) > 0


def test_the_terminal_diagram_lines_up_the_press_and_the_wait(nqc2ta):
    lanes = dict(
        re.findall(r"^  (BUMPER|OUT_A|main|the wait) +([_|[].*)$", out := nqc2ta(LATE).out, re.M)
    )
    assert re.fullmatch(r"_{35,36}#+", lanes["BUMPER"])
    assert len(lanes["the wait"]) == lanes["BUMPER"].count("#")
    assert re.fullmatch(r"_+\|forward=+", lanes["OUT_A"])
    assert re.search(r"\|9~+$", lanes["main"])
    assert out.isascii()
