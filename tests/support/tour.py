"""One use of every route and every kind of background work, through nothing but the API."""

import json

import httpx

from reverie.memory.forget import ROWS_DELETED_PER_STEP
from reverie.smiths.consolidation import BATCH
from tests.support.host import eventually

EMBEDDER = "text-embedding-3-small"
ADA = {"userId": "ada"}


class Tour:
    """The service must be able to reach a scripted model, and offer `EMBEDDER`."""

    def __init__(self, api, settle=lambda: None):
        """`settle` waits for the indexer. A scope with nothing indexed is searched without OpenSearch."""
        self.api = api
        self._settle = settle

    def everything(self):
        for leg in (self.memories, self.administration, self.chat, self.mem0, self.smiths, self.transfer):
            leg()
        self.erasure()
        self.with_a_remote_embedder()

    def memories(self):
        api = self.api
        fact = api.write("Ada works at Acme Corp with Grace Hopper. Her number is +44 20 7946 0958.")
        self._settle()
        api.write_many(["Ada likes jam.", "Ada reads at night."])
        api.remember("I keep bees on my allotment.", assistant="Lovely.")
        api.post("messages", **ADA, messages=[{"content": "The hive is by the shed."}])
        api.post("graph", **ADA, user="Grace Hopper lives in Paris.")
        api.wait(f"writes/{api.remember('I play the oboe.', **{'async': True})['requestId']}")
        for path in ("search", "recall", "recall/explain"):
            api.post(path, **ADA, query="Where does Ada work?")
        for path in ("list", "forget-suggestions", "scopes", "scopes/summary", "entities", "graph/map"):
            api.get(path, **({} if path == "scopes" else ADA))
        api.get("graph", **ADA, entity="Acme Corp")
        for path in (fact["id"], f"{fact['id']}/history", "writes", "jobs"):
            api.get(path)

    def administration(self):
        api = self.api
        for path in ("/health", "audit", "usage", "/v1/tenant/project", "/v1/tenant/keys"):
            api.get(path)
        for path in ("settings", f"/api/projects/{api.project_id}/memory/settings"):
            api.get(path)
            api.call("PATCH", path, minImportance=0.4)
        api.delete(f"/v1/tenant/keys/{api.post('/v1/tenant/keys')['id']}")
        api.delete(f"/v1/tenant/tokens/{api.post('/v1/tenant/tokens', scope='user', user_id='ada')['id']}")
        self.replace_model_key()
        api.delete("/v1/tenant/model_keys/openai")
        for path in ("/console", "/docs", "/openapi.json"):
            assert api.send("GET", path).status_code == 200, path
        api.get("/console/no/such.js", expect=404)

    def chat(self):
        api, said = self.api, [{"role": "user", "content": "Do I keep bees?"}]
        reply = api.post("/v1/chat/completions", messages=said, memory=ADA)
        assert reply["memory"]["retrieved"], "retrieval failed open"
        assert api.wait(f"writes/{reply['memory']['write_request_id']}")["status"] == "success"
        session = f"/v1/sessions/{api.post('/v1/sessions')['id']}"
        assert "turn.completed" in api.send("POST", f"{session}/turns", json={"input": "Hello"}).text
        api.get(session)
        api.delete(session)

    def mem0(self):
        api, grace = self.api, {"user_id": "grace"}
        said = [
            {"role": "user", "content": each} for each in ("I sail.", "I like green tea.", "I own a cat.")
        ]
        api.get("/v1/ping/")
        api.post("/v3/memories/add/", messages=said[:1], **grace)
        added = api.post("/v3/memories/add/", messages=said[1:], infer=False, **grace)
        first, second = (each["id"] for each in added["results"])
        self._settle()
        api.get(f"/v1/event/{added['event_id']}/")
        assert api.post("/v3/memories/search/", query="green tea", filters=grace)["results"]
        api.post("/v3/memories/", filters=grace)
        api.call("PUT", f"/v1/memories/{first}/", text="I like black tea.")
        api.call("PUT", "/v1/batch/", memories=[{"memory_id": second, "text": "I own a dog."}])
        for path in (f"/v1/memories/{first}/", f"/v1/memories/{first}/history/", "/v1/entities/"):
            api.get(path)
        api.delete(f"/v1/memories/{first}/")
        assert api.send("DELETE", "/v1/batch/", json={"memories": [{"memory_id": second}]}).is_success
        self.fill("grace")
        self.export(userId="grace")
        api.delete("/v1/memories/", **grace)
        api.write("Lin rows.", userId="lin")
        api.delete("/v2/entities/user/lin/")

    def smiths(self):
        api = self.api
        agent = api.post("/v1/agents", name="helper")["id"]
        smith = f"/v1/smiths/{api.post('/v1/smiths', agent_id=agent, memory_consolidation=True)['id']}"
        api.call("PUT", f"{smith}/memory", content="Vegetarian.")
        long_talk = [{"role": "user", "content": f"I have read book {number}."} for number in range(BATCH)]
        api.post(f"{smith}/runs", input=long_talk)
        self._settle()
        run = api.post(f"{smith}/runs", input=[{"role": "user", "content": "Which book have I read?"}])
        assert (run["status"], run["warnings"]) == ("completed", [])
        assert api.post(f"{smith}/memory/recall", query="I have read book 7.")["data"]
        for path in ("", "/memory", "/memory/observations", "/usage", "/runs", f"/runs/{run['id']}"):
            api.get(smith + path)
        for path in ("/v1/smiths", "/v1/agents", f"/v1/agents/{agent}"):
            api.get(path)
        api.call("PATCH", smith, display_name="Ada's")
        api.call("PATCH", f"/v1/agents/{agent}", name="aide")
        self.finish(api.post(f"{smith}/exports"))
        api.delete(smith)
        api.delete(f"/v1/agents/{agent}")

    def transfer(self):
        api = self.api
        api.post("export", **ADA)
        self.finish(api.post("people/export", **ADA))
        api.post("import", records=[json.loads(line) for line in self.download(**ADA).splitlines()])

    def erasure(self):
        api = self.api
        api.delete(api.write("Ada has a blue bicycle.")["id"])
        self.fill("ada")
        self.finish(api.forget())
        api.write("Ada is back.")
        self.finish(api.post("people/forget", **ADA))

    def with_a_remote_embedder(self):
        """With the project's own key, so that each function that calls a model must decrypt it."""
        api = self.api
        api.write("Ada keeps bees.")
        records = [json.loads(line) for line in self.download(**ADA).replace('"ada"', '"eve"').splitlines()]
        smith = api.post("/v1/smiths")["id"]
        self.replace_model_key()
        api.change_settings(embeddingModel=EMBEDDER)
        eventually(lambda: all(job["status"] == "success" for job in api.get("jobs")["data"][:1]))
        for use in (
            lambda: api.write("Ada has two hives."),
            lambda: api.search("bees"),
            lambda: api.wait(f"writes/{api.remember('I sell honey.', **{'async': True})['requestId']}"),
            lambda: api.post("/v1/chat/completions", messages=[{"role": "user", "content": "Hello"}]),
            lambda: api.post("/v3/memories/search/", query="bees", filters={"user_id": "ada"}),
            lambda: api.post(f"/v1/smiths/{smith}/runs", input=[{"role": "user", "content": "Hello"}]),
            lambda: api.post(f"/v1/smiths/{smith}/memory/recall", query="Hello"),
            lambda: api.post("import", records=records),
        ):
            self.replace_model_key()
            use()

    def replace_model_key(self):
        self.api.call("PUT", "/v1/tenant/model_keys/openai", api_key="sk-the-projects-own")

    def fill(self, user):
        """With more than a forget deletes before it replies."""
        for start in range(0, ROWS_DELETED_PER_STEP + 1, 50):
            notes = [{"content": f"Note {number}"} for number in range(start, start + 50)]
            self.api.post("messages", userId=user, messages=notes)

    def export(self, **address):
        return self.finish(self.api.post("exports", **address))

    def download(self, **address):
        return httpx.get(self.export(**address)["downloadUrl"], trust_env=False).raise_for_status().text

    def finish(self, started):
        job = self.api.wait(f"jobs/{started['jobId']}")
        assert job["status"] == "success", job
        return job
