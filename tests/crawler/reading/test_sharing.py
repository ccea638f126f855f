import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from crawler.limits import Skipped
from crawler.reading.page import PageReader
from crawler.reading.sharing import SharedReader
from tests.sites import jsonld, links, review, venue


def read(reader, number):
    page = jsonld(venue(f"Venue {number}", review(f"Dish {number}"))) + links(f"/v/{number + 1}")
    return reader.read(f"http://eats.example/v/{number}", page.encode(), None)


def test_two_processes_read_as_one_does_even_when_the_second_dies(monkeypatch):
    alone = PageReader(partial(os.path.join, "user"), "UTC")
    expected = [read(alone, number) for number in range(60)]
    read_here, plain = [], PageReader.read
    monkeypatch.setattr(PageReader, "read", lambda *arguments: read_here.append(1) or plain(*arguments))
    monkeypatch.setattr("crawler.reading.sharing.PAGES_ALONE", 1)
    with closing(SharedReader(alone)) as shared, ThreadPoolExecutor(4) as pool:
        for _ in range(600):  # until the second process has started
            read_here.clear()
            read(shared, 0)
            if not read_here:
                break
            time.sleep(0.1)
        assert not read_here
        assert list(pool.map(partial(read, shared), range(60))) == expected
        with pytest.raises(Skipped, match="nested too deeply"):
            shared.read("", b"<div>" * 5000, None)
        shared._process.kill()
        assert list(pool.map(partial(read, shared), range(60))) == expected
