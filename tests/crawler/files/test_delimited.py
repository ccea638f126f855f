import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile
from unittest.mock import patch

import polars as pl
import pytest
from backports import zstd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crawler.files import delimited, finding, sheets
from crawler.files.reading import read_table
from crawler.files.spreadsheets import write_csv
from venuedata.errors import UserError

CLEAN = (
    'user_id,venue_id,time,rating,text\n007,12,2021-03-14,4.5,"Très bon, ""oui"""\nu2,13,2021-04-02,3,ok\n'
)
REVIEWS = [
    {"user_id": "007", "venue_id": "12", "rating": 4.5, "text": 'Très bon, "oui"', "time": "2021-03-14"},
    {"user_id": "u2", "venue_id": "13", "rating": 3, "text": "ok", "time": "2021-04-02"},
]
AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title rows": "Reviews, March\nUser,ann\n\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(',"T', ', "T').replace('"\n', '" \n').replace("u2,", " u2 , "),
    "backslashes": CLEAN.replace('""oui""', '\\"oui\\"'),
    "separate accents": CLEAN.replace("è", "e\u0300"),
    "ids as floats": CLEAN.replace(",12,", ",12.0,").replace(",13,", ",13.0,"),
    "European": "User ID;Business-Id;DATE;Stars (1-5);Review\n"
    '007;12;14.03.2021;4,5;Très bon, "oui"\nu2;13;2/4/21;3;ok',
    "tabs": "text\tuser\tvenue_id\tdate\tscore\n"
    'Très bon, "oui"\t007\t12\t14 Mar 2021\t4.5 stars\nok\tu2\t13\t44288\t３',
}


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    result = read(AS_SAVED[how])
    assert (result.reviews, result.faults, result.blanked) == (REVIEWS, {}, {})


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(UserError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding).reviews == REVIEWS


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma), ("zst", zstd)])
def test_compressed_files_are_read_and_cut_ones_refused(read, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert read(packed, f"table.CSV.{suffix}").reviews == REVIEWS
    with pytest.raises(UserError, match="cannot be read"):
        read(packed[:-12], f"table.csv.{suffix}")


def test_archives_and_folders_give_their_tables_and_name_what_they_skip(read, tmp_path):
    members = {
        "a/reviews.csv": CLEAN,
        "__MACOSX/._reviews.csv": "\0\0",
        "users.csv": "id,name\n1,Ann",
        "logo.png": "?",
    }
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/all.zip", "w") as zipped:
        for name, text in members.items():
            zipped.writestr(name, text)
    (tmp_path / "plain.csv").write_text(CLEAN, "utf-8")
    with tarfile.open(tmp_path / "in/all.tgz", "w:gz") as tar:
        tar.add(tmp_path / "plain.csv", "reviews.csv")
    result = read(name="in")
    assert (result.reviews, result.venues) == (REVIEWS * 2, [])
    assert [name.rpartition("/")[2] for name in result.skipped] == ["logo.png", "users.csv"]


def test_a_bad_row_costs_only_itself(read):
    result = read(
        "user_id,venue_id,rating,text\n"
        'a,v,5,"two\nlines"\n'
        'b,v,4,"never closed, alas\n'
        "c,v,3,fine\n"
        'd,v,2,"Best" in town\n'
        "e,v,1,bad, very\n"
        "f,,1,where?\n"
        "g,v,2\n"
        "h\n"
        "i,1.23457E+17,2,rounded\n"
        "Total,,22,\n"
    )
    texts = {review["user_id"]: review.get("text") for review in result.reviews}
    assert texts == {"a": "two\nlines", "c": "fine", "d": '"Best" in town', "g": None}
    assert result.faults == {
        4: "a quotation mark is not closed",
        7: "more cells than the header has",
        8: "no venue",
        10: "fewer cells than the header has",
        11: "an id that a spreadsheet rounded, as in 1.23E+15",
        12: "a row of totals",
    }


def test_a_file_without_a_header_is_mapped_by_number(read):
    with pytest.raises(UserError, match="by its number"):
        read("u1;v1;4\n")
    result = read("u1;v1;4\n", map={"user_id": "1", "venue_id": "2", "rating": "3"})
    assert result.reviews == [{"user_id": "u1", "venue_id": "v1", "rating": 4}]


def test_long_texts_are_kept_and_endless_lines_refused(read, monkeypatch):
    content = "venue_id,text\nv," + "a" * 300_000
    assert len(read(content).reviews[0]["text"]) == 300_000
    monkeypatch.setattr(finding, "MAX_ROW_CHARACTERS", 1000)
    with pytest.raises(UserError, match="a line of over 1,000 characters"):
        read(content)


def test_batches_are_bounded_in_rows_and_in_size():
    assert list(map(len, sheets.batched(range(60_000), lambda _: 1))) == [2_000, 50_000, 8_000]
    assert list(map(len, sheets.batched(range(5), lambda _: sheets.BATCH_CHARACTERS // 2))) == [2, 2, 1]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(*[st.text('x^é ,"\n', max_size=4)] * 2)),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 20),
)
def test_blocks_and_single_rows_are_read_alike(tmp_path, rows, ending, block_size):
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator=ending).writerows([("a", "b"), *rows])
    with patch.multiple(delimited, FIRST_BLOCK_CHARACTERS=block_size, BLOCK_CHARACTERS=block_size):
        in_blocks = read_table(tmp_path / "a.csv", ["a", "b"])
    with patch.object(delimited, "WIDEST_PATTERN", 0):
        assert read_table(tmp_path / "a.csv", ["a", "b"]).equals(in_blocks)
    assert in_blocks["b"].drop_nulls().to_list() == [b.strip() for _, b in rows if b.strip()]


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "@SUM(A1)", " +cmd|x", "-ok", "'=a", "'tis"]
    ids = ["-4-Mz_", "-1+cmd|x", "=A1", "007", None, ""]
    file = io.StringIO()
    write_csv(pl.DataFrame({"text": texts, "venue_id": ids, "lon": -7.5, "tags": [["=a", "b"]] * 6}), file)
    assert [line.removesuffix(",-7.5,'=a;b") for line in file.getvalue().splitlines()[1:]] == [
        "'=1+1,-4-Mz_",
        "'@SUM(A1),'-1+cmd|x",
        "' +cmd|x,'=A1",
        "'-ok,007",
        "''=a,",
        "'tis,",
    ]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("'=+-@ \t\r\n,;|\"\\aé", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_what_is_written_is_read_back(tmp_path, texts):
    with (tmp_path / "out.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(pl.DataFrame({"query_id": texts, "text": texts}), file)
    table = read_table(tmp_path / "out.csv", ["query_id", "text"])
    assert table["query_id"].to_list() == table["text"].to_list() == texts
