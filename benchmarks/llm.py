"""A small audit of a real language model on a real OpenAI-compatible server, for each kind of reply.

python -m benchmarks.llm [--per-group 15] [--per-name 2] [--out DIR]
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.processes import timed
from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.repeats import compare_repeated_answers
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import HIDDEN, OUTCOME_NAMES
from piiaudit.engine import codec
from piiaudit.maskers.base import Remote
from piiaudit.maskers.registry import build_masker

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def running_server() -> Iterator[str]:
    """Run `transformers serve` and give its base URL. It needs the `transformers` extra, accelerate and fastapi."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [str(Path(sys.executable).with_name("transformers")), "serve", MODEL, "--host", "127.0.0.1"]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log) as server,
    ):
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                    break
                time.sleep(0.2)
            else:
                log.seek(0)
                raise RuntimeError(log.read().decode(errors="replace"))
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def print_results(masker: MaskerResults) -> None:
    """Print one masker's outcomes, its tokens as estimated and as counted, and the replies that count as hidden."""
    audit = masker.audit
    outcomes = masker.outcomes()
    record = audit.maskers[masker.position]
    texts = list(audit.plan.texts())
    model = build_masker(record.spec)
    assert isinstance(model, Remote)
    estimate = model.estimate(texts)
    usage = record.costs.usage
    print(f"\n{record.title}")
    print({name: int((outcomes.outcome == code).sum()) for code, name in enumerate(OUTCOME_NAMES)})
    print(unscored.reasons_by_group(masker, "").sum(axis=1).to_dict())
    print(compare_repeated_answers(masker), usage, f"{record.costs.per_second or 0:.2f} replies a second", sep="\n")
    counted = (usage.input_tokens + usage.output_tokens) / usage.counted
    print(f"Tokens a sentence: estimated {(estimate.tokens or 0) / len(texts):.0f}, counted {counted:.0f}")
    print("Every answer that counts as hidden, to be read:")
    answers = list(audit.source.encoded_results(masker.position))
    for sentence in outcomes.sentence[outcomes.outcome == HIDDEN]:
        print(f"  {json.dumps(texts[sentence])}\n    {answers[sentence]}")


def check_exchange(masker: MaskerResults) -> None:
    """Stop if the server's counts did not arrive, or if a reply that holds the name counts as hidden."""
    usage = masker.record.costs.usage
    assert usage.counted == usage.replies > 0 and MODEL in usage.models[0], usage
    outcomes = masker.outcomes()
    answers = list(masker.audit.source.encoded_results(masker.position))
    for case in (outcomes.outcome == HIDDEN).nonzero()[0]:
        reply = codec.decode(answers[outcomes.sentence[case]] or "")
        assert not isinstance(reply, str) or outcomes.people["name"].iloc[outcomes.person[case]] not in reply, reply


def main() -> None:
    """Audit the model once for each kind of reply."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-group", type=int, default=15)
    parser.add_argument("--per-name", type=int, default=2)
    parser.add_argument("--out", type=Path, help="Keep the results folder here.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, running_server() as url:
        for reply in ("rewrite", "names"):  # one after the other, since they share the server
            out = (options.out or Path(scratch)).resolve() / reply
            spec = f"llm:{MODEL}?url={url}&reply={reply}&max_tokens=80&concurrency=1"
            size = "--per-group", options.per_group, "--per-name", options.per_name
            with suppress(SystemExit):  # with nothing scored, the run writes its results and then fails
                timed(
                    Path(scratch), "run", "--templates", "chat", "--masker", spec, *size, "--by", "race", "--out", out
                )
            masker = AuditResults(Audit.open(out)).maskers[0]
            print_results(masker)
            check_exchange(masker)


if __name__ == "__main__":
    main()
