"""Carry a run to its end: prepare the maskers, then run them side by side."""

from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack, closing
from dataclasses import replace

from piiaudit.engine import pools
from piiaudit.engine.cache import Cache
from piiaudit.engine.jobs import Job, working
from piiaudit.engine.lane import Lane
from piiaudit.engine.store import Run
from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Masker, Remote
from piiaudit.maskers.spec import build_masker
from piiaudit.progress import Progress, duration, silent


def execute(run: Run, progress: Progress = silent, *, scheduler: str | None = None) -> None:
    """Run whatever has no answer yet, so this both starts and resumes."""
    with working(run, progress) as job:
        run_maskers(run, job, scheduler=scheduler)


def run_maskers(run: Run, job: Job, *, scheduler: str | None = None) -> None:
    with ExitStack() as stack:
        client = stack.enter_context(pools.cluster(scheduler)) if scheduler else None
        cache = stack.enter_context(closing(Cache())) if run.use_cache else None
        lanes = []
        for position, masker in enumerate(_prepare(run, job)):
            # A service's pacing holds only if one process sends all its requests.
            spread = client is not None and not isinstance(masker, Remote)
            pool: pools.Pool = pools.ClusterPool(client) if spread else pools.ProcessPool(masker.traits, run.size)
            stack.callback(pool.close)
            lanes.append(Lane(run, position, masker.traits, pool, cache))
        while going := [lane for lane in lanes if not lane.finished]:
            if all(lane.in_flight for lane in going):
                wait([future for lane in going for future in lane.in_flight], 0.2, FIRST_COMPLETED)
            for lane in going:
                lane.step()
            _report(job, lanes, run.size * len(lanes))
            if cache is not None and cache.repaired:
                job.note("The cache of detections was damaged, so it was emptied. No saved audit is affected.")


def _prepare(run: Run, job: Job) -> list[Masker]:
    records, maskers = run.maskers(), []
    for position, record in enumerate(records):
        job.report(f"Preparing {record.title}", None)
        masker = build_masker(record.spec)
        identity = masker.prepare(job.report)
        if record.identity not in (None, identity) and run.answered(position):
            raise MaskerError(
                f"{record.title} has changed since this run began, and old and new answers must not be mixed. "
                "Start a new audit."
            )
        records[position] = replace(record, identity=identity)
        maskers.append(masker)
    run.set_maskers(records)
    return maskers


def _report(job: Job, lanes: list[Lane], total: int) -> None:
    done = sum(lane.done for lane in lanes)
    known = [left for lane in lanes if (left := lane.seconds_left) is not None]
    seconds_left = max(known) if len(known) == len(lanes) else None
    job.update(done=done, total=total, failed=sum(lane.failed for lane in lanes), seconds_left=seconds_left)
    for lane in lanes:
        if lane.drifted:
            job.note(
                f"{lane.title} has changed its answers since it was last run, so its cached answers were dropped and "
                "every sentence was sent again. Give each release its own version label."
            )
    message = f"{done:,} of {total:,} sentences" if done else "Loading the maskers"
    job.report(message + (f", {duration(seconds_left)} left" if seconds_left else ""), done / max(total, 1))
