"""Whether a name is that of a secret, and whether its value looks like one.

People also benchmark logins and tokenizers: `token=jwt` names a variant, and `token=Zq7x0Kw9` is a secret.
"""

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    # People choose it, so any word may be one.
    PASSWORD = auto()
    # A machine usually makes it.
    KEY = auto()


class Shape(Enum):
    # A word that names a variant, and that nobody keeps secret.
    LABEL = auto()
    NUMBER = auto()
    WORD = auto()
    RANDOM = auto()
    OTHER = auto()


def _after(word: str, prefixes: str) -> str:
    """The word, only after one of these. It comes first, since a search for literal text is quick."""
    spellings = (f"{prefix}{joint}" for prefix in prefixes.split() for joint in ("", "[-_.]"))
    return f"{word}(?:{'|'.join(f'(?<={spelling}{word})' for spelling in spellings)})"


# How the names end, in lower case. Each starts with literal text.
NAME_ENDINGS = {
    "pass(?:word|wd|phrase)": Kind.PASSWORD,
    # The shell's PWD is a folder.
    "pwd(?<=[-_;.]pwd)": Kind.PASSWORD,
    "pw(?<=[-_.]pw)": Kind.PASSWORD,
    # A compiler has passes too.
    _after(
        "pass",
        "sql sqls maria pg postgres db db2 database oracle mongo redis tpcc tpch user root admin require ssh "
        "smtp ftp proxy store --",
    ): Kind.PASSWORD,
    _after("auth", "rediscli redis master"): Kind.PASSWORD,
    "secret": Kind.KEY,
    "token": Kind.KEY,
    _after("key", "api access secret private account license encryption auth signing master app")
    + "(?:[-_]?(?:id|base))?": Kind.KEY,
    "credentials?": Kind.KEY,
    "cookie": Kind.KEY,
    "sess(?:ion)?[-_]?id": Kind.KEY,
    "signature(?<=amz-signature)": Kind.KEY,
    "authenticate": Kind.KEY,
}
_NAMES = [(re.compile(rf"(?:{ending})\Z"), kind) for ending, kind in NAME_ENDINGS.items()]

_LABELS = (
    "on off yes no true false none null nil empty unset enabled disabled required optional with without "
    "auto valid invalid wrong correct good bad expired fresh missing cached uncached cold warm short long "
    "tiny small medium large huge weak strong simple complex random fixed static dynamic plain plaintext "
    "hashed salted encrypted signed unsigned trust peer ident reject scram gss sspi cert ldap pam radius "
    "kerberos native basic bearer digest oauth oidc saml jwt jwe paseto opaque hmac bcrypt scrypt rsa ecdsa "
    "eddsa tls mtls ssl ascii unicode word words char chars byte bytes bit bits len sentence"
)
_ALGORITHM = r"md5|sha-?\d{1,3}|[hrep]s(?:256|384|512)|ed25519|argon2i?d?|pbkdf2|aes-?\d{3}|oauth2|utf-?8|v\d"
# MySQL's and MariaDB's ways to sign in, and a tokenizer's special tokens.
_METHOD = (
    r"(?:caching_sha2|sha256|mysql_(?:native|clear|old))_password|(?:auth|unix)_socket|<\|?/?[a-z_]{1,12}\|?>"
)
_PART = rf"(?:{_ALGORITHM}|{_METHOD}|{_LABELS.replace(' ', '|')})"
_LABEL = re.compile(rf"{_PART}(?:[-_](?:{_PART}|\d{{1,4}})){{0,3}}", re.IGNORECASE)
_NUMBER = re.compile(r"\d{1,5}(?:\.\d{1,9})?(?:[kmg]i?b?|b|bits?|bytes?|chars?)?(?:-\d{1,4})?", re.IGNORECASE)
_WORD = re.compile(
    r"(?!.*(?i:secret|pass))(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12})(?:[-_][a-z]{1,12}|-\d{1,4}){0,2}"
)
# Where letters and digits, or small letters and capitals, meet. A name has few such places.
_SEAM = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z](?![a-z]{2})")
_MOST_SEAMS_IN_A_NAME = 2


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    lowered = name.lower()
    if lowered in ("pass", "pwd") or (name.isupper() and lowered.endswith("_pass")):
        return Kind.KEY
    return next((kind for ending, kind in _NAMES if ending.search(lowered)), None)


def shape_of(value: str) -> Shape:
    for shape, pattern in ((Shape.LABEL, _LABEL), (Shape.NUMBER, _NUMBER), (Shape.WORD, _WORD)):
        if pattern.fullmatch(value):
            return shape
    seams = len(_SEAM.findall(value[:200]))
    return Shape.RANDOM if seams > _MOST_SEAMS_IN_A_NAME else Shape.OTHER
