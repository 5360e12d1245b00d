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
_PROBLEMS = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), _CUT_OFF),
    **dict.fromkeys(("content_filter", "safety"), FILTERED),
    **dict.fromkeys(("tool_calls", "function_call"), _TOOL),
    "refusal": _DECLINED,
}
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "")
NOT_A_COMPLETION = (LookupError, TypeError, AttributeError)


def read_reply(body: Any) -> tuple[str, str]:
    """Return what the model said, and why that cannot be scored ("" if it can). Raises one of `NOT_A_COMPLETION`."""
    choice = body["choices"][0]
    # Gemini adds a detail, as in "content_filter: PROHIBITED_CONTENT".
    finish_reason = str(choice.get("finish_reason") or "").lower().partition(":")[0]
    if finish_reason == "error" or choice.get("error"):
        raise LookupError("error")
    # A reply that was stopped early may have no message at all.
    message = (choice.get("message") or {}) if finish_reason in _PROBLEMS else choice["message"]
    text, refusal = _text_and_refusal(message)
    if refusal:
        return refusal, _DECLINED
    if message.get("tool_calls"):
        return text or json.dumps(message["tool_calls"], ensure_ascii=False), _TOOL
    if finish_reason not in _FINISHED:
        return text, _PROBLEMS.get(finish_reason, _UNFINISHED)
    if not text.strip():
        return text, _EMPTY
    return text, ""


def _text_and_refusal(message: Any) -> tuple[str, str]:
    """A message's content is a string, or a list of typed parts of which only the texts are the reply."""
    content = message.get("content") or ""
    parts = [{"text": content}] if isinstance(content, str) else content
    text = "".join(part.get("text") or "" for part in parts if part.get("type", "text") == "text")
    refusal = "".join(part.get("refusal") or "" for part in (message, *parts))
    return text, refusal


def read_usage(body: dict[str, Any], model: str) -> Usage:
    """Return the tokens that the server counted for one reply. One that does not count gives none, or zeros."""
    models = (model,) if model else ()
    input_tokens = _token_count(body, "prompt_tokens")
    if not input_tokens:
        return Usage(replies=1, models=models)
    # Some count a model's thinking only in the total.
    output_tokens = max(_token_count(body, "completion_tokens"), _token_count(body, "total_tokens") - input_tokens)
    return Usage(replies=1, counted=1, input_tokens=input_tokens, output_tokens=output_tokens, models=models)


def _token_count(body: dict[str, Any], field: str) -> int:
    usage = body.get("usage")
    count = usage.get(field) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and count > 0 else 0
