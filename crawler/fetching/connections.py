"""Connections that go only to vetted addresses, and whose answers have a deadline."""

import http.client
import io
import socket
import time
from collections.abc import Callable
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.util.connection import create_connection


class _TimedStream(io.RawIOBase):
    """Makes a socket's timeout count for all reads together. A slow drip would otherwise never time out."""

    def __init__(self, stream: Any, sock: socket.socket) -> None:
        self._stream = stream
        self._socket = sock
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self._socket.settimeout(left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **named: Any) -> None:
        super().__init__(sock, *arguments, **named)
        self.fp = io.BufferedReader(_TimedStream(self.fp.detach(), sock))


class GuardedAdapter(HTTPAdapter):
    """`addresses` gives the addresses for a host name. A proxy is the operator's own, and is not vetted."""

    def __init__(self, addresses: Callable[[str], list[str]]) -> None:
        super().__init__()

        def connect(connection: Any) -> socket.socket:
            failure = OSError(f"{connection.host} has no address")
            for address in addresses(connection.host):
                try:
                    target = (address, connection.port)
                    return create_connection(target, connection.timeout, None, connection.socket_options)
                except OSError as error:
                    failure = error
            raise failure

        _adapt(self.poolmanager, _new_conn=connect)

    def proxy_manager_for(self, proxy: str, **named: Any) -> Any:
        if proxy not in self.proxy_manager:
            _adapt(super().proxy_manager_for(proxy, **named))
        return self.proxy_manager[proxy]


def _adapt(manager: PoolManager, **methods: Any) -> None:
    """urllib3 has no hook for connecting or reading, other than subclassing its pools and connections."""

    def adapted(pool: type[HTTPConnectionPool | HTTPSConnectionPool]) -> type:
        plain: Any = pool.ConnectionCls
        connection = type(plain.__name__, (plain,), {"response_class": _TimedResponse, **methods})
        return type(pool.__name__, (pool,), {"ConnectionCls": connection})

    pools = manager.pool_classes_by_scheme
    manager.pool_classes_by_scheme = {scheme: adapted(pool) for scheme, pool in pools.items()}
