import pytest

from crawler.options import Recipe
from crawler.reading.page import PageReader


@pytest.fixture
def read():
    def findings(page, recipe=None, content_type=None, url="http://eats.example/v/1"):
        reader = PageReader(lambda key: f"<{key}>", "UTC", recipe and Recipe.model_validate(recipe))
        return reader.read(url, page.encode() if isinstance(page, str) else page, content_type)[0]

    return findings
