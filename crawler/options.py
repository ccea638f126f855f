"""What the operator can set about crawling."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from venuedata.options import Options


def _two_ends(scale: tuple[float, float]) -> tuple[float, float]:
    if scale[0] == scale[1]:
        raise ValueError("the worst and the best rating must differ")
    return scale


Scale = Annotated[tuple[float, float], AfterValidator(_two_ends)]


def _regular_expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _selector(css: str) -> str:
    import soupsieve  # only settings with a recipe pay for the import

    try:
        soupsieve.compile(css)
    except (soupsieve.SelectorSyntaxError, NotImplementedError) as error:
        raise ValueError(f"not a CSS selector: {str(error).splitlines()[0]}") from None
    return css


def web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://")
    if parts.username is not None:
        raise ValueError("must not hold a login: only public pages are crawled")
    return url


def _host(host: str) -> str:
    if re.search(r"[/@\s]", host) or not urlsplit(f"//{host}").hostname:
        raise ValueError('must be a host alone, such as "m.example.com"')
    web_address(f"http://{host}")
    return host


Pattern = Annotated[str, AfterValidator(_regular_expression)]
Selector = Annotated[str, AfterValidator(_selector)]
Address = Annotated[str, AfterValidator(web_address)]


class Pick(Options):
    """Where a value stands. Written as "CSS", "CSS @ATTRIBUTE" or { css = "...", pattern = '...' }."""

    css: Selector | None = None
    """The element, inside the venue's or review's own. Without it, that element itself."""
    attribute: str | None = None
    """The attribute to read in place of the text."""
    pattern: Pattern | None = None
    """A regular expression. Its first group, or else its whole match, is the value."""

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        given = {"css": given} if isinstance(given, str) else given
        css = given.get("css") if isinstance(given, dict) else None
        if isinstance(css, str) and (short := re.fullmatch(r"(.*?)\s*@([\w:.-]+)\s*", css)):
            return {**given, "css": short[1] or None, "attribute": short[2]}
        return given


class _Part(Options):
    scale: Scale | None = None
    """The worst and the best rating, where they are not 1 and 5."""
    id: Pick | None = None
    url: Pick | None = None
    rating: Pick | None = None


class VenueRecipe(_Part):
    each: Selector | None = None
    """The element that holds one venue. Without it, the page is about one venue."""
    name: Pick | None = None
    categories: Pick | None = None
    tags: Pick | None = None
    address: Pick | None = None
    city: Pick | None = None
    lat: Pick | None = None
    lon: Pick | None = None
    phone: Pick | None = None
    price: Pick | None = None
    hours: Pick | None = None
    rating_count: Pick | None = None
    closed: Pick | None = None


class ReviewRecipe(_Part):
    each: Selector
    """The element that holds one review."""
    author: Pick | None = None
    profile: Pick | None = None
    date: Pick | None = None
    text: Pick | None = None


class Recipe(Options):
    """CSS selectors for what a site does not mark up."""

    venue: VenueRecipe | None = None
    review: ReviewRecipe | None = None


class CrawlOptions(Options):
    """How sites are crawled."""

    contact: str | None = Field(default=None, pattern=r"^[ -~]*$", examples=["crawler@example.com"])
    """Your e-mail or web address. It is sent in the user agent, so that a site's owner can reach you."""
    delay: float = Field(default=1, ge=0)
    """Seconds between requests to one host. A longer Crawl-delay in robots.txt wins."""
    max_pages: int = Field(default=10_000, ge=1)
    """The most pages requested from one source in one run. The next run goes on from there."""
    max_minutes: float = Field(default=180, gt=0)
    """The longest that one source is crawled in one run. The next run goes on from there."""
    page_seconds: float = Field(default=30, gt=0)
    """The longest that a page may take to arrive."""


class Site(Options):
    """A site to crawl."""

    name: str
    """Names the source in ids, logs and the Airflow graph."""
    urls: list[Address] = Field(default=[], examples=[["https://reviews.example.com/restaurants"]])
    """Where the crawl starts."""
    sitemap: Address | None = Field(default=None, examples=["https://reviews.example.com/sitemap.xml"])
    """A sitemap or sitemap index, plain or gzipped."""
    follow: list[Pattern] = Field(default=[], examples=[["/restaurants/"]])
    """Regular expressions. If given, only addresses that match one, and further pages of a list, are read."""
    ignore: list[Pattern] = Field(default=[], examples=[["[?&]sort="]])
    """Regular expressions for addresses that are never read."""
    hosts: list[Annotated[str, AfterValidator(_host)]] = Field(
        default=[], examples=[["m.reviews.example.com"]]
    )
    """Hosts that belong to the source, besides those of `urls` and `sitemap`."""
    delay: float | None = Field(default=None, ge=0, examples=[5])
    """Seconds between requests, in place of the `delay` under [crawl]."""
    language: str | None = Field(default=None, pattern=r"^[A-Za-z]{2,3}([-_]\w+)*$", examples=["en-GB"])
    """The language of the site's dates, where its pages do not state it. It decides what 03/04/2026 is."""
    private: bool = False
    """Lets the source's host names resolve to private addresses, as an intranet's do."""
    recipe: Recipe | None = None
    """CSS selectors for what the site does not mark up."""

    @property
    def starts(self) -> list[str]:
        return [*([self.sitemap] if self.sitemap else []), *self.urls]

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w. -]{0,79}", name):
            raise ValueError("must be up to 80 letters, digits, spaces, dots, dashes and underscores")
        return name

    @model_validator(mode="after")
    def _starts_somewhere(self) -> Self:
        if not self.starts:
            raise ValueError("a source needs urls, a sitemap or a folder")
        return self
