"""The crawl benchmark's peer: Scrapy with extruct, writing JSON Lines. Usage: URL OUTPUT."""

import sys
from urllib.parse import urlsplit

import extruct
import scrapy
from scrapy.crawler import CrawlerProcess


class Venues(scrapy.Spider):
    """Written for this one site, as a practised user would: it picks only the links that it needs."""

    name = "venues"

    def parse(self, response):
        found = extruct.extract(response.text, response.url, syntaxes=["json-ld", "microdata"], uniform=True)
        for item in found["json-ld"] + found["microdata"]:
            if item.get("@type") == "Restaurant":
                yield item
        links = response.xpath('//a[starts-with(@href, "/venue/") or starts-with(@href, "/?")]/@href')
        yield from response.follow_all(dict.fromkeys(links.getall()))


def main(url: str, output: str) -> None:
    settings = {
        "FEEDS": {output: {"format": "jsonlines"}},
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "COOKIES_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
    process = CrawlerProcess(settings)
    process.crawl(Venues, start_urls=[url], allowed_domains=[urlsplit(url).hostname])
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
