"""Loopback stand-ins that keep each service's documented wire format and limits."""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.loopback import listening

NAMES = ["Dave Jones", "José Muñoz", "O’Brien", "Sarah Smith", "Dave"]
SECRET = "dummy-s3cret/for+tests"


@dataclass
class Seen:
    path: str
    headers: dict
    body: object


@dataclass
class Service:
    """`answer(service, request)` gives (status, body[, headers]). `fault(request)` may answer first."""

    answer: object
    url: str = ""
    fault: object = None
    names: list = field(default_factory=lambda: list(NAMES))
    requests: list = field(default_factory=list)
    busiest: int = 0
    most_findings: int = 3000

    def find(self, text):
        return [match.span() for match in re.finditer("|".join(map(re.escape, self.names)), text)]

    def fail_first(self, count, reply):
        replies = [reply] * count
        self.fault = lambda request: replies.pop() if replies else None


@contextmanager
def serving(answer):
    service, lock, busy = Service(answer), threading.Lock(), set()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
            with lock:
                service.requests.append(request)
                busy.add(self)
                service.busiest = max(service.busiest, len(busy))
            status, reply, *more = (service.fault and service.fault(request)) or service.answer(service, request)
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            busy.discard(self)
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(*more)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *args):
            """Clients that time out hang up."""

    with listening(Handler, Server) as server:
        service.url = server.url
        yield service


def utf8(text, at):
    return len(text[:at].encode())


def utf16(text, at):
    return len(text[:at].encode("utf-16-le")) // 2


def comprehend(service, request):
    if request.headers["x-amz-target"] != "Comprehend_20171127.DetectPiiEntities":
        return 400, {"__type": "UnknownOperationException"}
    if "Credential=DUMMYKEYID/" not in request.headers["authorization"]:
        return 400, {"__type": "UnrecognizedClientException", "Message": "The security token is invalid."}
    text = request.body["Text"]
    if len(text.encode()) > 100_000:
        return 400, {"__type": "TextSizeLimitExceededException", "Message": "Input text size exceeds limit."}
    found = [{"Type": "NAME", "Score": 0.97, "BeginOffset": a, "EndOffset": b} for a, b in service.find(text)]
    return 200, {"Entities": found}


def dlp(service, request):
    if not request.path.startswith("/v2/projects/p1/content:inspect"):
        return 404, {"error": {"code": 404, "message": "No such project."}}
    if len(json.dumps(request.body, ensure_ascii=False).encode()) > 524_288:
        return 400, {"error": {"code": 400, "message": "Content size exceeds the limit."}}

    def wire(**numbers):
        """Numbers travel as strings, and zeros are left out."""
        return {key: str(value) for key, value in numbers.items() if value}

    findings = []
    for row, cells in enumerate(request.body["item"]["table"]["rows"]):
        text = cells["values"][0]["stringValue"]
        for a, b in service.find(text):
            location = {
                "byteRange": wire(start=utf8(text, a), end=utf8(text, b)),
                "codepointRange": wire(start=a, end=b),
                "contentLocations": [{"recordLocation": {"tableLocation": wire(rowIndex=row)}}],
            }
            findings.append(
                {"infoType": {"name": "PERSON_NAME"}, "likelihood": "LIKELY", "quote": text[a:b], "location": location}
            )
    result = {"findings": findings[: service.most_findings], "findingsTruncated": len(findings) > service.most_findings}
    return 200, {"result": {key: value for key, value in result.items() if value}}


def azure(service, request):
    if request.headers.get("ocp-apim-subscription-key") != SECRET:
        return 401, {"error": {"code": "401", "message": "Access denied due to invalid subscription key."}}
    documents = request.body["analysisInput"]["documents"]
    if len(documents) > 5:
        return 400, {"error": {"code": "InvalidRequest", "message": "Batch request contains too many records."}}
    in_code_points = request.body["parameters"].get("stringIndexType") == "UnicodeCodePoint"
    results = {"documents": [], "errors": [], "modelVersion": "2025-01-01"}
    for document in documents:
        text = document["text"]
        if not 0 < len(text) <= 5120:
            error = {"code": "InvalidArgument", "message": "A document within the request was too large."}
            results["errors"].append({"id": document["id"], "error": error})
            continue
        entities = []
        for a, b in service.find(text):
            start, end = (a, b) if in_code_points else (utf16(text, a), utf16(text, b))
            entities.append(
                {
                    "text": text[a:b],
                    "category": "Person",
                    "offset": start,
                    "length": end - start,
                    "confidenceScore": 0.9,
                }
            )
        results["documents"].append({"id": document["id"], "redactedText": "", "entities": entities, "warnings": []})
    return 200, {"kind": "PiiEntityRecognitionResults", "results": results}


def presidio(service, request):
    def analyse(text):
        return [{"entity_type": "PERSON", "start": a, "end": b, "score": 0.85} for a, b in service.find(text)]

    text = request.body.get("text")
    if request.path != "/analyze":
        return 404, {"error": "Not found"}
    if not text or not request.body.get("language"):
        return 500, {"error": "No text or language provided"}
    return 200, [analyse(each) for each in text] if isinstance(text, list) else analyse(text)


def company(service, request):
    """A service written in Java: a key, documents with ids, UTF-16 offsets, and answers in any order."""
    if request.headers.get("authorization") != f"Bearer {SECRET}":
        return 401, {"message": f"Wrong key {request.headers.get('authorization')}"}
    results = []
    for document in reversed(request.body["documents"]):
        text = redacted = document["content"]
        hits = []
        for a, b in reversed(service.find(text)):
            place = {"from": utf16(text, a), "size": utf16(text, b) - utf16(text, a)}
            hits.append({"kind": "human", "at": place, "p": 0.7, "value": text[a:b]})
            redacted = f"{redacted[:a]}[NAME]{redacted[b:]}"
        results.append({"ref": document["ref"], "hits": hits, "clean": redacted})
    return 200, {"data": {"results": results}}


COMPANY_SPANS = """
spans = "hits"
start = "at.from"
length = "at.size"
label = "kind"
score = "p"
quote = "value"
offsets = "utf16"
person_labels = ["human"]
"""


def company_toml(url, reply=COMPANY_SPANS):
    return f"""
format = 1
title = "Company"
url = "{url}/v1/mask?key=${{MASKER_TOKEN}}"
[headers]
Authorization = "Bearer ${{MASKER_TOKEN}}"
[request]
body = '{{"documents": "{{{{texts}}}}"}}'
item = '{{"ref": "{{{{id}}}}", "content": "{{{{text}}}}"}}'
batch_size = 4
[reply]
results = "data.results"
id = "ref"
{reply}
"""


SERVICES = ["aws", "gcp", "azure", "presidio server", "company spans", "company redacted"]


@contextmanager
def masker_service(kind, folder):
    """A running stand-in and the spec that reaches it."""
    answer = {"aws": comprehend, "gcp": dlp, "azure": azure, "presidio server": presidio}.get(kind, company)
    with serving(answer) as service:
        files = {
            "presidio server": f'format = 1\npreset = "presidio"\nurl = "{service.url}"',
            "company spans": company_toml(service.url),
            "company redacted": company_toml(service.url, 'redacted = "clean"'),
        }
        if kind in files:
            (folder / "service.toml").write_text(files[kind])
            yield service, f"http:{folder / 'service.toml'}?rate=1000"
        else:
            own = {"aws": "&region=us-east-1", "gcp": "&project=p1", "azure": ""}[kind]
            yield service, f"{kind}?endpoint={service.url}&rate=1000{own}"
