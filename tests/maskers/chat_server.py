"""A scripted stand-in for an OpenAI-compatible server."""

import json
from contextlib import contextmanager

from tests.maskers.services import serving


def completion(content, finish="stop", model="scripted-1", usage=(100, 7), **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return 200, body


def sentence_of(request):
    return request.body["messages"][-1]["content"]


def obedient(service, request):
    """It does what the built-in prompts ask."""
    text = sentence_of(request)
    found = service.find(text)
    if "JSON" in request.body["messages"][0]["content"]:
        return completion(json.dumps([text[start:end] for start, end in found]))
    for start, end in reversed(found):
        text = f"{text[:start]}[NAME]{text[end:]}"
    return completion(text)


@contextmanager
def chat_server(script=None):
    """`script(sentence)` gives the reply's text, or a whole response. `spec` names the server's model."""

    def answer(service, request):
        assert request.path == "/v1/chat/completions"
        reply = script(sentence_of(request)) if script else obedient(service, request)
        return completion(reply) if isinstance(reply, str) else reply

    with serving(answer) as service:
        service.spec = f"llm:org/tiny?url={service.url}/v1&rate=10000"
        yield service
