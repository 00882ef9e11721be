"""Writing, reading and listing .rcx images."""

import random
import subprocess

import pytest

from checker.source import InputError, Source
from nqc2ta.nqc import CompileOptions, compile_source, load_image
from nqc2ta.rcx.image import MAX_IMAGE_BYTES, image_bytes, parse_image
from nqc2ta.rcx.listing import listing
from nqc2ta.rcx.load import load_program
from nqc2ta.rcx.opcodes import Target
from nqc2ta.rcx.program import Variable
from tests.nqc2ta.nqc_oracle import needs_nqc

PROGRAM = """\
int total;
sub beep() { PlaySound(1); }
task count() { int i; i = 2; }
task main() {
    int j = 1;
    if (Timer(0) > total) OnFwd(OUT_A + OUT_C);
}
"""


def compiled(text=PROGRAM, target=Target.RCX2):
    return compile_source(Source("test.nqc", text), CompileOptions(target))


@pytest.fixture(scope="module")
def data():
    return image_bytes(compiled().image)


@pytest.fixture
def saved(tmp_path, data):
    path = tmp_path / "test.rcx"
    path.write_bytes(data)
    return path


def essence(routines):
    return {
        number: (each.name, each.locals, [(one.opcode, one.operands) for one in each.instructions])
        for number, each in routines.items()
    }


def test_an_image_loads_as_the_program_that_it_came_from(saved, data):
    original, loaded = compiled().program, load_image(saved)
    assert essence(loaded.program.tasks) == essence(original.tasks)
    assert essence(loaded.program.subroutines) == essence(original.subroutines)
    assert (loaded.program.globals, loaded.program.target) == (original.globals, Target.RCX2)
    assert image_bytes(loaded.image) == data
    assert loaded.macros.resolve("OUT_C").operand.value == 4


def test_spans_of_an_image_point_into_its_listing(saved):
    loaded = load_image(saved)
    lines = listing(loaded.image).splitlines()
    for task in loaded.program.tasks.values():
        assert task.name in lines[task.span.line - 1]
        for instruction in task.instructions:
            line = lines[instruction.span.line - 1]
            assert line == instruction.span.source.line(instruction.span.line)
            assert line.split()[:2] == [str(instruction.address), f"{instruction.opcode.code:02x}"]


def test_shared_locals_of_one_name_stay_apart():
    image = compiled("task a() { int i; } task main() { int i; }", Target.RCX).image
    assert parse_image("x", image_bytes(image)).globals == (Variable("i", 0), Variable("i_1", 1))


def test_the_listing_shows_the_code_under_its_source():
    assert (
        listing(compiled().image)
        == """\
target RCX2, 29 bytes
var[0] is total

task 0 main, 22 bytes
var[47] is j
      ; test.nqc:4  task main() {
   0  13 07 02 07              pwr     ABC, 7
   4  e1 87                    dir     ABC, forward
      ; test.nqc:5  int j = 1;
   6  14 2f 02 01 00           setv    var[47], 1
      ; test.nqc:6  if (Timer(0) > total) OnFwd(OUT_A + OUT_C);
  11  85 01 00 00 00 00 05     chk     timer(0) <= var[0], to 22
  18  e1 85                    dir     AC, forward
  20  21 85                    out     AC, on

task 1 count, 5 bytes
var[47] is i
      ; test.nqc:3  task count() { int i; i = 2; }
   0  14 2f 02 02 00           setv    var[47], 2

sub 0 beep, 2 bytes
      ; test.nqc:2  sub beep() { PlaySound(1); }
   0  51 01                    plays   1
"""
    )


def test_the_listing_survives_unknown_bytes_and_control_characters():
    text = listing(compiled("task main() { asm { 0xff, 1 }; /* \x1b[2J */ }").image)
    assert "ff 01" in text
    assert "\x1b" not in text


def patched(data, offset, value):
    return data[:offset] + bytes([value]) + data[offset + 1 :]


@pytest.mark.parametrize(
    ("offset", "value", "message"),
    [
        (0, 0x58, "not an RCX image"),
        (5, 2, "newer"),
        (10, 2, "Scout"),
        (10, 9, "unknown target"),
        (12, 2, "neither a task nor a sub"),
        (13, 8, "sub 8"),
        (12, 0, "task 0 twice"),
        (21, 5, "no task 0"),
        (16, 0xFF, "0xff is not an opcode"),
    ],
)
def test_a_bad_image_gets_its_cause(data, offset, value, message):
    with pytest.raises(InputError, match=message):
        load_program(parse_image("bad.rcx", patched(data, offset, value)))


def test_every_truncation_is_refused(data):
    for size in range(4, len(data)):
        with pytest.raises(InputError, match="cut short"):
            parse_image("short.rcx", data[:size])


def test_damaged_images_load_or_are_refused(data):
    chance, refused = random.Random(1), 0
    for _ in range(1000):
        damaged = patched(data, chance.randrange(len(data)), chance.randrange(256))
        try:
            assert 0 in load_program(parse_image("damaged.rcx", damaged)).tasks
        except InputError:
            refused += 1
    assert 100 < refused < 900


def test_unreadable_and_oversized_files(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_image(tmp_path / "absent.rcx")
    (tmp_path / "big.rcx").write_bytes(b"RCXI" + bytes(MAX_IMAGE_BYTES))
    with pytest.raises(InputError, match="larger than"):
        load_image(tmp_path / "big.rcx")


@needs_nqc
def test_nqc_reads_our_image(saved):
    run = subprocess.run(["nqc", "-TRCX2", "-L", saved], capture_output=True, text=True, check=True)
    assert "Task 1 = count" in run.stdout
    assert "14 2f 02 02 00" in run.stdout
