"""Our images and our rejections, compared with those of the real nqc."""

import re
import subprocess
from collections import Counter

import pytest

from checker.source import Source
from nqc2ta.nqc import CompileOptions, compile_source
from nqc2ta.nqc.api import load_api
from nqc2ta.rcx.image import image_bytes
from nqc2ta.rcx.opcodes import Target
from tests.nqc2ta.nqc_generator import check_seed
from tests.nqc2ta.nqc_oracle import assert_like_nqc, by_nqc, compare, needs_nqc

pytestmark = needs_nqc

RCX, RCX2 = CompileOptions(Target.RCX), CompileOptions(Target.RCX2)
OLD = [CompileOptions(target, old_api=True) for target in Target]
each_api = pytest.mark.parametrize("options", [RCX, RCX2, *OLD], ids=["RCX", "RCX2", "1", "1-RCX2"])

VALUES = ["5", "-300", "shared", "own", "Timer(1)", "Random(9)", "Message()", "own * 2 + shared"]


def api_of(options):
    return load_api(options.target, options.old_api)


def main_task(body):
    return f"int x, y, *p;\ntask main()\n{{\n{body}\n}}\n"


def names_in_header(options):
    """Every name that nqc's header defines for any brick: its macros, and its functions."""
    command = ["nqc", *(["-1"] if options.old_api else []), "-api"]
    header = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    macros = set(re.findall(r"^\s*#define\s+(\w+)", header, re.MULTILINE))
    return sorted(macros), sorted(set(re.findall(r"\bvoid\s+(\w+)\(", header)) - macros)


@each_api
@pytest.mark.parametrize("value", VALUES)
def test_every_api_call(tmp_path, options, value):
    api = api_of(options)
    sensor = "IN_2" if api.old else "SENSOR_2"
    lines = []
    for name in sorted(api.call_names):
        kinds = api.parameters(name).values()
        by_kind = {"port": lambda _: sensor, "any": lambda index: f"{value}{' + 1' * (index // 2)}"}
        arguments = (
            by_kind.get(kind, lambda index: str(0x123 + 37 * index))(index)
            for index, kind in enumerate(kinds)
        )
        lines.append(f"{name}({', '.join(arguments)});")
    body = "\n".join(lines)
    assert_like_nqc(tmp_path, f"int shared;\ntask main() {{ int own;\n{body}\n}}", options)


@each_api
def test_every_api_constant_and_reading(tmp_path, options):
    api = api_of(options)
    special = {"until", "wait", "SetEvent", "CMD_TYPE_TELL"}
    lines = []
    for name in sorted(api.macro_names - api.call_names - special):
        parameters = api.parameters(name)
        use = name if parameters is None else f"{name}({', '.join('2' for _ in parameters)})"
        lines.append(f"x = {use}; x = {use} / 65536;" if "__" in name else f"x = {use};")
    assert len(lines) > 35
    assert_like_nqc(tmp_path, main_task("\n".join(lines)), options)


@each_api
def test_the_api_has_the_names_that_nqc_has(tmp_path, options):
    macros, functions = names_in_header(options)
    assert len(macros) > 50
    probes = "".join(f"#ifdef {name}\nx = {index};\n#endif\n" for index, name in enumerate(macros))
    assert_like_nqc(tmp_path, main_task(probes), options)
    # nqc refuses to redefine a function, so this passes only if it has none that we lack.
    absent = [name for name in functions if name not in api_of(options).names]
    assert_like_nqc(
        tmp_path, "".join(f"void {name}() {{}}\n" for name in absent) + main_task(""), options
    )


# Each of these has a surprise in it.
ACCEPTED = {
    "every event source": "SetEvent(1, SENSOR_3, 0); SetEvent(2, Timer(3), 1);"
    " SetEvent(3, Message(), 14); SetEvent(4, Counter(2), 8);",
    "no octal, and overflow": "x = 010; x = 4294967297; x = 0x100000001; x = 1 << 33; x = 70000;",
    "negative division": "x = -7 / 2; x = -7 % 2; x = 7 % -2; x = -7 >> 1;",
    "impossible comparison": "if (x <= 32767 && y) x = 1; x = x >= -32768 ? 1 : 2;",
    "one side decides": "if (x++ && 0) y = 1; 0 && x++;",
    "leaked index": "int a[2]; x = a[y] + 1; x = a[y] * 2; repeat (2) x++;",
    "aliased element": "int a[2]; a[0] = x + a[0];",
    "empty array": "int a[0]; int b; b = 1;",
    "addresses": "int a[3]; p = &a[2]; p = &y; *p = *p + 1; x = @(&y); x = Indirect(&p);",
    "numbered variables": "@(3) = 1; @(3) += x; x = @(0x240003); x = @(0x2ffff);",
    "goto into dead code": "goto a; while (0) { a: x = 1; } if (1) goto b; else b: y = 2;",
    "label in an empty loop": "goto in; while (x) { in: ; }",
    "case in dead code": "switch (x) { if (0) { case 1: y = 1; } }",
    "leaving two guards": "while (x) monitor (1) { acquire (2) { break; } catch { return; } }",
    "two plain catches": "monitor (x) { y++; } catch { y = 1; } catch { y = 2; }",
    "empty asm": "asm { }; asm { , 0x50 }; asm { 0xff, 0xfe };",
    "no such source": "x = @(0x50000);",
    "digits after a directive's name": "#if1\nx = 1;\n#endif",
    "directive after code": "x = 1; #define A 2\ny = A;",
    "undef in a branch not taken": "#define A\n#if 0\n#undef A\n#endif\n#ifndef A\nx = 1;\n#endif",
    "wide condition": "#if 0x10000 * 0x10000\nx = 1;\n#endif",
    "macro that names a macro": "#define T Timer\nx = T(1);",
    "replaced constant": "#undef OUT_FWD\n#define OUT_FWD 0\nOnFwd(OUT_A); x = OUT_FWD;",
    "bad parameter list": "#define F(1) 2\nint F; F = 1;",
    "comments": "x = /* a\n*/ 1; // b \\\ny = 2; /*/ c **/ \x1a",
    "warnings": "#warning careful\n#pragma unheard of\n#pragma reserve 47\nint z; z = 1;",
}


@pytest.mark.parametrize("body", ACCEPTED.values(), ids=ACCEPTED)
def test_oddities(tmp_path, body):
    assert_like_nqc(tmp_path, main_task(body), RCX2)


@pytest.mark.parametrize("options", [RCX, RCX2], ids=["RCX", "RCX2"])
@pytest.mark.parametrize("head", ["if (x)", "while (x)", "repeat (3)", "for (;x;)"])
def test_jumps_at_the_edge_of_their_reach(tmp_path, options, head):
    sizes = [*range(112, 130), *range(246, 258)]
    body = "\n".join(f"{head} asm {{ {', '.join(['0x50'] * size)} }};" for size in sizes)
    assert_like_nqc(tmp_path, main_task(body), options)


def many(pattern, count):
    return "".join(pattern.format(number) for number in range(count))


REJECTED_BODIES = [
    "x = 1\n\ny = 2;",
    "x = y ? 1 : x ? 2 : 3;",
    "x = y = 1;",
    "float z;",
    "x = 1 +\nz\n+ 2;",
    "OnFwd(1 +\nx\n);",
    "Wait(1, 2);",
    "x = 1 << y;",
    "x = Timer(y);",
    "x = Timer(Timer(1));",
    "x = SensorValue(SENSOR_1);",
    "x = CMD_TYPE_TELL;",
    "x = Timer;",
    "until (x > 1;\nOff(OUT_A);",
    "x = Timer(1,\n2);",
    "SetSensor(0, SENSOR_TOUCH);",
    "SetEvent(1, x, 2);",
    "x += 70000;",
    "SENSOR_1 = 1;",
    "x + 1 = 2;",
    "int a[2]; a[0]++;",
    "int a[2]; x = a;",
    "x = y[1];",
    "x = *y;",
    "int a[y];",
    "int z;\nint z;",
    "break;",
    "switch (x) { case 1: continue; }",
    "case 1: ;",
    "switch (x) { case 1: ;\ncase 1: ; }",
    "switch (x) { case 40000: ; }",
    "goto nowhere;",
    "twice: ;\ntwice: ;",
    "start nobody;",
    "main();",
    "if (0) nothing();",
    "monitor (1) {\nmonitor (2) {} }",
    "acquire (1) {} catch {\nacquire (2) {} }",
    "asm { x };",
    "asm { $x : 4 };",
    "/* open",
    "#if 1",
    "#else",
    "#if 1\n#else\n#elif 1\n#endif",
    "#if defined x\n#endif",
    "#if true\n#endif",
    "#if\n#endif",
    "#if 0\n#error even here\n#endif",
    "#define OUT_A 1",
    "#define A 1\n#define A 1",
    "#define A-1",
    "#define A A\nx = A;",
    "#include <file>",
    '#include "absent.nqh"',
    "#line 3",
    "#pragma reserve 48",
    "#pragma init absent",
    "x = 'a';",
    "Sleep(1);",
    "SetLight(1);",
    many("int v{};\n", 46),
]
REJECTED_PROGRAMS = [
    "int x;",
    "task main() {}\ntask main()\n{\n}",
    "int f;\nvoid f() {}\ntask main() {}",
    "void Off() {}\ntask main() {}",
    "void f(int a,\nint a) {}\ntask main() {}",
    "void f() { f(); }\ntask main() { f(); }",
    "void f(const int a) {\na = 1; }\ntask main() {}",
    "void f(int &a) {}\ntask main() {\nf(1); }",
    "void f(int *a) {}\ntask main() { int b;\nf(b); }",
    "void f(const int n) {\nWait(SensorValue(n)); }\ntask main() {}",
    "void f() {\nbreak; }\ntask main() { while (1) f(); }",
    "sub s(int a) {}\ntask main() {}",
    "sub s() {}\nsub t() {\ns(); }\ntask main() {}",
    "sub s() {\nWait(__taskid); }\ntask t() { s(); }\ntask main() { s(); }",
    "sub s() { int a[9]; }\ntask main() { int b[8];\ns(); }",
    "int f() {}\ntask main() {}",
    "__res 2 tune { 1 };\ntask main() {}",
    many("int v{};\n", 33) + "task main() {}",
    many("task t{}() {{}}\n", 10) + "task main() {}",
    many("sub s{}() {{}}\n", 9) + "task main() {}",
]
REJECTED_ON_RCX = [
    *map(main_task, ["int a[2];", "x = *p;", "monitor (1) {}", "acquire (1) {}", "Timer(0) = 1;"]),
    main_task("SetPriority(1);"),
    main_task("PlayTone(x, 1);"),
    "sub s() {\nint a; }\ntask t() { s(); }\ntask main() { s(); }",
]


@pytest.mark.parametrize(
    ("text", "options"),
    [(text, RCX2) for text in [*map(main_task, REJECTED_BODIES), *REJECTED_PROGRAMS]]
    + [(text, RCX) for text in REJECTED_ON_RCX],
    ids=lambda value: (
        repr(value.removeprefix(main_task("")[:-3])[:30]) if isinstance(value, str) else ""
    ),
)
def test_rejections_are_on_the_same_line(tmp_path, text, options):
    assert_like_nqc(tmp_path, text, options, accepted=False)


def test_command_line_options(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "far.nqh").write_text('#include "near.nqh"\n#define FAR NEAR + GIVEN')
    (tmp_path / "near.nqh").write_text("#define NEAR 3\nint included;")
    options = CompileOptions(
        defines={"GIVEN": "2 * 4", "GONE": "1"},
        undefines=("GONE",),
        include_dirs=(tmp_path / "lib",),
    )
    text = '#include "far.nqh"\n' + main_task("#ifndef GONE\nx = FAR; y = __NQC__;\n#endif")
    assert_like_nqc(tmp_path, text, options)


@pytest.mark.parametrize("options", OLD, ids=["RCX", "RCX2"])
def test_old_syntax_compiles_like_the_rewritten_text(tmp_path, options):
    template = """
        int limit;
        {inline} nudge{p} {{ Rev(OUT_C, 2); Sleep(5); }}
        sub beep{p} {{ PlayNote(440, 5); }}
        task watch{p}{{ wait(IN_1 < limit); nudge(); beep(); }}
        task {main}{p}{{ Sensor(IN_1, IN_LIGHT); Fwd(OUT_A, 1); start watch; }}"""
    rewritten = tmp_path / "rewritten.nqc"
    rewritten.write_text(template.format(inline="void", main="main", p="()"))
    old = Source("old.nqc", template.format(inline="inline", main="MAIN", p=""))
    ours = compile_source(old, CompileOptions(options.target))
    assert image_bytes(ours.image) == by_nqc(rewritten, options).image


def test_the_samples(pytestconfig):
    samples = sorted((pytestconfig.rootpath / "samples").rglob("*.nqc"))
    assert samples
    assert [compare(path, RCX2) for path in samples] == [(True, None)] * len(samples)


def test_random_programs(tmp_path):
    counts = Counter()
    assert [each for seed in range(20) for each in check_seed(seed, tmp_path, counts)] == []
    assert counts["generated", "identical"] >= 16
    assert counts["damaged", "rejected alike"] >= 13
