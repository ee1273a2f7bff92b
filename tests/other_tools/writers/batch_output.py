"""python batch_output.py

Only OpenAI's service writes these files, so this is a look-alike, with bodies checked by the SDK's own types.
"""

import json
from pathlib import Path

from openai.types.chat import ChatCompletion


def line(id, text=None, finish="stop", refusal=None, status=200):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    body = {"id": f"chatcmpl-{id}", "object": "chat.completion", "created": 1798881000, "model": "grader"}
    body = ChatCompletion(**body, choices=[{"index": 0, "message": message, "finish_reason": finish}]).to_dict()
    if status != 200:
        body = {"error": {"message": "The server had an error.", "type": "server_error"}}
    response = {"status_code": status, "request_id": f"req-{id}", "body": body}
    return {"id": f"batch_req_{id}", "custom_id": id, "response": response, "error": None}


def said(verdict):
    return json.dumps({"reason": "Compared with the reference.", "verdict": verdict})


expired = {"code": "batch_expired", "message": "The completion window ended."}
lines = [
    line("q6", status=500),
    line("q3", said("fail")),
    line("q1", said("pass")),
    line("q5", said("fail"), finish="length"),
    line("q4", f"```json\n{said('fail')}\n```"),
    {"id": "batch_req_q2", "custom_id": "q2", "response": None, "error": expired},
    line("q2", "PASS"),
    line("q7", refusal="I cannot help with that."),
]
Path("openai-batch.jsonl").write_text("".join(json.dumps(its) + "\n" for its in lines))
