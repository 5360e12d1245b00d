"""The entry point, and that running it in the tests' own process shows what a terminal would."""

import logging
import warnings

import pytest

from piiaudit import __version__
from piiaudit.commands import common
from piiaudit.engine import store
from tests.building import ROOT, cli
from tests.terminal import in_this_process


@pytest.mark.parametrize(("arguments", "status"), [(["--version"], 0), (["delete", "José"], 2), (["nonsense"], 2)])
def test_a_process_prints_and_exits_as_main_does(arguments, status):
    here, there = (cli(*arguments, status=status, process=process) for process in (False, True))
    assert (here.stdout, here.stderr) == (there.stdout, there.stderr)
    assert here.stderr if status else here.stdout == f"{__version__}\n"


def test_a_crash_exits_2_and_not_as_a_failed_gate(monkeypatch):
    def crash(_):
        logging.getLogger("library").warning("logged")
        warnings.warn("warned", stacklevel=1)
        raise KeyError("crashed")

    monkeypatch.setattr(store, "list_runs_and_damaged", crash)
    done = in_this_process(["list"], ROOT, {})
    assert done.returncode == 2
    assert all(text in done.stderr for text in ("logged", "warned", "KeyError: 'crashed'"))


def test_progress_calls_a_masker_what_the_results_call_it(capsys):
    with common.progress_bar() as progress:
        progress("Preparing Presidio (en_core_web_lg)", None)
    assert "Preparing Presidio large" in capsys.readouterr().err
