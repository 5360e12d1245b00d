"""The runner carries a run to its end: it prepares the maskers, then runs them side by side."""

from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from piiaudit.engine import attachments, costs, pools, repeats, stored
from piiaudit.engine.cache import Cache
from piiaudit.engine.jobs import Job, claim_run
from piiaudit.engine.scheduler import QUIET_SECONDS, MaskerScheduler
from piiaudit.engine.store import Run
from piiaudit.errors import DownloadError, InputError, MaskerError
from piiaudit.maskers.base import HasNotes, Masker, NonDeterministic, Remote
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress, format_duration, silent


class NoAnswersError(MaskerError):
    """Every text was tried, and a masker failed on all of them. Other maskers' results stand."""


def execute(run: Run, progress: Progress = silent, *, scheduler: str | None = None) -> None:
    """Claim a run and ask for whatever has no answer yet, which both starts and resumes it."""
    with claim_run(run, progress) as job:
        run_maskers(run, job, scheduler)


def run_maskers(run: Run, job: Job, scheduler: str | None = None) -> None:
    """Ask each masker for the answers that the run lacks. `scheduler` is the address of a Dask cluster.

    A masker that has answered everything is not even built, so it may have changed or gone.
    """
    answered = [run.answered(position) for position in range(len(run.maskers()))]
    unfinished = [
        position
        for position, count in enumerate(answered)
        if count < run.size or repeats.unrepeated_texts(run, position)
    ]
    only_retries = all(answered) and all(run.attempted(position) == run.size for position in unfinished)
    schedulers: list[MaskerScheduler] = []
    try:
        if unfinished:
            schedulers = _run_side_by_side(run, job, unfinished, scheduler)
    except (MaskerError, InputError, DownloadError) as error:
        if not only_retries:
            raise
        job.update(trouble=f"They could not be tried again. {error}")
    total = run.size * len(answered)
    job.update(done=total, total=total, failed=sum(run.size - run.answered(position) for position in unfinished))
    for masker in schedulers:
        _check_any_answer(run, masker)


def _check_any_answer(run: Run, masker: MaskerScheduler) -> None:
    if masker.failed != run.size:
        return
    if run.get(stored.RUN_OPTIONS).with_names:  # a reason can quote the text
        reason = f"The last reason: {masker.last_failure}"
    else:
        reason = "The app's Verdict page says why."
    raise NoAnswersError(f"{masker.title} failed on every text, so it has no verdict. Mend it, then resume. {reason}")


def _run_side_by_side(run: Run, job: Job, positions: list[int], cluster_address: str | None) -> list[MaskerScheduler]:
    """Run the maskers at these positions until all have finished, and return their schedulers."""
    with ExitStack() as stack:
        client = stack.enter_context(pools.cluster(cluster_address)) if cluster_address else None
        cache = stack.enter_context(closing(Cache())) if run.head.use_cache else None
        prepared = {position: _prepare(run, job, position, on_cluster=client is not None) for position in positions}
        schedulers = []
        for position, (spec, masker) in prepared.items():
            pool = stack.enter_context(closing(_pool_for(masker, pools.work_left(run, position), client)))
            schedulers.append(MaskerScheduler(run, position, spec=spec, traits=masker.traits, pool=pool, cache=cache))
        total = run.size * len(run.maskers())
        while not all(scheduler.finished for scheduler in schedulers):
            _step([scheduler for scheduler in schedulers if not scheduler.finished])
            if cache is not None and cache.repaired:
                job.note("The cache of detections was damaged, so it was emptied. No saved audit is affected.")
            _report(job, schedulers, run.size, total)
            # Work that is done now delays no batch. A run that the cache answers never waits.
            if any(scheduler.in_flight for scheduler in schedulers):
                for task in job.while_waiting:
                    task({position: one.done for position, one in zip(positions, schedulers, strict=True)})
    return schedulers


def _pool_for(masker: Masker, texts: int, cluster_client: Any) -> pools.Pool:
    # A service's pacing holds only if one process sends all its requests.
    if cluster_client is None or isinstance(masker, Remote):
        return pools.ProcessPool(masker.traits, texts)
    return pools.ClusterPool(cluster_client)


def _step(schedulers: list[MaskerScheduler]) -> None:
    """Let each scheduler go on. If all of them are waiting for a batch, first wait a moment for one to come back."""
    if all(scheduler.in_flight for scheduler in schedulers):
        futures = [future for scheduler in schedulers for future in scheduler.in_flight]
        wait(futures, timeout=0.2, return_when=FIRST_COMPLETED)
    for scheduler in schedulers:
        scheduler.step()


def _prepare(run: Run, job: Job, position: int, on_cluster: bool) -> tuple[str, Masker]:
    """Build a masker, check that it is unchanged since the run began, and record its identity and costs.

    Returns the spec that its workers are to build, and the masker.
    """
    records = run.maskers()
    record = records[position]
    job.report(f"Preparing {record.title}", None)
    spec = attachments.spec_with_own_copies(run, record.spec)
    masker = build_masker(spec)
    identity = masker.prepare(job.report)
    if record.identity not in (None, identity) and run.answered(position):
        raise MaskerError(
            f"{record.title} has changed since this run began, and old and new answers must not be mixed. "
            "Start a new audit."
        )
    # A run that is answered from the cache starts no worker, which would bring these.
    if isinstance(masker, HasNotes):
        for note in masker.notes():
            job.note(note)
    if not run.answered(position):  # what was measured so far may be of another masker
        sample = repeats.draw_sample(run.size, masker.repeats(run.size)) if isinstance(masker, NonDeterministic) else {}
        record = replace(record, costs=costs.Costs(), second_answers=sample)
    texts = (text for page in run.unanswered(position) for _, text in page)
    known_costs = costs.before_running(record.costs, masker, texts, on_cluster)
    records[position] = replace(record, identity=identity, costs=known_costs, prompt=masker.traits.prompt)
    run.put(stored.MASKERS, records)
    return spec, masker


def _report(job: Job, schedulers: list[MaskerScheduler], texts: int, total: int) -> None:
    """Report the progress. `total` counts the texts of all the run's maskers, also those that had nothing to do."""
    done = total - sum(texts - scheduler.done for scheduler in schedulers)
    failing = [scheduler for scheduler in schedulers if scheduler.failed]
    job.update(
        done=done,
        total=total,
        failed=sum(scheduler.failed for scheduler in failing),
        seconds_left=_seconds_left(schedulers),
        trouble=f"The last reason: {failing[0].last_failure}" if failing else "",
    )
    for scheduler in schedulers:
        for note in scheduler.notes:
            job.note(note)
    job.report(". ".join([_progress_sentence(job.status, schedulers), *_alarms(schedulers)]), done / max(total, 1))


def _seconds_left(schedulers: list[MaskerScheduler]) -> float | None:
    """Return the time that the slowest masker still needs, or None until every masker's pace is known."""
    known = [scheduler.seconds_left for scheduler in schedulers if scheduler.seconds_left is not None]
    return max(known) if len(known) == len(schedulers) else None


def _progress_sentence(status: stored.Status, schedulers: list[MaskerScheduler]) -> str:
    if status.done or any(scheduler.quiet for scheduler in schedulers):
        sentence = f"{status.done:,} of {status.total:,} texts"
    else:
        sentence = "Loading the maskers"
    if status.failed:
        sentence += f", {status.failed:,} failed"
    if status.seconds_left:
        sentence += f", {format_duration(status.seconds_left)} left"
    return sentence


def _alarms(schedulers: list[MaskerScheduler]) -> list[str]:
    """Return a sentence for each masker that is silent, failing or being asked a second time."""
    alarms = []
    for scheduler in schedulers:
        if scheduler.quiet:
            alarms.append(f"{scheduler.title} is not answering: no reply for over {QUIET_SECONDS} seconds")
        elif scheduler.failed:
            alarms.append(f"{scheduler.title} is failing")
        elif scheduler.repeating and not scheduler.finished:
            alarms.append(f"{scheduler.title} is being asked a sample a second time")
    return alarms
