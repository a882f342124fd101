"""The queue's, the stream's and the state machine's handlers."""

import json
from unittest import mock

import pytest

from reverie import clock, worker
from reverie.aws import tasks
from reverie.aws.environment import EXPUNGE_INPUT, REDRIVE_INPUT
from reverie.aws.observability import InvocationFailed
from reverie.errors import Unavailable
from reverie.jobs.protocol import RETRY_PAUSES, Task
from reverie.memory import forget
from tests.opensearch.scopes import BEES, BOAT, CELLO, markers
from tests.support.aws_lambda import Context
from tests.support.host import eventually


def batch(*names):
    """A name's letter is its group."""
    records = [
        {
            "messageId": name,
            "receiptHandle": name,
            "body": json.dumps({"kind": "writeback", "project": "p", "group": name[0], "id": name}),
            "attributes": {"MessageGroupId": name[0], "ApproximateReceiveCount": "2"},
        }
        for name in names
    ]
    return {"Records": records}


def failures(reply):
    return [each["itemIdentifier"] for each in reply["batchItemFailures"]]


def metric(host, name):
    return [value for line in map(json.loads, host.logs) for value in line.get(name, [])]


@pytest.fixture
def ran():
    """Tasks only leave their ids here, and fail if the id ends in `!`."""

    def run(_engine, task):
        ids.append(task.id)
        if task.id.endswith("!"):
            raise Unavailable("down")

    ids = []
    with mock.patch.object(worker, "run_task", run):
        yield ids


def test_a_group_stops_at_its_first_failure_and_waits_while_others_go_on(aws_host, ran):
    with mock.patch.object(aws_host.engine.queue, "deliver_again") as deliver_again:
        reply = aws_host.invoke("writeback", batch("a1", "a2!", "b1", "a3"))
    assert (ran, failures(reply)) == (["a1", "a2!", "b1"], ["a2!", "a3"])
    pause = RETRY_PAUSES[1] // clock.SECOND
    assert [call.args for call in deliver_again.call_args_list] == [("a2!", pause), ("a3", pause)]


def test_tasks_that_there_is_no_time_for_come_straight_back(aws_host, ran):
    with mock.patch.object(aws_host.engine.queue, "deliver_again") as deliver_again:
        reply = aws_host.invoke("writeback", batch("a1", "b1"), Context("writeback", seconds=5))
    assert (ran, failures(reply)) == (["a1"], ["b1"])
    deliver_again.assert_called_once_with("b1", 0)


def test_an_unreadable_message_fails_alone_even_if_sqs_is_down(aws_host, ran):
    event = batch("a1", "b1")
    event["Records"][0]["body"] = "{"
    with mock.patch.object(aws_host.engine.queue, "deliver_again", side_effect=Unavailable("down")):
        assert (failures(aws_host.invoke("writeback", event)), ran) == (["a1"], ["b1"])


def test_a_failing_task_backs_off_holds_its_group_and_is_given_up(aws_host, ran, travel):
    with aws_host.paused(), mock.patch.object(tasks.worker, "give_up_task") as give_up:
        for name in ("first!", "second"):
            aws_host.engine.queue.send(Task("writeback", "project", "a scope, with spaces", name))
        aws_host.triggers.tasks.drain()
        for deliveries, pause in enumerate(RETRY_PAUSES, 1):
            assert ran == ["first!"] * deliveries
            travel(pause + 1)
            aws_host.triggers.tasks.drain()
        travel(clock.SECOND)
        aws_host.settle()
    assert ran == ["first!"] * (len(RETRY_PAUSES) + 1) + ["second"]
    assert [call.args[1].id for call in give_up.call_args_list] == ["first!"]
    assert metric(aws_host, "DeadLetters") == [1]


def test_a_task_that_is_sent_again_is_not_dropped_as_a_duplicate(aws_host, ran):
    for _ in range(2):
        aws_host.engine.queue.send(Task("writeback", "project", "scope", "same"))
        aws_host.settle()
    assert ran == ["same", "same"]


def test_the_stream_alone_brings_the_index_up_to_date(aws_host):
    api = aws_host.new_project()
    api.write("Keeps a quokka")
    eventually(lambda: not markers(api))
    assert b"Keeps a quokka" in aws_host.dump()["index"]


def test_lag_is_reported_while_the_index_is_down_and_a_redrive_catches_up(aws_host, travel):
    api = aws_host.new_project()
    aws_host.settle()
    with aws_host.paused():
        api.write(BEES)
        travel(3 * clock.MINUTE)
        down = mock.patch.object(aws_host.engine.indexer, "sync", side_effect=Unavailable("down"))
        with down, pytest.raises(InvocationFailed):
            aws_host.invoke("indexer", REDRIVE_INPUT)
        aws_host.invoke("indexer", REDRIVE_INPUT)
        aws_host.invoke("indexer", REDRIVE_INPUT)
    assert metric(aws_host, "IndexLag")[-3:] == [1, 1, 0]
    assert not markers(api)


def test_the_daily_schedule_merges_deleted_documents_away(aws_host):
    with mock.patch.object(aws_host.engine.indexer, "expunge") as expunge:
        aws_host.invoke("indexer", EXPUNGE_INPUT)
    expunge.assert_called_once()


def test_the_state_machine_retries_a_step_and_keeps_only_ids(aws_host, monkeypatch):
    monkeypatch.setattr(forget, "ROWS_DELETED_PER_STEP", 1)
    step, faults = forget.sweep_step, [ValueError(BEES)]

    def fail_once(tenant, job):
        if faults:
            raise faults.pop()
        step(tenant, job)

    monkeypatch.setattr(forget, "sweep_step", fail_once)
    api = aws_host.new_project()
    api.write_many([BEES, BOAT, CELLO])
    job_id = api.forget()["jobId"]
    assert api.wait(f"jobs/{job_id}")["count"] == 3
    [run] = eventually(
        lambda: [
            run for run in aws_host.executions() if job_id in run["name"] and run["status"] == "SUCCEEDED"
        ]
    )
    assert "ValueError" in repr(run["history"])
    assert BEES not in repr(run["history"]) + "".join(aws_host.logs)
