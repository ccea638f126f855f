"""Finds Java and starts it inside this process, with Siddhi on its class path."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jpype

from cep.jars import siddhi_jars
from venuedata.errors import UserError

OLDEST_JAVA = 11
HOMEBREW = ("/opt/homebrew/opt/openjdk/bin", "/usr/local/opt/openjdk/bin")
OPTIONS = (
    "-Xss16m",  # the JVM cuts the main thread's stack to this size, and OpenBLAS overruns the default 1 MB
    "-Xrs",  # Ctrl-C and SIGTERM stay Python's
    "-XX:+UseSerialGC",  # the smallest footprint; a rule runs on one thread
    "-Xms96m",
    "-Xmn48m",
    "-XX:-UsePerfData",
    "-Dlog4j.defaultInitOverride=true",  # log4j 1.2 must load no configuration but the one below
)

_STARTING = threading.Lock()


def find_jvm() -> Path:
    """The library of the first usable Java under `JAVA_HOME`, on the `PATH` or in Homebrew."""
    home = os.environ.get("JAVA_HOME")
    for folders in (home and f"{home}/bin", os.environ.get("PATH"), *HOMEBREW):
        if folders and (launcher := shutil.which("java", path=folders)):
            # The launcher may be a link, a version manager's shim or the stub of macOS: ask it.
            said = subprocess.run([launcher, "-XshowSettings", "-version"], capture_output=True, text=True)
            facts = dict(re.findall(r"java\.(home|specification\.version) = (.+)", said.stderr))
            if float(facts.get("specification.version", 0)) >= OLDEST_JAVA:
                for library in Path(facts["home"]).glob("lib/server/libjvm.*"):
                    return library
    raise UserError(
        f"The event rules need Java {OLDEST_JAVA} or later, and none is under JAVA_HOME or on the PATH; "
        "install it with `apt install default-jre-headless` or `brew install openjdk`."
    )


@cache
def _start() -> Any:
    """Returns the buffer that Siddhi's errors are logged to. Nothing is logged anywhere else."""
    jpype.startJVM(str(find_jvm()), *OPTIONS, classpath=siddhi_jars(), interrupt=False)
    log4j = jpype.JPackage("org.apache.log4j")
    errors = jpype.JClass("java.io.StringWriter")()
    root = log4j.Logger.getRootLogger()
    root.setLevel(log4j.Level.ERROR)
    root.addAppender(log4j.WriterAppender(log4j.EnhancedPatternLayout("%t: %m%throwable{none}%n"), errors))
    return errors.getBuffer()


def java(name: str) -> Any:
    """A Java class. The first call starts the virtual machine."""
    with _STARTING:
        _start()
    return jpype.JClass(name)


def watch_errors() -> Callable[[], str | None]:
    """Returns a function that gives the first error that Siddhi has since logged on this thread.

    Siddhi logs an event that it cannot process, and drops it.
    """
    thread = re.escape(str(java("java.lang.Thread").currentThread().getName()))
    buffer = _start()
    start = buffer.length()

    def first_error() -> str | None:
        found = re.search(rf"^{thread}: (.*)", str(buffer.substring(start)), re.MULTILINE)
        return found[1] if found else None

    return first_error
