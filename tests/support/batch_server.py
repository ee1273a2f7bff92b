"""A loopback server with OpenAI's and Anthropic's batch APIs, beside their ordinary ones.

The script answers each line as it would an ordinary call. It may also return None, for a line that is never run.
"""

import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from aiohttp import web
from support.scripted_server import Answer, ScriptedServer, anthropic_body, openai_body


@dataclass
class Submitted:
    id: str
    lines: list
    """Each is a name and a request's body."""
    size: int
    metadata: dict
    created: float
    results: list | None = None
    failure: str | None = None


class BatchServer(ScriptedServer):
    def __init__(self, *script):
        super().__init__(*script)
        self.batches, self.files = [], {}
        self.held = False
        """While it is true, no batch ends."""
        self.held_for_looks = None
        """Lets go after so many more looks at a batch."""
        self.unfinished = "expired"
        """How a batch ends when some line was never run."""
        self.polls = self.lines_run = 0
        self.before_create = self.after_create = self.before_poll = lambda: None
        """Each may return a `Fault`, which is then the answer."""

    def add_routes(self, router):
        router.add_post("/v1/files", self._upload)
        router.add_get("/v1/files/{id}/content", self._download)
        for path in ("/v1/batches", "/v1/messages/batches"):
            router.add_post(path, self._create)
            router.add_get(path, self._list)
            router.add_get(path + "/{id}", self._retrieve)
        router.add_get("/v1/messages/batches/{id}/results", self._download)

    def add(self, lines, size=0, metadata=None):
        self.batches.append(Submitted(f"batch_{len(self.batches) + 1}", lines, size, metadata or {}, time.time()))
        return self.batches[-1]

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        with form["file"].file as file:
            self.files[name := f"file-{len(self.files)}"] = file.read()
        return web.json_response({"id": name, "object": "file"})

    async def _download(self, request):
        return web.Response(body=self.files[request.match_info["id"]], content_type="application/binary")

    async def _create(self, request):
        body = await request.json()
        if fault := self.before_create():
            return self.failure(request, fault)
        if "requests" in body:
            lines, size = [(its["custom_id"], its["params"]) for its in body["requests"]], request.content_length
        else:
            file = self.files[body["input_file_id"]]
            rows = [json.loads(line) for line in file.splitlines()]
            assert {(its["method"], its["url"]) for its in rows} == {("POST", body["endpoint"])}
            lines, size = [(its["custom_id"], its["body"]) for its in rows], len(file)
        assert len(dict(lines)) == len(lines) and all(re.fullmatch(r"[\w-]{1,64}", name) for name, _ in lines)
        batch = self.add(lines, size, body.get("metadata"))
        if fault := self.after_create():
            return self.failure(request, fault)
        return web.json_response(self._state(request, batch, advance=False))

    async def _list(self, request):
        """The newest first, and one a page, so that a client has to turn them."""
        rest = self.batches[::-1]
        if after := request.query.get("after") or request.query.get("after_id"):
            rest = rest[[its.id for its in rest].index(after) + 1 :]
        page = [self._state(request, batch) for batch in rest[:1]]
        edge = page[0]["id"] if page else None
        return web.json_response({"data": page, "has_more": len(rest) > 1, "first_id": edge, "last_id": edge})

    async def _retrieve(self, request):
        self.polls += 1
        if fault := self.before_poll():
            return self.failure(request, fault)
        (batch,) = [its for its in self.batches if its.id == request.match_info["id"]]
        return web.json_response(self._state(request, batch))

    def _state(self, request, batch, advance=True):
        if self.held_for_looks is not None:
            self.held_for_looks -= 1
            self.held = self.held_for_looks > 0
        if advance and not self.held and batch.results is None:
            # Results come in no particular order.
            batch.results = [] if batch.failure else [(name, body, self._run(body)) for name, body in batch.lines][::-1]
        return self._anthropic_state(batch) if "messages" in request.path else self._openai_state(batch)

    def _run(self, body):
        self.lines_run += 1
        step = self.script(self.lines_run, body)
        return Answer(step) if isinstance(step, str) else step

    def _openai_state(self, batch):
        state = {"id": batch.id, "status": "in_progress", "created_at": int(batch.created), "metadata": batch.metadata}
        if batch.results is None:
            return state
        if batch.failure:
            return state | {"status": "failed", "errors": {"data": [{"code": batch.failure, "message": batch.failure}]}}
        files = {"output_file_id": [], "error_file_id": []}
        for name, body, step in batch.results:
            row = {"custom_id": name, "response": None, "error": None}
            if step is None:
                row["error"] = {"code": f"batch_{self.unfinished}", "message": "This request was not executed."}
            elif isinstance(step, Answer):
                row["response"] = {"status_code": 200, "body": openai_body(step, body)}
            else:
                row["response"] = {"status_code": step.status, "body": step.body}
            files["output_file_id" if isinstance(step, Answer) else "error_file_id"].append(row)
        state["status"] = "completed" if all(step for _, _, step in batch.results) else self.unfinished
        return state | {kind: self._file(f"{batch.id}-{kind}", rows) for kind, rows in files.items() if rows}

    def _anthropic_state(self, batch):
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        created = datetime.fromtimestamp(batch.created, UTC).isoformat()
        state = {"id": batch.id, "type": "message_batch", "created_at": created, "request_counts": counts}
        if batch.results is None:
            counts["processing"] = len(batch.lines)
            return state | {"processing_status": "in_progress", "results_url": None}
        rows = []
        for name, body, step in batch.results:
            if step is None:
                result = {"type": self.unfinished.replace("ll", "l")}
            elif isinstance(step, Answer):
                result = {"type": "succeeded", "message": anthropic_body(step, body)}
            else:
                result = {"type": "errored", "error": {"type": "error", **step.body}}
            counts[result["type"]] += 1
            rows.append({"custom_id": name, "result": result})
        address = f"{self.anthropic_url}/v1/messages/batches/{self._file(batch.id, rows)}/results"
        return state | {"processing_status": "ended", "results_url": address}

    def _file(self, name, rows):
        self.files[name] = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
        return name
