"""Carry a run to its end: prepare the maskers, then run them side by side."""

from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack, closing
from dataclasses import replace

from piiaudit.engine import attachments, costs, pools, repeats, stored
from piiaudit.engine.cache import Cache
from piiaudit.engine.jobs import Job, working
from piiaudit.engine.scheduler import QUIET_SECONDS, MaskerScheduler
from piiaudit.engine.store import Run
from piiaudit.errors import DownloadError, InputError, MaskerError
from piiaudit.maskers.base import HasNotes, Masker, NonDeterministic, Remote
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress, duration, silent


class NoAnswersError(MaskerError):
    """Every text was tried, and a masker failed on all of them. Other maskers' results stand."""


def execute(run: Run, progress: Progress = silent, *, scheduler: str | None = None) -> None:
    """Run whatever has no answer yet, so this both starts and resumes."""
    with working(run, progress) as job:
        run_maskers(run, job, scheduler)


def run_maskers(run: Run, job: Job, scheduler: str | None = None) -> None:
    """A masker that has answered everything is not even built, so it may have changed or gone."""
    answered = [run.answered(position) for position in range(len(run.maskers()))]
    wanted = [position for position, count in enumerate(answered) if count < run.size or repeats.due(run, position)]
    only_retries = all(answered) and all(run.attempted(position) == run.size for position in wanted)
    try:
        lanes = _run_lanes(run, job, wanted, scheduler) if wanted else []
    except (MaskerError, InputError, DownloadError) as error:
        if not only_retries:
            raise
        lanes = []
        job.update(trouble=f"They could not be tried again. {error}")
    total = run.size * len(answered)
    job.update(done=total, total=total, failed=sum(run.size - run.answered(position) for position in wanted))
    for lane in lanes:
        if lane.failed == run.size:
            # A reason can quote the text.
            shown = run.get(stored.RUN_OPTIONS).with_names
            reason = f" The last reason: {lane.last_failure}" if shown else " The app's Verdict page says why."
            raise NoAnswersError(
                f"{lane.title} failed on every sentence, so it has no verdict. Mend it, then resume.{reason}"
            )


def _run_lanes(run: Run, job: Job, positions: list[int], scheduler: str | None) -> list[MaskerScheduler]:
    with ExitStack() as stack:
        client = stack.enter_context(pools.cluster(scheduler)) if scheduler else None
        cache = stack.enter_context(closing(Cache())) if run.head.use_cache else None
        lanes = []
        prepared = {position: _prepare(run, job, position, client is not None) for position in positions}
        for position, (spec, masker) in prepared.items():
            # A service's pacing holds only if one process sends all its requests.
            spread = client is not None and not isinstance(masker, Remote)
            pool: pools.Pool = pools.ClusterPool(client) if spread else pools.ProcessPool(masker.traits, run.size)
            stack.callback(pool.close)
            lanes.append(MaskerScheduler(run, position, spec, masker.traits, pool, cache))
        total = run.size * len(run.maskers())
        while going := [lane for lane in lanes if not lane.finished]:
            if all(lane.in_flight for lane in going):
                wait([future for lane in going for future in lane.in_flight], 0.2, FIRST_COMPLETED)
            for lane in going:
                lane.step()
            if cache is not None and cache.repaired:
                job.note("The cache of detections was damaged, so it was emptied. No saved audit is affected.")
            _report(job, lanes, total - sum(run.size - lane.done for lane in lanes), total)
    return lanes


def _prepare(run: Run, job: Job, position: int, on_cluster: bool) -> tuple[str, Masker]:
    records = run.maskers()
    record = records[position]
    job.report(f"Preparing {record.title}", None)
    spec = attachments.runnable(run, record.spec)
    masker = build_masker(spec)
    identity = masker.prepare(job.report)
    if record.identity not in (None, identity) and run.answered(position):
        raise MaskerError(
            f"{record.title} has changed since this run began, and old and new answers must not be mixed. "
            "Start a new audit."
        )
    # A run that is answered from the cache starts no worker, which would bring these.
    for note in masker.notes() if isinstance(masker, HasNotes) else ():
        job.note(note)
    if not run.answered(position):  # what was measured so far may be of another masker
        sample = repeats.draw(run.size, masker.repeats(run.size)) if isinstance(masker, NonDeterministic) else {}
        record = replace(record, costs=costs.Costs(), second_answers=sample)
    texts = (text for page in run.unanswered(position) for _, text in page)
    known = costs.before_running(record.costs, masker, texts, on_cluster)
    records[position] = replace(record, identity=identity, costs=known, prompt=masker.traits.prompt)
    run.put(stored.MASKERS, records)
    return spec, masker


def _report(job: Job, lanes: list[MaskerScheduler], done: int, total: int) -> None:
    known = [left for lane in lanes if (left := lane.seconds_left) is not None]
    seconds_left = max(known) if len(known) == len(lanes) else None
    failed = sum(lane.failed for lane in lanes)
    trouble = next((f"The last reason: {lane.last_failure}" for lane in lanes if lane.failed), "")
    job.update(done=done, total=total, failed=failed, seconds_left=seconds_left, trouble=trouble)
    counts = f"{done:,} of {total:,} sentences" if done or any(lane.quiet for lane in lanes) else "Loading the maskers"
    counts += f", {failed:,} failed" * bool(failed) + (f", {duration(seconds_left)} left" if seconds_left else "")
    alarms = []
    for lane in lanes:
        for note in lane.notes:
            job.note(note)
        if lane.quiet:
            alarms.append(f"{lane.title} is not answering: no reply for over {QUIET_SECONDS} seconds")
        elif lane.failed:
            alarms.append(f"{lane.title} is failing")
        elif lane.repeating and not lane.finished:
            alarms.append(f"{lane.title} is being asked a sample a second time")
    job.report(". ".join([counts, *alarms]), done / max(total, 1))
