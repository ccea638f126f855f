import pytest

from venuerank.queryfile import read_queries


@pytest.mark.parametrize(
    ("written", "read"),
    [(["12.0", "", "7.0"], ["12", None, "7"]), (["12.0", "007", "v1.0"], ["12.0", "007", "v1.0"])],
)
def test_ids_that_pandas_wrote_as_floats_are_read_as_an_import_reads_them(tmp_path, written, read):
    path = tmp_path / "pairs.csv"
    rows = (f"{number}.0,{id_},{id_},x" for number, id_ in enumerate(written))
    path.write_text("\n".join(["query_id,user_id,venue_id,query", *rows]))
    queries = read_queries(path, ["user_id", "venue_id"], ["query"])
    assert queries["user_id"].to_list() == queries["venue_id"].to_list() == read
    assert queries["query_id"].to_list() == ["0.0", "1.0", "2.0"]
