"""Sends a frame through a Siddhi app, on the events' own time, and returns what comes out.

A call from Python costs more than Siddhi's work on an event. So columns cross as arrays, and the loop that
sends them one by one is put together from method handles, which run in Java and need no compiler.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jpype
import polars as pl

from cep.java import java, watch_errors
from venuedata.errors import UserError
from venuedata.progress import Progress

BATCH_ROWS = 50_000
TYPES: dict[str, Any] = {
    "STRING": pl.String,
    "LONG": pl.Int64,
    "INT": pl.Int32,
    "DOUBLE": pl.Float64,
    "BOOL": pl.Boolean,
}

_CALLBACKS = "io.siddhi.pythonapi.proxy.core.stream.output.callback.stream_callback"
_PRIMITIVES: dict[Any, Any] = {
    pl.Int64: jpype.JLong,
    pl.Int32: jpype.JInt,
    pl.Float64: jpype.JDouble,
    pl.Boolean: jpype.JBoolean,
}
_SEPARATOR = "\x00"  # the one character that no stored text holds


class RejectedEventError(UserError):
    """Siddhi could not process an event, so the rule's result would be incomplete."""


class CompileError(Exception):
    def __init__(self, message: str, line: int | None) -> None:
        super().__init__(message)
        self.line = line


@contextmanager
def compiled(source: str) -> Iterator[Any]:
    """The app's runtime, not yet started."""
    siddhi = java("io.siddhi.core.SiddhiManager")
    # Siddhi finds its windows and functions through the thread's loader, which Python's threads lack.
    java("java.lang.Thread").currentThread().setContextClassLoader(siddhi.class_.getClassLoader())
    manager = siddhi()
    try:
        try:
            runtime = manager.createSiddhiAppRuntime(f"@app:playback {source}")
        except jpype.JException as error:
            raise _compile_error(error) from None
        yield runtime
    finally:
        manager.shutdown()


def _compile_error(error: Any) -> CompileError:
    """The innermost cause says most about what is wrong, and the innermost place where."""
    line, message = None, ""
    while error is not None:
        ours = hasattr(error, "getMessageWithOutContext")
        if ours and (place := error.getQueryContextStartIndex()):
            line = int(place[0])
        message = str((error.getMessageWithOutContext() if ours else error.getMessage()) or message or error)
        error = error.getCause()
    return CompileError(" ".join(message.split()), line)


def attributes(definition: Any) -> dict[str, str]:
    """The names of a stream's attributes, and of their types."""
    return {str(field.getName()): str(field.getType()) for field in definition.getAttributeList()}


def run(source: str, stream: str, events: pl.DataFrame, output: str, name: str = "Siddhi") -> pl.DataFrame:
    """`events` is sorted by `time`, in milliseconds, and has a column for each attribute of `stream`.

    The result has the attributes of `output`, and each row's time as `fired`.
    """
    with compiled(source) as runtime:
        streams = runtime.getStreamDefinitionMap()
        sent, returned = attributes(streams[stream]), attributes(streams[output])
        fired = _collect(runtime, output)
        first_error = watch_errors()
        runtime.start()
        schema = {"fired": pl.Int64} | {
            field: TYPES.get(kind, pl.Float64) for field, kind in returned.items()
        }
        parts, progress = [pl.DataFrame(schema=schema)], Progress(name, events.height)
        for batch in events.iter_slices(BATCH_ROWS):
            _send(runtime.getInputHandler(stream), batch["time"], batch.select(list(sent)))
            if error := first_error():
                raise RejectedEventError(f"{name} rejected an event: {error.partition(', ')[2] or error}")
            parts.append(_drain(fired, schema))
            progress.advance(batch.height)
    return pl.concat(parts)


def _collect(runtime: Any, stream: str) -> Any:
    """A Java list that the arguments of the stream's callback are added to, with no call into Python."""
    calls, anything = java("java.util.Vector")(), java("java.lang.Object").class_
    handles, signature = (
        java("java.lang.invoke.MethodHandles"),
        java("java.lang.invoke.MethodType").methodType,
    )
    add = handles.publicLookup().bind(calls, "add", signature(jpype.JBoolean.class_, anything))
    handler = java("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(
        java("java.lang.reflect.InvocationHandler"), handles.dropArguments(add, 0, [anything, anything])
    )
    receiver = java(f"{_CALLBACKS}.ReceiveCallbackProxy").class_
    callback = java(f"{_CALLBACKS}.StreamCallbackProxy")()
    callback.setReceiveCallback(
        java("java.lang.reflect.Proxy").newProxyInstance(receiver.getClassLoader(), [receiver], handler)
    )
    runtime.addCallback(stream, callback)
    return calls


def _drain(fired: Any, schema: dict[str, Any]) -> pl.DataFrame:
    gson = java("com.google.gson.GsonBuilder")().serializeSpecialFloatingPointValues().create()
    calls = json.loads(str(gson.toJson(fired.toArray())))
    fired.clear()
    rows = [(event["timestamp"], *event["data"]) for (events,) in calls for event in events]
    return pl.DataFrame(rows, schema=schema, orient="row")


def _send(handler: Any, times: pl.Series, batch: pl.DataFrame) -> None:
    """`for (int i = 0; i < n; i++) handler.send(times[i], new Object[] {a[i], b[i], ...})`"""
    handles, signature = (
        java("java.lang.invoke.MethodHandles"),
        java("java.lang.invoke.MethodType").methodType,
    )
    objects, void = java("java.lang.Object")[:].class_, java("java.lang.Void").TYPE
    send = handles.publicLookup().bind(handler, "send", signature(void, jpype.JLong.class_, objects))
    cells = [_reader(times), *map(_boxed_reader, batch.iter_columns())]
    body = handles.filterArguments(send.asCollector(objects, batch.width), 0, cells)
    body = handles.permuteArguments(body, signature(void, jpype.JInt.class_), [0] * len(cells))
    count = handles.constant(jpype.JInt.class_, jpype.JInt(batch.height))
    handles.countedLoop(count, None, body).invokeWithArguments(java("java.util.ArrayList")())


def _reader(column: pl.Series) -> Any:
    """A handle from a row's number to its value in a column without nulls."""
    if column.dtype in (pl.String, pl.Categorical):
        joined = column.cast(pl.String).str.join(_SEPARATOR).item()
        # As bytes, because Java decodes them twenty times as fast as JPype converts a string.
        array = java("java.lang.String")(joined.encode(), "UTF-8").split(_SEPARATOR, -1)
        if len(array) != len(column):
            raise RejectedEventError(f"A value of {column.name} holds a NUL character.")
    else:
        array = _PRIMITIVES[column.dtype][:](column.to_numpy())
    return java("java.lang.invoke.MethodHandles").arrayElementGetter(array.getClass()).bindTo(array)


def _boxed_reader(column: pl.Series) -> Any:
    handles = java("java.lang.invoke.MethodHandles")
    blank = "" if column.dtype in (pl.String, pl.Categorical) else pl.Series([0]).cast(column.dtype)
    read = _reader(column.fill_null(blank))
    read = read.asType(read.type().changeReturnType(java("java.lang.Object").class_))
    if not column.has_nulls():
        return read
    return handles.guardWithTest(_reader(column.is_null()), handles.empty(read.type()), read)
