import multiprocessing
import os
from threading import Event

import pytest

from abml import progress
from abml.errors import AbmlError, AbmlWarning, notify
from abml.evaluate.meanwhile import CAN_FORK, meanwhile

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="needs fork")


def test_another_process_does_the_work_once():
    with meanwhile(os.getpid) as result:
        assert result() == result() != os.getpid()


def test_a_mistake_is_raised_here_and_printed_nowhere(capfd):
    def work():
        raise AbmlError("no such thing")

    with meanwhile(work) as result, pytest.raises(AbmlError, match="no such thing"):
        result()
    assert capfd.readouterr() == ("", "")


def test_a_note_is_given_here():
    with pytest.warns(AbmlWarning, match="mind this"), meanwhile(lambda: notify("mind this")) as result:
        result()


def test_work_whose_process_dies_is_done_here():
    here = os.getpid()
    with meanwhile(lambda: "done" if os.getpid() == here else os._exit(1)) as result:
        assert result() == "done"


def test_work_that_is_not_waited_for_is_ended():
    before = multiprocessing.active_children()
    with meanwhile(Event().wait):
        pass
    assert multiprocessing.active_children() == before


def test_its_progress_is_shown_here(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    seen = multiprocessing.Event()

    def work():
        with progress.doing("Replaying", 7):
            return seen.wait(60)

    def draw(ended):
        while not ended.wait(0.01):
            if [(work.title, work.total) for work in progress.under_way()] == [("Replaying", 7)]:
                seen.set()

    with progress.shown(draw), meanwhile(work) as result:
        assert result() is True
