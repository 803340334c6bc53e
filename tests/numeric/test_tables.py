"""A table as people really save it reads like a clean one, or fails with the cause."""

import re
import unicodedata

import numpy as np
import pytest

from numeric.tables import forecasts, read_forecasts
from theorems.errors import InputError

CLEAN = """day,outcome,ann_dry,ann_wet,ann_été,bob_dry,bob_wet,bob_été
1,dry,0.7,0.3,0,0.5,0.25,0.25
2,été,0.2,0.2,0.6,0.1,0.1,0.8
3,wet,,,,0.4,0.6,0
4,,0.1,0.8,0.1,0.3,0.3,0.4
"""
NAN = np.nan
ANN = [[0.7, 0.3, 0], [0.2, 0.2, 0.6], [NAN, NAN, NAN], [0.1, 0.8, 0.1]]
BOB = [[0.5, 0.25, 0.25], [0.1, 0.1, 0.8], [0.4, 0.6, 0], [0.3, 0.3, 0.4]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_forecasts(path, **options)

    return read


def by_cells(change):
    return "\n".join(",".join(change(line.split(","))) for line in CLEAN.splitlines())


def with_columns(header, cells):
    return by_cells(lambda row: [*row, header if row[0] == "day" else cells])


QUOTED = by_cells(lambda row: [f'"{cell}"' for cell in row])
VARIANTS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": QUOTED.replace(".", ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows code page": CLEAN.encode("cp1252"),
    "byte-order mark": "\ufeff" + by_cells(lambda row: [f'"{cell}"' for cell in row[1:]]),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "capitals": CLEAN.upper(),
    "words": CLEAN.replace("_", " ").title(),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": QUOTED.replace(",", ", "),
    "decomposed accent": CLEAN.replace(",été", unicodedata.normalize("NFD", ",été")),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,,\n  \n"),
    "title": 'The "rain" study, outcome, and more\nsep=,\n\n' + CLEAN,
    "a row of dashes": CLEAN.replace("\n", "\n,,-,-,-,-,-,-\n", 1),
    "comments": CLEAN + "# the end\n",
    "a row commented out": CLEAN + "# 5,dry,0.7,0.3,0,0.5,0.25,0.25\n",
    "a comment on the header": f"# columns: {CLEAN.splitlines()[0]},note\n{CLEAN}",
    "a header written as a comment": "The outcome\noutcome\n# " + CLEAN,
    "numbered rows": re.sub(r"\n(?=\d)", "\n#", CLEAN),
    "small columns that are no category": with_columns("ann_se,bob_se,ann_sd,bob_sd", "0.01,0.01,0.02,0"),
    "reversed columns": by_cells(reversed),
    "trailing separators": CLEAN.replace("5\n", "5,,\n"),
    "words for gaps": CLEAN.replace(",,,,", ",NA,n/a,NaN,").replace("4,,", "4,NA,"),
    "percent signs": re.sub(r"0\.\d+", lambda m: f"{float(m[0]):.0%}", CLEAN),
    "bare percentages": re.sub(r"0\.\d+", lambda m: f"{100 * float(m[0]):.0f}", CLEAN),
    "fractions": CLEAN.replace("0.25", "1/4"),
    "columns that look like forecasts": with_columns("t_min,t_max,u_min,u_max", "0.5,0.5,0.5,0.5"),
    "the forecasters' other columns": with_columns("ann_at,bob_at,ann_skill,bob_skill", "noon,noon,0.9,0.9"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_alike(read, variant):
    names, p, q, y = read(VARIANTS[variant])
    assert names == ("ann", "bob")
    np.testing.assert_array_equal(p, ANN)
    np.testing.assert_array_equal(q, BOB)
    np.testing.assert_array_equal(y, [0, 2, 1, NAN])


FAULTS = {
    "line 3: the probabilities sum to 1.1, not 1": CLEAN.replace("0.1,0.1,0.8", "0.1,0.2,0.8"),
    "line 2: the probabilities sum to 1.004": CLEAN.replace("0.5,0.25,0.25", "0.5,0.3,0.204"),
    "line 3: unknown outcome 'snow'": CLEAN.replace("2,été", "2,snow"),
    "line 5: unknown outcome 'snow'": "title\n\n" + CLEAN.replace("2,été", "2,snow"),
    "line 4: unknown outcome 'snow'": CLEAN.replace("2,été", "2,snow").replace("1,dry", '"a\nb",dry'),
    "line 2: unknown outcome 'x'": "outcome,a_1,a_2,b_1,b_2\nx,0.5,0.5,0.5,0.5",
    "line 2: ann_dry is 'about 0.7'": CLEAN.replace("0.7", "about 0.7"),
    "line 2: ann_wet is '-0.3'": CLEAN.replace("0.7,0.3,0,", "0.7,-0.3,0.6,"),
    "line 2: ann_dry is 'inf'": CLEAN.replace("0.7", "inf"),
    "line 2 has 13 cells": CLEAN.replace(".", ","),
    "line 6 has 1 cell": CLEAN + "Source: made up\n",
    "line 3: a quotation mark": CLEAN.replace("\n2,", '\n"2,'),
    "no column bob_été": by_cells(lambda row: row[:-1]),
    "no column named outcome": CLEAN.replace("outcome", "result"),
    "several columns named": with_columns("Ann_dry", "0.5"),
    "two forecasters need": by_cells(lambda row: row[:5]),
    r"more than two forecasters \(ann, bob, cy\)": with_columns("cy_dry,cy_wet,cy_été", "1,0,0"),
    "no data rows": CLEAN.splitlines()[0],
    "is empty": "",
    "save it as CSV": b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x00\x00",
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(read, message):
    with pytest.raises(InputError, match=message):
        read(FAULTS[message])


@pytest.mark.parametrize(
    "row", ["0.33,0.33,0.33", "0.667,0.167,0.167", "0.0123,0.456,0.532", "0.05,0.05,0.89"]
)
def test_rounded_rows_are_accepted(read, row):
    assert read(CLEAN.replace("0.7,0.3,0,", row + ",")).p[0].tolist() == list(map(float, row.split(",")))


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (("GFS", "ecmwf_hres"), ("dry", "very_dry", "very_wet", "wet")),
        (("model", "model_v2"), ("no", "yes")),
        (("a_1", "a_2"), ("0", "1", "2")),
        (("a", "b"), ("none", "some")),
    ],
)
def test_names_and_labels_may_hold_anything(read, names, labels):
    header = ",".join(f"{name}_{label}" for name in names for label in labels)
    pmv = ",0" * (len(labels) - 1) + ",1"
    table = read(f"outcome,{header}\n{labels[0]}{pmv}{pmv}\n")
    assert set(table.names) == set(names)
    assert table.y.tolist() == [0]
    assert table.p.tolist() == [[0] * (len(labels) - 1) + [1]]


def test_whole_number_labels_may_have_a_point(read):
    assert read("outcome,a_0,a_1,b_0,b_1\n1.0,0.5,0.5,0.4,0.6\n").y.tolist() == [1]


def test_a_rare_category_that_never_occurs_is_kept(read):
    table = read("outcome,a_x,a_y,a_se,b_x,b_y,b_se\nx,0.99,0.01,0.02,0.98,0.02,0.03\n")
    assert table.p.tolist() == [[0.99, 0.01]]


def test_a_short_row_that_starts_with_a_gap_is_counted(read):
    assert len(read("outcome,a_x,a_y,b_x,b_y\nx,0.3,0.7,0.4,0.6\n#N/A,0.3,0.7\n").y) == 2


def test_two_of_three_forecasters(read):
    table = read(with_columns("cy_dry,cy_wet,cy_été", "1,0,0"), forecasters=["Cy", "ann"])
    assert table.names == ("cy", "ann")
    np.testing.assert_array_equal(table.q, ANN)


def test_rows_past_the_sample_keep_their_order_and_lines(read, monkeypatch):
    monkeypatch.setattr(forecasts, "SAMPLE_ROWS", 1)
    monkeypatch.setattr(forecasts, "BLOCK_ROWS", 2)
    np.testing.assert_array_equal(read(CLEAN).q, BOB)
    with pytest.raises(InputError, match="line 5: unknown"):
        read(CLEAN.replace("4,,", "4,snow,"))
