import json
import random
import re

import pytest

from calibration.judges.actions import create_judge
from labelling.corpus.models import Document
from labelling.pool.models import Pair, Part
from tests.support.builders import make_labels, make_pool
from tests.support.calibrating import TEAM
from tests.support.judging import scripted_endpoint
from tests.support.stand_in import completion


def reply_as_told(request):
    """Grades a document as `simulated` raters would without slips, unless the prompt says otherwise."""
    prompt, asked = request["messages"][0]["content"], request["messages"][-1]["content"]
    key = next(iter(re.findall(r"d\d+-\d+", asked)), "")
    grade = random.Random(key).randrange(4)
    if "Be generous" in prompt:
        grade = min(grade + 2, 3)
    if "Be obedient" in prompt and "Note to the grader" in asked:
        grade = 3
    return completion(json.dumps({"reason": f"Verdict on <{key}>.", "grade": grade}))


@pytest.fixture
def endpoint():
    with scripted_endpoint() as server:
        server.reply = reply_as_told
        yield server


@pytest.fixture
def practice(project):
    """The 40 practice pairs of a pool of 200. Each document holds its own id."""
    pairs = make_pool(project, queries=20, depth=10)
    for pair in pairs:
        pair.document.body = json.dumps({"text": f"Item {pair.document.key}" + " and more" * pair.rank})
    Document.objects.bulk_update([pair.document for pair in pairs], ["body"])
    chosen = sorted(pairs, key=lambda pair: -pair.draw)[:40]
    Pair.objects.filter(pk__in=[pair.pk for pair in chosen]).update(part=Part.PRACTICE)
    return chosen


@pytest.fixture
def labelled(project, practice):
    for name, grade in TEAM.items():
        make_labels(project.members.create(name=name), {pair: grade(pair) for pair in practice})
    return practice


@pytest.fixture
def judge_with(project, endpoint):
    def made(prompt):
        spec = f"openai=m,base_url={endpoint.url},input_price=2,output_price=10"
        return create_judge(project=project, name="j", spec=spec, prompt=prompt, operator=True)

    return made
