"""python serve.py python label_studio_export.py

The annotations are scripted, under three made-up accounts.
"""

import os
import sys
from pathlib import Path

import django
import label_studio
from quiz import QUIZ

sys.path.insert(0, str(Path(label_studio.__file__).parent))
os.environ |= {
    "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
    "LABEL_STUDIO_BASE_DATA_DIR": str(Path("studio").resolve()),
}
django.setup()

CONFIG = """<View><Text name="q" value="$input"/><Text name="a" value="$output"/>
<Choices name="quality" toName="a"><Choice value="Pass"/><Choice value="Fail"/></Choices>
<TextArea name="comment" toName="a"/></View>"""
# A capital is the ground truth, and - is a skipped task.
VOTES = {"q1": "ppf", "q2": "p-", "q3": "ppF", "q4": "ppp", "q5": "pf", "q6": "-"}
PREDICTIONS = {"q1": "p", "q2": "p", "q3": "f", "q4": "f", "q6": "p"}


def result(vote):
    choice = {"choices": ["Pass" if vote.lower() == "p" else "Fail"]}
    return [{"from_name": "quality", "to_name": "a", "type": "choices", "value": choice}]


def main():
    from django.core.management import call_command
    from organizations.models import Organization
    from rest_framework.test import APIClient
    from users.models import User

    call_command("migrate", verbosity=0)
    users = [User.objects.create(email=f"account{n}@example.com", username=f"account{n}") for n in (1, 2, 3)]
    organization = Organization.create_organization(created_by=users[0], title="Quiz")
    client = APIClient()

    def post(user, path, body):
        client.force_authenticate(user)
        response = client.post(f"/api/{path}", body, format="json")
        assert response.status_code < 300, response.content
        return response.json()

    for user in users:
        organization.add_user(user)
        user.active_organization = organization
        user.save()
    project = post(users[0], "projects/", {"title": "Quiz", "label_config": CONFIG, "maximum_annotations": 3})["id"]
    for id, question, answer, _ in reversed(QUIZ):
        task = post(users[0], "tasks/", {"project": project, "data": {"input": question, "output": answer}})["id"]
        for user, vote in zip(users, VOTES[id], strict=False):
            given = {"result": result(vote), "was_cancelled": vote == "-", "ground_truth": vote.isupper()}
            post(user, f"tasks/{task}/annotations/", given)
        if id in PREDICTIONS:
            post(users[0], "predictions/", {"task": task, "result": result(PREDICTIONS[id]), "model_version": "grader"})
    post(users[2], "tasks/1/drafts", {"result": result("p")})
    response = client.get(f"/api/projects/{project}/export?exportType=JSON&download_all_tasks=true")
    Path("label-studio.json").write_bytes(response.getvalue())


main()
