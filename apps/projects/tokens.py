"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets

from apps import sql
from apps.projects.models import Project, Scope, Token

SHOWN_CHARS = 9
UNKNOWN_TOKEN = "This token is unknown or was revoked. Make one with `benchsite token create PROJECT`."


def create_token(project: Project, scope: Scope, name: str = "") -> str:
    """Make a token and return its text, which can't be had again."""
    text = f"bs_{secrets.token_hex(20)}"
    Token.objects.create(
        project=project, scope=scope, name=name, digest=digest(text), prefix=text[:SHOWN_CHARS]
    )
    return text


def bearer_text(authorization: str) -> str | None:
    """The token in an Authorization header, or None if the header is of another kind."""
    scheme, _, text = authorization.strip().partition(" ")
    return text.strip() if scheme.lower() == "bearer" else None


def find_token(text: str) -> Token | None:
    token = sql.load_one(Token, "digest = %(digest)s", digest=digest(text))
    if token and (project := sql.load_one(Project, "id = %(id)s", id=token.project_id)):
        token.project = project
        return token
    return None


def digest(text: str) -> str:
    # A token has 160 random bits, so a fast hash is enough.
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
