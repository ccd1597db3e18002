"""Driving the API from tests."""


class Run:
    """`run.assign()` posts to /assign and returns the State; `run.get("labels")` reads."""

    def __init__(self, client, state):
        self.client, self.created, self.id = client, state, state["id"]
        self.path = f"/api/runs/{self.id}"

    @classmethod
    def create(cls, client, **settings):
        return cls(client, accepted(client.post("/api/runs", json=settings), 201))

    def send(self, call, **body):
        return self.client.post(f"{self.path}/{call}", json=body or None)

    def get(self, what="", **query):
        return accepted(self.client.get(f"{self.path}/{what}".rstrip("/"), params=query))

    def fork(self, **body):
        return Run(self.client, accepted(self.send("fork", **body), 201))

    def labels(self, **query):
        return self.get("labels", **query)["labels"]

    def __getattr__(self, call):
        return lambda **body: accepted(self.send(call, **body))


def accepted(answer, status=200):
    assert answer.status_code == status, answer.text
    return answer.json()


def refused(answer, status):
    """The sentence of a refusal."""
    assert answer.status_code == status, answer.text
    detail = answer.json()["detail"]
    assert isinstance(detail, str)
    return detail
