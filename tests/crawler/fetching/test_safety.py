import gzip
import ipaddress
import socket
import ssl
import time
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawler.fetching.private import is_plainly_private, is_private
from crawler.limits import HostClosed, Skipped
from tests.sites import Reply, redirect


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def get(hosts, url):
    return hosts.get(url, {}, 2**20)


def test_which_addresses_are_private():
    private = "127.0.0.1 10.1.2.3 192.168.0.9 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 fe80::1"
    assert all(map(is_private, [*private.split(), "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]))
    assert not any(map(is_private, ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"]))
    assert all(map(is_plainly_private, ["localhost", "127.0.0.1", "reviews", "guide.internal"]))
    assert not any(map(is_plainly_private, ["reviews.example", "localhost.example", "93.184.215.14"]))


def test_a_public_name_that_resolves_to_a_private_address_is_never_connected_to(serve, hosts):
    site = serve({"/": "secret"})
    url = f"http://reviews.example:{site.server_port}/"
    with pytest.raises(HostClosed, match=r"private address.*private = true"):
        get(hosts(url), url)
    assert site.requests == []
    assert get(hosts(url, private=True), url).body == b"secret"


def test_a_private_start_does_not_vouch_for_the_sources_public_hosts(serve, hosts):
    other = serve({"/": "secret"})
    name = f"reviews.example:{other.server_port}"
    with pytest.raises(HostClosed, match="private address"):
        get(hosts(serve({}).url, hosts=[name]), f"http://{name}/")
    assert other.requests == []


def test_robots_is_not_followed_to_another_host(serve, hosts):
    other = serve({}, otherwise="")
    site = serve({"/robots.txt": redirect(f"{other.url}/robots.txt"), "/": "page"})
    with pytest.raises(HostClosed, match="add it to hosts"):
        get(hosts(site.url), f"{site.url}/")
    assert other.requests == [] and site.paths == []


def test_the_operators_proxy_is_used_but_not_for_private_targets(serve, hosts, monkeypatch):
    def unknown(name):
        raise socket.gaierror(name)

    proxy = serve({}, otherwise="through the proxy")
    monkeypatch.setenv("http_proxy", proxy.url)
    url = f"http://reviews.example:{proxy.server_port}/"
    with pytest.raises(HostClosed, match="private address"):
        get(hosts(url), url)
    assert proxy.requests == []
    assert get(hosts(url, unknown), url).body == b"through the proxy"
    assert proxy.paths == [f"{url}robots.txt", url]
    own = serve({"/": "direct"})
    assert get(hosts(own.url), f"{own.url}/").body == b"direct"


def test_size_is_limited_after_decompression(serve, hosts):
    packed = {"Content-Encoding": "gzip"}
    site = serve({"/big": Reply(gzip.compress(b" " * 2**24), headers=packed)})
    site.pages["/small"] = Reply(gzip.compress(b"page"), headers=packed)
    client = hosts(site.url)
    with pytest.raises(Skipped, match=r"too large \(over 1 MB"):
        get(client, f"{site.url}/big")
    assert get(client, f"{site.url}/small").body == b"page"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_slow_drip_ends_at_the_deadline(serve, hosts, start):
    def drip(handler):
        handler.wfile.write(start)
        for _ in range(2000):
            handler.wfile.write(b"x")
            time.sleep(0.01)

    site = serve({"/": drip})
    with pytest.raises(Skipped, match="too slow"):
        get(hosts(site.url, options={"page_seconds": 0.15}), f"{site.url}/")


def test_certificates_are_checked_against_the_operators_authorities(serve, hosts, tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    day = timedelta(days=1)
    own_address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(own_address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "site.pem").write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    site = serve({"/": "page"}, tls=tls)
    with pytest.raises(HostClosed, match="certificate verify failed"):
        get(hosts(site.url), f"{site.url}/")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(file))
    assert get(hosts(site.url), f"{site.url}/").body == b"page"
