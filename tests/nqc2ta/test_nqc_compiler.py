"""What the compiler gives besides bytes, and what it says about bad input. Needs no nqc."""

import pytest

from checker.source import InputError, Source, remembering
from nqc2ta.nqc import CompileOptions, Meaning, compile_file, compile_source, limits
from nqc2ta.rcx.opcodes import Opcode, OperandSource, Relation, Target
from nqc2ta.rcx.program import Operand, Variable
from nqc2ta.rcx.targets import parse_target


def compiled(text, **options):
    return compile_source(Source("test.nqc", text), CompileOptions(**options))


def fault(text, **options):
    with pytest.raises(InputError) as failure:
        compiled(text, **options).program  # noqa: B018
    return failure.value.diagnostics[0]


def constant(value):
    return Operand(OperandSource.CONSTANT, value)


def test_bytes_and_their_decoding():
    text = "task main() { until (SENSOR_2 > 40); OnRev(OUT_B); Wait(-2); }"
    main = compiled(text).program.tasks[0]
    assert main.code.hex(" ") == (
        "13 07 02 07 e1 87 95 42 09 28 00 01 fa ff e1 02 21 82 43 02 fe ff"
    )
    _, _, poll, _, on, wait = main.instructions
    sensor = Operand(OperandSource.SENSOR_VALUE, 1)
    assert poll.operands == (constant(40), constant(Relation.GREATER_OR_EQUAL), sensor)
    assert (poll.opcode, poll.address, poll.target) == (Opcode.TEST_FAR, 6, 6)
    assert (on.opcode, on.operands) == (Opcode.SET_OUTPUT, (constant(2), constant(2)))
    assert wait.operands == (constant(-2),)
    assert wait.next_address == main.end


def test_each_instruction_points_at_the_users_line():
    text = """\
        int count = 1;
        #define HALT Off(OUT_A); Off(OUT_B)
        void pause(int ticks) {
            Wait(ticks);
        }
        task main() {
            while (count < 3) {
                OnFwd(OUT_A);
                pause(5);
                HALT;
            }
            do {
                count++;
            } while (count);
        }"""
    instructions = compiled(text).program.tasks[0].instructions
    assert [(each.opcode.mnemonic, each.span.line) for each in instructions] == [
        *[("setv", 1), ("pwr", 6), ("dir", 6), ("jmp", 7), ("dir", 8), ("out", 8)],
        *[("setv", 9), ("wait", 4), ("out", 10), ("out", 10), ("chkl", 7)],
        *[("sumv", 13), ("chkl", 14)],
    ]
    call = instructions[4].span
    assert call.source.line(8)[call.column - 1 : call.end_column - 1] == "OnFwd(OUT_A)"


def test_a_routine_reaches_to_its_closing_brace():
    span = compiled("\ntask main()\n{\n  Wait(1);\n }").program.tasks[0].span
    assert (span.line, span.end_line, span.end_column) == (2, 5, 3)


def test_spans_in_an_included_file(tmp_path):
    (tmp_path / "moves.nqh").write_text("\nvoid halt() { Off(OUT_A); }")
    (tmp_path / "main.nqc").write_text('#include "moves.nqh"\ntask main() { halt(); }')
    program = compile_file(tmp_path / "main.nqc", CompileOptions()).program
    span = program.tasks[0].instructions[-1].span
    assert (span.source, span.line) == (program.sources[1], 2)
    assert span.source.name == str(tmp_path / "moves.nqh")


def test_variables_have_their_slots():
    text = "int a, b[3], c; sub s() { int i; } task t() { int j[2]; } task main() { int k; }"
    program = compiled(text).program
    assert program.globals == (Variable("a", 0), Variable("b", 1, 3), Variable("c", 4))
    assert program.locals_by_task == {"main": (Variable("k", 47),), "t": (Variable("j", 46, 2),)}
    assert program.subroutines[0].locals == (Variable("i", 32),)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1") + b"\x1a",
    ],
    ids=["CRLF", "CR", "BOM", "DOS"],
)
def test_files_as_people_save_them(tmp_path, encode):
    text = "// größer\n#define T \\\n 5\ntask main() {\n Wait(T);\n}"
    (tmp_path / "saved.c").write_bytes(encode(text))
    main = compile_file(tmp_path / "saved.c", CompileOptions()).program.tasks[0]
    assert main.code == compiled(text).program.tasks[0].code
    assert main.instructions[-1].span.line == 5


def test_an_override_replaces_the_body_of_a_define():
    text = "#define N {}\nint x;\ntask main() {{ x = 5 -N;\n#if N < 0\nx++;\n#endif\n}}"
    changed = compiled(text.format(1), overrides={"N": -2, "ABSENT": 1})
    assert changed.program.tasks[0].code == compiled(text.format("(-2)")).program.tasks[0].code
    assert changed.overridden == {"N"}


def test_remembered_files_need_no_disk(tmp_path):
    header, program, files = tmp_path / "a.nqh", tmp_path / "a.nqc", {}
    header.write_text("int kept;")
    program.write_text('#include "a.nqh"\ntask main() {}')
    for _ in range(2):
        with remembering(files):
            assert compile_file(program, CompileOptions()).image.globals[0].name == "kept"
        header.unlink(missing_ok=True)
        program.unlink(missing_ok=True)
    assert set(files) == {str(header), str(program)}


def test_old_syntax_is_recognised():
    result = compiled("#define SOUND_UP 3\ntask MAIN{ Fwd(OUT_A,1); Sleep(SOUND_UP); }")
    main = result.program.tasks[0]
    assert (main.name, main.code.hex(" ")) == ("MAIN", "e1 81 21 81 13 01 02 01 43 02 03 00")
    assert "`task main()` and -1" in result.remarks[0]


def test_old_syntax_that_is_switched_off_changes_nothing():
    result = compiled("#if 0\ntask MAIN { Sleep(1); }\n#endif\ntask main() { }")
    assert result.remarks == ()
    assert len(result.program.tasks[0].instructions) == 2


def test_warnings_become_remarks():
    remarks = compiled("#warning low battery\n#pragma fast\ntask main() {}").remarks
    assert remarks[0] == "test.nqc:1:1: #warning low battery"
    assert remarks[1].startswith("test.nqc:2:1: this #pragma")


MACROS = """
    int spare, speed, table[3];
    #define EYE SENSOR_2
    #define LEFT (OUT_A)
    #define DRIVE LEFT
    #define BOTH OUT_A + OUT_C
    #define ONE 1
    #define CLOCK Timer(ONE)
    #define PACE speed
    #define LAST table[2]
    #define BEYOND table[3]
    #define SUM speed + 1
    #define HALT Off(OUT_A);
    #define LOOP LOOP
    #define EMPTY
    #define TWICE(x) x * 2
    task main() {}"""


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("EYE", Meaning(Operand(OperandSource.SENSOR_VALUE, 1), "SENSOR_2")),
        ("DRIVE", Meaning(constant(1), "OUT_A")),
        ("OUT_A", Meaning(constant(1), "OUT_A")),
        ("ONE", Meaning(constant(1))),
        ("BOTH", Meaning(constant(5))),
        ("CLOCK", Meaning(Operand(OperandSource.TIMER, 1))),
        ("PACE", Meaning(Operand(OperandSource.VARIABLE, 1))),
        ("LAST", Meaning(Operand(OperandSource.VARIABLE, 4))),
        *((name, None) for name in ["BEYOND", "SUM", "HALT", "LOOP", "EMPTY", "TWICE", "speed"]),
    ],
)
def test_what_a_macro_stands_for(name, meaning):
    assert compiled(MACROS).macros.resolve(name) == meaning


def test_names_to_suggest():
    names = compiled(MACROS).macros.names()
    assert {"EYE", "OUT_A"} <= set(names)
    assert not {"TWICE", "Timer", "__RCX"} & set(names)


@pytest.mark.parametrize(
    ("text", "place", "message", "hint"),
    [
        ("int delay;\ntask main() { Wait(dealy); }", "2:20", "'dealy' is not defined", "'delay'"),
        ("task main() { until (SENSOR1); }", "1:22", "'SENSOR1'", "'SENSOR_1'"),
        ("task main() { OnFWD(OUT_A); }", "1:15", "function 'OnFWD'", "'OnFwd'"),
        ("task main() { start mian; }", "1:15", "task 'mian'", "'main'"),
        ("task main() { Int x; }", "1:15", "'Int'", "'int'"),
        ("task main() { float x; }", "1:15", "no type 'float'", "'int'"),
        ("Task main() { }", "1:1", "expected", "'task'"),
        ("task main() { whlie ((1)) { } }", "1:27", "expected ';'", "'while'"),
        ("#define A 5;\ntask main() { Wait(A); }", "2:20", "found ';'", "definition of 'A'"),
        ("task main() { for (int i;;) ; }", "1:20", "an expression", "before the loop"),
        ("task main() { int start; }", "1:19", "a name", "keyword"),
        ("#if 1)", "1:6", "the end of the line", None),
        ("}", "1:1", "a definition", None),
        ("#defne A 1", "1:1", "unknown", "'#define'"),
        ("task main() {\n Wait(1)\n Wait(2); }", "3:2", "expected ';'", "end of line 2"),
        ("task main() { if (Timer(0) = 1) ; }", "1:28", "expected ')'", "'=='"),
        ("task main() { Wait(1);", "1:23", "the file ends", None),
        ("task main { OnFwd(OUT_A); }", "1:11", "expected '('", "'task main()'"),
        ("task MAIN { Sleep(dealy); }", "1:19", "'dealy'", None),
        ("task main() { wait(10); }", "1:15", "'wait'", "'Wait'"),
        ("task main() { Sleep(10); }", "1:15", "'Sleep'", "-1"),
        ("task main() { SetScoutMode(1); }", "1:15", "'SetScoutMode'", "Scout"),
        ("task main() { Drive(1, 1); }", "1:15", "'Drive'", "CyberMaster"),
        ("task t() {} task main() { t(); }", "1:27", "is a task", "'start t;'"),
        ("sub s(int a) {}", "1:7", "expected ')'", "no parameters"),
        ("task main() { int x; OnFwd(x); }", "1:28", "'outputs' of 'OnFwd' must be", None),
        ("task main() { Wait(70000); }", "1:20", "16 bits", None),
        ("task main() { Wait(1 / 0); }", "1:20", "division by zero", None),
        ("task main() { if (0) int x; x = 1; }", "1:29", "never reached", None),
        ("task main() { int x; PlaySound(&x); }", "1:32", "not yet known", None),
        ("task main() {\nasm { 0xff }; }", "2:1", "0xff is not an opcode", None),
        ("task main() {\nasm { 0x43, 2 }; }", "2:1", "in the middle", None),
        ("task main() {\nWait(@0x50000); }", "2:1", "source 5", None),
        ("task main() {\nasm { 0x27, 0x84 }; }", "2:1", "starts at 3", None),
    ],
)
def test_errors_name_the_place_and_the_cause(text, place, message, hint):
    found = fault(text)
    assert str(found.where) == f"test.nqc:{place}"
    assert message in found.message
    assert hint is None or hint in found.hint


def test_a_call_of_the_newer_firmware_says_so():
    assert "firmware 2.0" in fault("task main() { SetPriority(1); }", target=Target.RCX).hint


def test_a_missing_main_suggests_the_task_that_was_meant():
    assert fault("task Main() {}").hint == "rename the task 'Main'"


@pytest.mark.parametrize(
    ("name", "brick"),
    [("CM", "CyberMaster"), ("scout", "Scout"), ("Spy", "Spybot"), ("Swan", "Swan")],
)
def test_other_targets_are_named(name, brick):
    with pytest.raises(InputError, match=f"the {brick} is not supported"):
        parse_target(name)


def test_target_names_ignore_case():
    assert [parse_target(name) for name in ("rcx", "Rcx2")] == [Target.RCX, Target.RCX2]


def in_main(body):
    return f"int x; task main() {{ {body} }}"


NESTINGS = {
    "blocks": lambda depth: in_main("{" * depth + "}" * depth),
    "else if": lambda depth: in_main("if (x) x = 1; else " * depth + ";"),
    "sums": lambda depth: in_main("x = 1" + " + x" * depth + ";"),
    "choices": lambda depth: in_main("x = " + "x ? 1 : (" * depth + "2" + ")" * depth + ";"),
    "both": lambda depth: in_main("while (x) " * depth + "x = " + "!" * depth + "x;"),
    "macros": lambda depth: (
        "".join(f"#define M{n} M{n + 1}\n" for n in range(depth))
        + in_main(f"int M{depth}; M0 = 1;")
    ),
    "calls": lambda depth: (
        "".join(f"void f{n}() {{ f{n + 1}(); }}" for n in range(depth // 2))
        + f"void f{depth // 2}() {{}}"
        + in_main("f0();")
    ),
}


@pytest.mark.parametrize("nested", NESTINGS.values(), ids=NESTINGS)
def test_nesting_works_up_to_its_limit(nested):
    assert compiled(nested(limits.MAX_NESTING - 10)).program.tasks[0].instructions
    assert "nested more than" in fault(nested(limits.MAX_NESTING + 10)).message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60)) + "#define M60\nM0",
            "tokens",
        ),
        (
            "".join(f"void f{n}() {{ f{n + 1}(); f{n + 1}(); }}" for n in range(60))
            + "void f60() {}"
            + in_main("f0();"),
            "inlined",
        ),
        (in_main("x = x" + " ^ x" * 60 + ";"), "inlined"),
        ("int y; void f() {" + "y >>= 1;" * 40 + "}" + in_main("f();" * 40), "bytes"),
        (" " * (limits.MAX_CHARACTERS + 1), "characters"),
    ],
    ids=["macros", "calls", "xor", "code", "text"],
)
def test_programs_that_multiply_are_refused(text, message):
    assert message in fault(text).message


def test_a_file_that_includes_itself(tmp_path):
    path = tmp_path / "self.nqc"
    path.write_text('#include "self.nqc"\n')
    with pytest.raises(InputError, match="includes are nested"):
        compile_file(path, CompileOptions())


@pytest.mark.parametrize("name", [".", "a" * 5000, "a\0b"], ids=["folder", "long", "zero"])
def test_an_include_that_is_no_file(name):
    assert "cannot find" in fault(f'#include "{name}"').message
