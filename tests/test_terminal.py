"""What a person sees in a terminal of 80 columns."""

import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

pty = pytest.importorskip("pty")


def screen(*args):
    ours, theirs = pty.openpty()
    command, settings = [sys.executable, "-m", "oncosift", *args], {"COLUMNS": "80", "TERM": "dumb"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | settings):
        os.close(theirs)
        shown = b""
        # Linux ends a terminal's output with an error.
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
    return shown.decode()


def test_a_wide_table_comes_in_parts_that_fit_and_name_their_rows():
    names = [f"measurement_{number}" for number in range(20)]
    text = screen("sql", "select 'first' as study, " + ", ".join(f"1.5 as {name}" for name in names))
    assert max(map(len, text.splitlines())) <= 80
    assert set(names) <= set(text.split())
    assert text.count("first") == text.count("study") > 3


def test_the_summary_wraps_between_words(store):
    store([True, False], np.arange(80).reshape(2, 40) + 0.5)
    text = screen("ingest", "0.csv", "--name", "d", "--outcome", "diagnosis", "--case", "cancer")
    assert max(map(len, text.splitlines())) <= 80
    assert all(f" m{number}," in text for number in range(39))
