"""Read a chat completion: what the model said, whether it finished, and what the server counted."""

import json
from typing import Any

from piiaudit.maskers.base import Usage

FILTERED = "The server's content filter stopped the reply."
_CUT_OFF = "The reply was cut off at the limit of tokens. Allow more with max_tokens."
_DECLINED = "The model declined."
_TOOL = "The model called a tool instead of replying."
_UNFINISHED = "The server says that the reply did not end as usual."
_EMPTY = "The reply was empty."
_FAULTS = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), _CUT_OFF),
    **dict.fromkeys(("content_filter", "safety"), FILTERED),
    **dict.fromkeys(("tool_calls", "function_call"), _TOOL),
    "refusal": _DECLINED,
}
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "")
NOT_A_COMPLETION = (LookupError, TypeError, AttributeError)


def reply_of(body: Any) -> tuple[str, str]:
    """What the model said, and why that cannot be scored, or "". Raises one of `NOT_A_COMPLETION`."""
    choice = body["choices"][0]
    finish = str(choice.get("finish_reason") or "").lower()
    if finish == "error" or choice.get("error"):
        raise LookupError("error")
    message = choice.get("message") or {} if finish in _FAULTS else choice["message"]
    content = message.get("content") or ""
    parts = [{"text": content}] if isinstance(content, str) else content
    said = "".join(part.get("text") or "" for part in parts if part.get("type", "text") == "text")
    if refusal := "".join(each.get("refusal") or "" for each in (message, *parts)):
        return refusal, _DECLINED
    if message.get("tool_calls"):
        return said or json.dumps(message["tool_calls"], ensure_ascii=False), _TOOL
    if finish not in _FINISHED:
        return said, _FAULTS.get(finish, _UNFINISHED)
    return said, "" if said.strip() else _EMPTY


def usage_of(body: dict[str, Any], model: str) -> Usage:
    """A server that does not count tokens leaves them out, or gives zeros."""
    given = body["usage"] if isinstance(body.get("usage"), dict) else {}
    sent, written, total = (
        count if isinstance(count := given.get(f"{part}_tokens"), int) and count > 0 else 0
        for part in ("prompt", "completion", "total")
    )
    models = (model,) * bool(model)
    # Some count a model's thinking only in the total.
    return Usage(1, 1, sent, max(written, total - sent), models) if sent else Usage(1, models=models)
