"""A project's nights, told through the API."""

from apps.judging import queue
from apps.results.models import Run
from tests.samples import day, nightly


class Nights:
    def __init__(self, api):
        self.api = api
        # The id of each night's latest run.
        self.ids = {}

    def post(self, numbers, factor=1.0, only=None, fields=None, **shape):
        """One upload for each night, at `factor` times the usual speed in `only` those workloads."""
        for number in [numbers] if isinstance(numbers, int | float) else numbers:
            run = nightly(number, 1.0, **shape) | (fields or {})
            for result in run["results"]:
                if only is None or int(result["workload"].rpartition("-")[2]) in only:
                    result["metrics"]["qps"] *= factor
            self.ids[number] = self.api.post(run)[0]["id"]
        return self

    def point_by_point(self, number, factor=1.0, order=list, **shape):
        run = nightly(number, factor, **shape)
        for second, result in order(list(enumerate(run["results"]))):
            self.api.post(run | {"started_at": day(number + second / 86400), "results": [result]})

    def run(self, number):
        return self.api.get(f"runs/{self.ids[number]}/")

    def verdict(self, number):
        return Run.objects.get(id=self.ids[number]).verdict

    def change(self, number):
        return self.run(number)["comparison"]["summary"][0]["change_pct"]

    def alerts(self, **query):
        return self.api.get("alerts/", {"kind": "regression"} | query)["results"][::-1]

    def story(self):
        """Each alert's night and state, oldest alert first."""
        night = {run_id: number for number, run_id in self.ids.items()}
        return [(night.get(alert["run"]), alert["state"]) for alert in self.alerts()]

    def events(self, index=0):
        return [event["action"] for event in self.api.get(f"alerts/{self.alerts()[index]['id']}/")["events"]]

    def do(self, method, route, body=b"", status=200):
        response = self.api.call(method, route, body)
        assert response.status_code == status, response.content
        self.api.settle()
        return response.json() if response.content else None

    def decide(self, state, index=0):
        return self.do("PATCH", f"alerts/{self.alerts()[index]['id']}/", {"state": state})

    def exclude(self, number, excluded=True):
        self.do("PATCH", f"runs/{self.ids[number]}/", {"excluded": excluded})

    def pin(self, number):
        return self.do("POST", "baselines/", {"run": self.ids[number]}, 201)

    def delete(self, number):
        self.do("DELETE", f"runs/{self.ids[number]}/", status=204)

    def judge_again(self):
        queue.ask_for_replay(list(self.api.project.tracks.values_list("id", flat=True)), "Nothing changed.")
        self.api.settle()
