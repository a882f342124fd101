import pytest

from reverie_client import NotFoundError


def test_agents_and_smiths(client):
    agent = client.agents.create(name="Coach", instructions="Be brief.")
    assert client.agents.update(agent.id, name="Tutor").name == client.agents.get(agent.id).name == "Tutor"
    assert agent.id in [each.id for each in client.agents.list_all()]

    smith = client.smiths.create(external_id="ada", agent_id=agent.id, instructions="Be kind.")
    assert client.smiths.create(external_id="ada", agent_id=agent.id).id == smith.id
    assert client.smiths.update(smith.id, instructions=None).instructions == "Be brief."
    assert [each.id for each in client.smiths.list_all(external_id="ada")] == [smith.id]

    client.smiths.delete(smith.id)
    client.agents.delete(agent.id)
    with pytest.raises(NotFoundError):
        client.smiths.get(smith.id)


def test_runs_and_a_smiths_memory(client, model):
    smith = client.smiths.create(external_id="ada")
    client.smiths.memory.replace(smith.id, "Name: Ada")
    assert client.smiths.memory.get(smith.id).content == "Name: Ada"

    model.always("Lovely.", kind="chat")
    run = client.smiths.runs.create(smith.id, "I keep bees on an allotment.", thread_id="hobbies")
    assert (run.status, run.output.content) == ("completed", "Lovely.")
    assert client.smiths.runs.get(smith.id, run.id).thread_id == "hobbies"
    events = list(client.smiths.runs.stream(smith.id, [{"role": "user", "content": "Hello"}]))
    assert (events[-1].name, "".join(event.delta for event in events)) == ("run.completed", "Lovely.")

    assert len(list(client.smiths.runs.list_all(smith.id, status="completed"))) == 2
    assert "bees" in client.smiths.memory.recall(smith.id, "Do I keep bees?")[0].content
    assert list(client.smiths.memory.observations(smith.id)) == []
    assert "run" in {line.kind for line in client.smiths.usage(smith.id)}
    assert b"allotment" in b"".join(client.jobs.download(client.smiths.start_export(smith.id).job_id))
