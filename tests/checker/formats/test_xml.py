"""Reading UPPAAL's .xml format."""

import pytest

from checker.formats import own_queries
from checker.model.network import Urgency
from checker.source import InputError
from tests.checker.formats.reading import fault, read, verdicts


def document(guard="x &gt;= 2", declaration="clock x;", doctype="", formula="E&lt;&gt; P.end"):
    return f"""<?xml version="1.0" encoding="utf-8"?>{doctype}
<nta><declaration>{declaration}</declaration>
  <template><name> P </name>
    <location id="a"><urgent/><label kind="exponentialrate">0.5</label></location>
    <location id="b"><label kind="invariant">x&lt;=3</label></location>
    <location id="c"><name>end</name></location>
    <init ref="a"/>
    <transition controllable="false"><source ref="a"/><target ref="b"/></transition>
    <transition><source ref="b"/><target ref="c"/><label kind="select"/>
      <label kind="guard">{guard}</label><label kind="comments">größer</label></transition>
  </template>
  <system>system P;</system>
  <queries><query><formula/></query><query><formula>{formula}</formula></query></queries>
</nta>"""


def read_xml(text):
    return read(text, ".xml")


def test_a_model_with_its_queries():
    model = read_xml(document(formula="E&lt;&gt; P.end\n and x &lt; 2"))
    (process,) = model.network.processes
    assert process.locations[0].urgency is Urgency.URGENT
    assert (process.edges[1].span.line, process.edges[1].comment) == (9, "größer")
    assert [query.text for query in own_queries(model)] == ["E<> P.end and x < 2"]
    assert verdicts(model, "E<> P.end", "E<> P.end && x < 2") == [True, False]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (document("x &gt; 1 &amp;&amp;\n /* é */ x &lt; @@limit"), "'limit' is not declared"),
        (document("<![CDATA[x < 1 && @@y]]>"), "'y' is not declared"),
        (document(declaration="clock x;&#10;\n\nint @@x;"), "already declared"),
        (document("x <@@ 1"), "bad XML"),
        (document().replace('<target ref="c"/>', '@@<target ref="d"/>'), "not a location"),
        (document().replace("<name>end", "<name>@@the end"), "not a valid name"),
        (document("x @@<b/>"), "holds only text"),
        ("@@<html/>", "not an UPPAAL model"),
    ],
    ids=range(8),
)
def test_faults_have_their_true_place(text, said):
    assert said in fault(text, read_xml)


@pytest.mark.parametrize(
    ("version", "is_loose"), [("1_0", True), ("1_1", True), ("1_2", False), ("1_6", False)]
)
def test_the_dtd_says_how_not_binds(version, is_loose):
    model = read_xml(document(doctype=f"<!DOCTYPE nta SYSTEM 'flat-{version}.dtd'>"))
    assert verdicts(model, "E<> not false && false") == [is_loose]


@pytest.mark.parametrize(
    "doctype",
    [
        "<!DOCTYPE nta [<!ENTITY e SYSTEM '{folder}/guard.txt'>]>",
        "<!DOCTYPE nta SYSTEM '{folder}/entities.dtd'>",
        "<!DOCTYPE nta [<!ENTITY e 'true'>]>",
    ],
)
def test_no_entity_is_ever_expanded(doctype, tmp_path):
    (tmp_path / "guard.txt").write_text("true")
    (tmp_path / "entities.dtd").write_text("<!ENTITY e 'true'>")
    with pytest.raises(InputError, match="entities such as 'e'"):
        read_xml(document("&e;", doctype=doctype.format(folder=tmp_path)))
