"""python serve.py python inspect_log.py"""

import shutil

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import includes, model_graded_qa
from quiz import QUIZ


def write(name, writer, scorers, rows=QUIZ, **options):
    samples = [Sample(question, id=id, target=right, metadata={"topic": "trivia"}) for id, question, _, right in rows]
    [log] = eval(
        Task(samples, scorer=scorers, name="quiz"),
        model=get_model(f"openai/{writer}", responses_api=False),
        log_format=name.rpartition(".")[2],
        fail_on_error=False,
        log_model_api=False,
        display="none",
        **options,
    )
    shutil.move(log.location, name)


grader = model_graded_qa(model=get_model("openai/grader", responses_api=False))
write("inspect.eval", "writer", [grader])
write("inspect.json", "writer", [grader])
roles = {"grader": get_model("openai/grader", responses_api=False)}
write(
    "inspect-epochs.eval",
    "wobbly",
    [model_graded_qa(), includes()],
    QUIZ[:3],
    epochs=2,
    model_roles=roles,
    max_samples=1,
)
