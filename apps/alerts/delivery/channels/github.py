"""GitHub: a status on each judged commit, and one comment on its pull request."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlencode

from django.conf import settings
from pydantic import Field

from apps.alerts.delivery import outbound
from apps.alerts.delivery.channels.base import TEST, Message, Target, shaped
from apps.alerts.delivery.failures import DeliveryError
from apps.analysis.gate import reports, rules
from apps.inputs.errors import InputError
from apps.projects.models import Project
from apps.projects.origin import site_origin

# GitHub refuses a status or a comment that is any longer.
DESCRIPTION_CHARS = 140
CONTEXT_CHARS = 255
COMMENT_BYTES = 65_536
FULL_SHA_CHARS = 40
PAGE_SIZE = 100
# An issue is closed to comments after 2,500.
MAX_PAGES = 25
# Holds a page of the longest comments.
ANSWER_BYTES = 8 * 2**20
# What GitHub asks of a client that hit a rate limit and was told no time.
RATE_LIMIT_WAIT_S = 60
# Of GitHub's reasons for a refusal, as the delivery log shows them.
COMPLAINT_CHARS = 1000
STATES = {
    rules.WAITING: "pending",
    rules.BROKEN: "error",
    rules.REGRESSED: "failure",
    rules.PASSED: "success",
}


class GitHubTarget(Target):
    """Sets a status on each benchmarked commit, and keeps one comment on its pull request up to date."""

    kind = "github"
    label = "GitHub"
    pause_s = 1.0
    follows_commits = True

    repository: Annotated[str, shaped(r"(?a)[\w-]+/\.*[\w-][\w.-]*", "give it as owner/name")] = Field(
        max_length=200,
        title="Repository",
        description="As owner/name.",
    )
    token: Annotated[str, shaped(r"[!-~]+", "give the token alone, with no spaces")] = Field(
        max_length=2000,
        repr=False,
        title="Access token",
        description="It needs to read contents, and to write commit statuses and pull requests.",
    )
    strict: bool = Field(
        False, title="Strict", description="Also fail a commit that lacks results, or has no baseline."
    )

    def send(self, message: Message) -> None:
        if message.type == TEST:
            self._call("GET", "/pulls?per_page=1")
        elif gate := self._gate(message):
            sha = message.data["commit"].lower()
            context = _context(message)
            if len(sha) < FULL_SHA_CHARS:
                sha = self._call("GET", f"/commits/{sha}?per_page=1")["sha"]
            self._set_status(sha, context, gate)
            for pull in self._all(f"/commits/{sha}/pulls"):
                # A late run of an earlier commit must not replace the report on the latest.
                if pull["state"] == "open" and pull["head"]["sha"] == sha:
                    self._comment(pull["number"], context, gate)
            if gate.status == rules.WAITING:
                # A run that is judged again makes no new message, so this one must wait for its verdict.
                raise DeliveryError("The status is pending until all the commit's runs are judged.")

    def summary(self) -> str:
        return self.repository

    def check(self) -> None:
        if not settings.GITHUB_API_URL:
            raise InputError("This site has no address for GitHub: BENCHSITE_GITHUB_API_URL is empty.")

    def _gate(self, message: Message) -> rules.CommitGate | None:
        """None if the commit has no run with the channel's tags any more."""
        project, data = Project.objects.filter(slug=message.project).first(), message.data
        if project is None:
            return None
        return rules.gate_of_commit(project, data["commit"], strict=self.strict, tags=data["tags"])

    def _set_status(self, sha: str, context: str, gate: rules.CommitGate) -> None:
        # GitHub refuses a description with a character that takes four bytes.
        description = re.sub("[\U00010000-\U0010ffff]", "\ufffd", reports.commit_summary(gate))
        if len(description) > DESCRIPTION_CHARS:
            description = description[: DESCRIPTION_CHARS - 1] + "…"
        url = site_origin() + gate.runs[0].run.get_absolute_url()
        status = {"context": context, "description": description, "target_url": url}
        self._call("POST", f"/statuses/{sha}", {"state": STATES[gate.status], **status})

    def _comment(self, pull: int, context: str, gate: rules.CommitGate) -> None:
        marker = f"<!-- {context} -->\n"
        body = marker + reports.commit_markdown(gate, site_origin(), COMMENT_BYTES - len(marker))
        comments = self._all(f"/issues/{pull}/comments")
        earlier = next((comment for comment in comments if comment["body"].startswith(marker.strip())), None)
        if earlier and earlier["body"] == body:
            return
        time.sleep(self.pause_s)  # GitHub asks for that much between two writes.
        if earlier:
            self._call("PATCH", f"/issues/comments/{earlier['id']}", {"body": body})
        else:
            self._call("POST", f"/issues/{pull}/comments", {"body": body})

    def _all(self, path: str) -> Iterator[Any]:
        for page in range(1, MAX_PAGES + 1):
            items = self._call("GET", f"{path}?per_page={PAGE_SIZE}&page={page}")
            yield from items
            if len(items) < PAGE_SIZE:
                return

    def _call(self, method: str, path: str, content: dict[str, str] | None = None) -> Any:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        url = f"{settings.GITHUB_API_URL}/repos/{self.repository}{path}"
        body = json.dumps(content).encode() if content else None
        reply = outbound.request(method, url, headers, body, read_bytes=ANSWER_BYTES)
        if not reply.ok:
            raise self._failure(reply)
        try:
            return json.loads(reply.body)
        except ValueError:
            raise DeliveryError("GitHub's answer is too long, or not JSON.") from None

    def _failure(self, reply: outbound.Reply) -> DeliveryError:
        said = ""
        with suppress(ValueError, LookupError, TypeError):
            said = _complaint(json.loads(reply.body)).replace(self.token, "…")[:COMPLAINT_CHARS]
        reset = reply.headers.get("x-ratelimit-reset", "")
        if reply.status in (403, 429) and reply.headers["x-ratelimit-remaining"] == "0" and reset.isdecimal():
            wait_s = reply.retry_after_s or float(reset) - time.time()
        elif reply.status == 429 or reply.retry_after_s or "rate limit" in said.lower():
            wait_s = reply.retry_after_s or RATE_LIMIT_WAIT_S
        else:
            return reply.failure(said, final=reply.status < 500)
        return DeliveryError("GitHub's rate limit is reached.", wait_s)


def _complaint(answer: Any) -> str:
    """A 422 says only "Validation Failed". The reasons are in `errors`, as objects or as plain texts."""
    message, errors = str(answer["message"]), answer.get("errors") or []
    reasons = [
        str(error.get("message") or f"{error.get('field', '')} {error.get('code', '')}".strip())
        if isinstance(error, dict)
        else str(error)
        for error in (errors if isinstance(errors, list) else [errors])
    ]
    return f"{message}: {'; '.join(reasons)}" if reasons else message


def _context(message: Message) -> str:
    """Names the status and marks the comment. Channels that filter by different tags each get their own."""
    tags = urlencode(sorted(message.data["tags"].items()))
    return f"benchsite/{message.project}/{tags}".removesuffix("/")[:CONTEXT_CHARS]
