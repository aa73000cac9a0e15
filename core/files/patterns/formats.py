"""Format detection: chooses the parser for a file's bytes, for both patterns and weights."""

import re

from msgspec.structs import replace

from core.errors import InputError
from core.files.patterns import arrays, octave
from core.files.patterns.dataset import Dataset, format_excerpt, prefix_errors
from core.files.patterns.drawings import is_drawing, read_drawing
from core.files.patterns.images import is_image, read_image
from core.files.patterns.json_format import load_json
from core.files.patterns.matlab import read_matlab
from core.files.patterns.rows import EXPORT_HEADER
from core.files.patterns.scripts import is_script, read_script
from core.files.patterns.tables import read_table
from core.files.patterns.text import decode_text
from core.files.patterns.variables import VariableSet
from core.jobs import Job
from core.limits import MAX_PATTERN_CELLS

type ParsedFile = VariableSet | list[Dataset]

_SAVE_AS_PNG = "which is not read. Save it as PNG."
_UNSUPPORTED_SIGNATURES = {
    rb"....ftypavi[fs]": f"an AVIF picture, {_SAVE_AS_PNG}",
    rb"....ftyp(hei|hev|mif|msf)": f"a HEIC picture, {_SAVE_AS_PNG}",
    rb"....ftyp|\x1aE\xdf\xa3|RIFF....(AVI |WAVE)": "a video or sound file.",
    rb"\xff\x0a|\0\0\0\x0cJXL ": f"a JPEG XL picture, {_SAVE_AS_PNG}",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": f"a JPEG 2000 picture, {_SAVE_AS_PNG}",
    rb"8BPS\0": f"a Photoshop picture, {_SAVE_AS_PNG}",
    rb"%PDF-": "a PDF document. Copy its numbers and paste them, or save a page as PNG.",
    rb"\{\\rtf": "a rich text document. Save it as plain text.",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|svg)\b": "SVG or other XML. Save it as PNG or CSV.",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office document. Save it as .xlsx or CSV.",
    rb"\x89HDF": "an HDF5 file, which is not read. Save it as .npy, or in MATLAB with -v7.",
    rb"\x80[\x02-\x05]": "a Python pickle. Pickles are never loaded: save a plain array.",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8.",
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "an archive. Unpack it first.",
    # Level 4 has no signature: a type code, two lengths, a flag and a name length, as int32.
    rb"[\0-\x34]\0\0\0.{8}[\0\1]\0\0\0.\0\0\0|\0\0[\3\4].{9}\0\0\0[\0\1]\0\0\0": (
        "a MATLAB level 4 file (-v4), which is not read. Save it with -v7."
    ),
}


def parse_file(
    data: bytes,
    suffix: str,
    max_cells: int = MAX_PATTERN_CELLS.maximum,
    numeric_only: bool = False,
    in_color: bool = False,
) -> Job[ParsedFile]:
    """Parse `data`. Images are scaled to `max_cells`; `numeric_only` rules out drawings."""
    if data.startswith(b"\x1f\x8b"):
        data = arrays.decompress_gzip(data)
    if not data or data.isspace():
        raise InputError("it is empty.")
    if variables := _read_binary_variables(data):
        return variables
    if data.startswith(b"PK\3\4"):
        return (yield from _read_worksheets(data, numeric_only))
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"it is {description}")
    if is_image(data, suffix):
        if numeric_only:
            raise InputError("it is a picture; expected a table or an array of numbers.")
        return read_image(data, max_cells, in_color)
    if suffix in (".npy", ".npz"):
        raise InputError("it is not an array that NumPy saved. Pickles are never loaded.")
    return (yield from _parse_text(decode_text(data), numeric_only))


def _read_binary_variables(data: bytes) -> VariableSet | None:
    if data.startswith(b"\x93NUMPY"):
        return VariableSet({"": arrays.read_npy(data)}, "numpy")
    if data.startswith(b"PK\3\4") and not arrays.is_workbook(data):
        return VariableSet(arrays.read_npz(data), "numpy")
    if data.startswith(b"MATLAB ") and b"MAT-file" in data[:30]:
        return VariableSet(read_matlab(data), "matlab")
    if arrays.IDX_SIGNATURE.match(data):
        return VariableSet({"": arrays.read_idx(data)}, "numpy")
    return None


def _read_worksheets(data: bytes, numeric_only: bool) -> Job[list[Dataset]]:
    """Parse each worksheet. Among several, one that has no digits or marks is a cover sheet."""
    tables = arrays.read_workbook(data)
    has_cells = re.compile(r"(?im)(?:^|\t)(?:[-+.\de]+|true|false|[#x*])(?:\t|$)").search
    tables = {name: text for name, text in tables.items() if has_cells(text)} or tables
    if not tables:
        raise InputError("it is empty.")
    datasets = []
    for name, text in tables.items():
        with prefix_errors(f"in the sheet {format_excerpt(name)}, "):
            parsed = yield from _parse_lines(text, numeric_only)
        datasets += [replace(d, variable=name) for d in parsed] if len(tables) > 1 else parsed
    return datasets


def _parse_text(text: str, numeric_only: bool) -> Job[ParsedFile]:
    if EXPORT_HEADER.match(text):
        return (yield from read_table(text.split("\n")))
    if parser := load_json(text):
        if table := parser.format_flat_records():
            return (yield from read_table(decode_text(table.encode(errors="replace")).split("\n")))
        return parser.collect_variables()
    if octave.is_octave_text(text):
        return octave.read_octave_text(text)
    if is_script(text):
        return (yield from read_script(text))
    return (yield from _parse_lines(text, numeric_only))


def _parse_lines(text: str, numeric_only: bool) -> Job[list[Dataset]]:
    lines = text.split("\n")
    if not numeric_only and is_drawing(lines):
        return [(yield from read_drawing(lines))]
    return (yield from read_table(lines))
