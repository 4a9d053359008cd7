import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from calibration.gate.actions import run_calibration
from calibration.gate.freezes import suspend_freeze
from core.errors import BadInput
from jobs.models import Job
from labelling.gold.actions import set_gold
from labelling.notifications.actions import save_channel
from labelling.notifications.models import Channel, Event
from labelling.notifications.sending import deliver_waiting, notify
from labelling.pool.models import Part
from labelling.queue.actions import queue_pool, refresh_queue
from tests.support.builders import make_labels, make_pool, make_project
from tests.support.calibrating import TEAM, calibrate_fully, recorded_judge, simulated
from tests.support.http_server import DROP_CONNECTION, running_service


@pytest.fixture
def hook(db):
    with running_service(lambda request: {}) as service:
        service.address = service.url.replace("http", "json") + "/s3cret"
        yield service


def heard(hook):
    deliver_waiting()
    return [request.body["title"] for request in hook.requests]


def tell(project, key="1", event=Event.SCORE_FELL):
    notify(project=project, event=event, key=key, text="It fell.", path="/projects/shop/")


def test_a_thing_is_told_once_and_only_by_the_job(hook, settings):
    project = make_project()
    save_channel(name="team", address=hook.address)
    tell(project)
    tell(project)
    assert not hook.requests
    assert heard(hook) == ["shop: A scheduled score fell"]
    assert hook.requests[0].body["message"] == f"It fell.\n{settings.PUBLIC_URL}/projects/shop/"


def test_what_is_rolled_back_is_not_told(hook):
    project = make_project()
    save_channel(name="team", address=hook.address)
    with transaction.atomic():
        tell(project)
        transaction.set_rollback(True)
    assert heard(hook) == []


def test_a_channel_hears_only_of_its_project_and_events(hook):
    shop, other = make_project(), make_project("other")
    save_channel(name="team", address=hook.address, project=shop, events=[Event.VERDICT])
    tell(other, event=Event.VERDICT)
    tell(shop)
    assert not Job.objects.exists()


@pytest.mark.parametrize("reply", [(500, b"s3cret"), DROP_CONNECTION])
def test_a_failure_is_recorded_and_the_other_channels_still_hear(hook, reply, caplog):
    with running_service(lambda request: reply) as broken:
        save_channel(name="broken", address=broken.url.replace("http", "json") + "/s3cret")
        save_channel(name="team", address=hook.address)
        tell(make_project())
        assert len(heard(hook)) == 1
    assert Job.objects.get().state == "done"
    assert Channel.objects.get(name="broken").status.startswith("Failed")
    assert "s3cret" not in caplog.text + str(list(Channel.objects.values())) + str(list(Job.objects.values()))


def test_a_calibration_tells_of_its_work_its_verdict_and_its_suspension(hook):
    project = make_project()
    make_pool(project, queries=60, depth=10)
    save_channel(name="team", address=hook.address)
    judge = recorded_judge(project, "exact", simulated("judge", slips=0))
    run_calibration(judge=judge)
    run_calibration(judge=judge)
    assert heard(hook) == ["shop: Work is waiting"]
    calibrate_fully(judge, TEAM)
    run_calibration(judge=judge)
    for _ in range(2):
        suspend_freeze(freeze=project.freezes.get(), reason="It drifted.")
    others = [title for title in heard(hook) if "waiting" not in title]
    assert others == ["shop: A verdict is in", "shop: A freeze is suspended"]


def test_a_freeze_that_rests_on_a_failing_person_is_told_once(hook):
    project = make_project()
    make_pool(project, queries=60, depth=10)
    calibrate_fully(recorded_judge(project, "exact", simulated("judge", slips=0)), TEAM)
    save_channel(name="team", address=hook.address, events=[Event.FREEZE_SUSPENDED])
    checks = list(project.pairs.filter(part=Part.OPEN, labels=None)[:8])
    project.pairs.filter(pk__in=[pair.pk for pair in checks]).update(part=Part.PRACTICE)
    make_labels(project.members.get(name="ana"), dict.fromkeys(checks, 0))
    for pair in checks:
        set_gold(project=project, pair_id=pair.pk, grade=3)
    refresh_queue(project=project)
    assert heard(hook) == ["shop: A freeze is suspended"] and "ana" in hook.requests[0].body["message"]


def test_more_work_is_not_told_while_some_still_waits(hook):
    project = make_project()
    make_pool(project)
    save_channel(name="team", address=hook.address)
    queue_pool(project=project, overlap=1)
    make_pool(project)
    refresh_queue(project=project)
    assert heard(hook) == ["shop: Work is waiting"]


def test_a_command_sends_its_notifications_with_no_worker(hook, qrelgate, tmp_path):
    make_pool(make_project())
    (file := tmp_path / "hook.txt").write_text(f"{hook.address}\n")
    qrelgate("channel", "team", "--address-file", file, "--test")
    qrelgate("queue", "shop", "--overlap", "1")
    assert len(hook.requests) == 2
    assert "s3cret" not in qrelgate("channels").output


@pytest.mark.parametrize("address", ["", "s3cret", "nothing://s3cret"])
def test_a_bad_address_is_refused_and_not_repeated(db, address, caplog):
    with pytest.raises(BadInput) as refusal:
        save_channel(name="team", address=address)
    assert "s3cret" not in str(refusal.value) + caplog.text


def test_the_operator_adds_and_tests_a_channel_on_the_page(hook):
    client = Client()
    client.force_login(User.objects.create_superuser("operator"))
    client.post("/channels/", {"name": "team", "address": hook.address, "events": Event.values})
    page = client.post("/channels/team/test/", follow=True).text
    assert "Sent a test to team." in page and "s3cret" not in page and len(hook.requests) == 1


def test_the_page_refuses_a_name_that_is_taken_or_has_a_space(hook, admin_client):
    stored = save_channel(name="team", address=hook.address).encrypted_address
    for name, told in [("team", "A channel has this name."), ("our team", "with no spaces")]:
        sent = {"name": name, "address": hook.address, "events": Event.values}
        assert told in admin_client.post("/channels/", sent).text
    assert Channel.objects.get().encrypted_address == stored
