"""How the scheduler divides long texts into batches."""

from concurrent.futures import Future
from dataclasses import replace

from piiaudit.engine import codec, pools, stored
from piiaudit.engine.scheduler import MaskerScheduler
from piiaudit.engine.worker import BatchResult
from piiaudit.maskers.base import Identity, Traits
from tests.building import run_of
from tests.toy_maskers import spec


class RecordingPool:
    workers = 1

    def __init__(self):
        self.batches = []

    def submit(self, spec, key, texts):
        self.batches.append(list(texts))
        future = Future()
        future.set_result(BatchResult([codec.encode([])] * len(texts), ()))
        return future

    def close(self):
        pass


def test_batches_start_small_and_keep_within_their_characters():
    texts = [f"{number:<2000}" for number in range(60)] + ["x" * 100_000, "Ann", "Bob"]
    run = run_of(texts, spec("nothing"))
    run.put(stored.MASKERS, [replace(run.maskers()[0], identity=Identity("python", "nothing", ""))])
    assert pools.work_left(run, 0) == round(sum(map(len, texts)) / 70)
    pool = RecordingPool()
    traits = Traits("Model", pinned=True, batch_characters=25_000)
    scheduler = MaskerScheduler(run, 0, spec="", traits=traits, pool=pool, cache=None)
    while not scheduler.finished:
        scheduler.step()
    assert [text for batch in pool.batches for text in batch] == texts
    sizes = list(map(len, pool.batches))
    assert (sizes[0], max(sizes), sizes[-2:]) == (4, 12, [1, 2])
    assert (run.answered(0), pools.work_left(run, 0)) == (len(texts), 0)
