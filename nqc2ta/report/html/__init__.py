"""A report as one web page that needs no other file."""

from importlib import resources
from itertools import product

import jinja2

from nqc2ta.report import Report, Status, gradebook
from nqc2ta.report.findings_text import tally
from nqc2ta.report.grid import point_box
from nqc2ta.report.html.automata import LINE
from nqc2ta.report.html.page import Page
from nqc2ta.report.lines import counted, sentence
from nqc2ta.report.pulses import pulse_hint
from nqc2ta.report.story_text import asides


def as_html(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = Page(lambda drawing: templates.get_template("automaton.svg").render(drawing=drawing))
    helpers = (asides, counted, point_box, product, pulse_hint, sentence, tally, _asset)
    templates.globals |= {each.__name__.lstrip("_"): each for each in helpers}
    templates.globals |= {"page": page, "gradebook": gradebook, "Status": Status, "LINE": LINE}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(report=report)


def _asset(name: str) -> str:
    return (resources.files(__name__) / "assets" / name).read_text("utf-8")
