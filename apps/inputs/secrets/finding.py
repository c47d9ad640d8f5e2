"""Finds the secrets that commands, tools and settings spell out.

Patterns are matched against the text in lower case, and each starts with literal text, for speed. Their
groups are the secrets. VALUE is a shell word, and CHAR one character of a bare one.
"""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache

from apps.inputs.secrets.words import NAME_ENDINGS, Kind, Shape, kind_of, shape_of

MASK = "***"
Span = tuple[int, int]

# A backslash may join lines, also inside a string of JSON.
_BLANK = r"(?:[ \t]|\\\r?\n|\\\\\\n)++"
# A double quote that closes a string of JSON or a cell of a table.
_CLOSING = r'"(?:[,;:}\]\s]|\Z)'
_ASSIGNED = r"""(?:=(?!>)|[ \t]*+:?=>?[ \t]*+|:[ \t]++|\\?["'][ \t]*+(?::|=>?)[ \t]*+(?=\\?["']))VALUE"""
_NAME_BEFORE = re.compile(rb"(/|[\[(]|, )?([\w.-]{0,60})\Z")
_NAME = re.compile(rb"[\w.-]*+")
_DIGITS = b"0123456789"
_FIGURE = re.compile(rb"\d++(?:[.,]\d++)?+ [A-Za-z]|\d++\.\d++\s")
_END_OF_PARAMETER = re.compile(rb"[\]),]*+\Z")

# These mean a password only to these commands. `-_` stands for -P.
_SHORT_OPTIONS = {
    rf"-a{_BLANK}": "redis-benchmark redis-cli valkey-benchmark valkey-cli keydb-benchmark keydb-cli "
    "memtier_benchmark",
    "-p": "mysql(?:admin|dump|slap|check|import|pump|sh)? mariadb(?:-(?:admin|dump|slap|check|import))?",
    rf"-p{_BLANK}": "mongo(?:sh|dump|restore|import)? mydumper myloader cqlsh tpcc_(?:start|load) "
    "go-tpc tiup",
    rf"-_{_BLANK}": r"sqlcmd bcp(?<![\w-]bcp)",
    rf"(?:-[fksvil]{{0,5}}u|--user)(?:{_BLANK})?['\"]?[\w.@-]++:": "curl",
    rf"-[a_]{_BLANK}['\"]?[\w.@-]++:|-c{_BLANK}['\"]?[\w.-]++=": r"ab(?<![\w-]ab) hey(?<![\w-]hey)",
    rf"-b{_BLANK}(?=\S*=)": "curl",
}
# The search for an option ends at the next such command, so that no text is read twice.
_BY_OPTION = [
    rf"{command}(?:{_BLANK}(?:(?!{command}\s)[^\s|;&])++){{0,60}}?{_BLANK}(?:{option})VALUE"
    for option, commands in _SHORT_OPTIONS.items()
    for command in commands.split()
]
_SECRET_OPTION = (
    "pass(?:word|wd|phrase)?|requirepass|masterauth|authenticate|token|secret|cookie"
    "|(?:api|access|secret)[-_]?key"
)
_COOKIE = r"[\w.%-]{1,100}+=[^\s;'\"\\,]*+"
# Here a label such as `none` is no secret either.
_BY_PLACE = (
    *_BY_OPTION,
    rf"--(?:[a-z0-9]++[-_]){{0,3}}(?:{_SECRET_OPTION})(?:{_BLANK}|\\?[\"'], ?(?=\\?[\"']))(?![\\\"']*-)VALUE",
    rf" -(?:pass(?:word|wd)|token){_BLANK}(?!-)VALUE",
    rf"docker{_BLANK}login(?:{_BLANK}\S{{1,100}}+){{0,5}}?{_BLANK}-p{_BLANK}VALUE",
    rf"redis-cli(?:{_BLANK}\S{{1,100}}+){{0,8}}?{_BLANK}auth{_BLANK}VALUE",
    rf"setuser{_BLANK}(?:[^\s>]{{1,100}}+{_BLANK}){{1,8}}+['\"]?>VALUE",
    rf"echo{_BLANK}VALUE(?=[ \t]*+\|[ \t]*+(?:sudo -s |[^\n|]{{0,200}}--password-stdin))",
    rf"env{_BLANK}\w{{0,60}}(?:password|token|secret){_BLANK}(?![=-])VALUE",
    rf"aws_(?:secret_access_key|session_token){_BLANK}(?!=)VALUE",
    rf"connect{_BLANK}to{_BLANK}\S++{_BLANK}user{_BLANK}\S++{_BLANK}using{_BLANK}VALUE",
    rf"sshpass{_BLANK}-p[ \t]*+VALUE",
    rf"requirepass{_BLANK}(?![=-])VALUE",
    rf"masterauth{_BLANK}(?![=-])VALUE",
    rf"login{_BLANK}\S++{_BLANK}password{_BLANK}(?![=-])VALUE",
    r"<(?:password|passwd|token|secret)>([^<\n]{1,200}+)</",
    # SQL.
    r"identified\s++(?:(?:with|via)\s++\S++\s++)?(?:by|as|using)\s++(?:password[ (]\s*+)?(?!random )VALUE",
    r"password(?:\s++|\s*+\(\s*+)(?=e?')e?VALUE",
    rf"set{_BLANK}password{_BLANK}for{_BLANK}\S++\s*+=\s*+(?=')VALUE",
    # HammerDB, as it is configured and as it prints its script.
    rf"pass(?:word)?{_BLANK}from{_BLANK}(\S*+){_BLANK}to{_BLANK}(\S++)",
    rf"value{_BLANK}(\S++){_BLANK}for{_BLANK}\S{{1,60}}pass(?:word)?{_BLANK}is the same as existing "
    r"value (\S+),",
    rf"diset{_BLANK}\w++{_BLANK}\w{{0,60}}pass(?:word)?{_BLANK}VALUE",
    rf"set(?<![\w-]set){_BLANK}\w{{0,60}}password{_BLANK}(?!for |=)VALUE",
    # HTTP.
    r"authorization(?:\\?[\"'])?:[ \t]*+(?:\\?[\"'])?(?:(?:bearer|basic|token|apikey|negotiate)[ \t]++)?"
    r"((?:(?!')CHAR)++)",
    r"bearer[ \t]++([\w.~+/-]{16,}+=*+)",
    r"x-(?:[a-z]++-){0,3}(?:key|token|secret):((?:(?!')CHAR)++)",
    rf"cookie(?:\\?[\"'])?:[ \t]*+(?:\\?[\"'])?({_COOKIE}(?:; ?{_COOKIE})*+)",
    # Addresses. A port followed by a path is no password, and an @ in the path does not end one.
    r"://[\w.%+@-]{0,200}+:(?!\d++[/?])(?=[^\s@]{0,200}+@)"
    r"((?:(?!@)CHAR){0,200}+(?:@(?:(?![@/?])CHAR){0,200}+(?=@))*+)@",
    r"://([\w-]{20,200}+)@",
    rf"dsn(?:=|{_BLANK})[\"']?[\w.-]++:(?!//)((?:(?!@)CHAR){{1,200}}+)@",
    r",u=[\w.-]++,p=([^\s,'\"\\]++)",
    rf"sqlplus{_BLANK}(?:-\w++{_BLANK}){{0,5}}+\w++/((?:(?!@)CHAR)++)",
    r"jdbc:oracle:\w++:\w++/((?:(?!@)CHAR)++)@",
    r"hooks\.slack\.com/services/([\w/]++)",
    r"discord(?:app)?\.com/api/webhooks/([\w/-]++)",
    # Secrets that show what they are: Benchsite's, GitHub's, GitLab's, Slack's, AWS's and others' tokens.
    r"(bs_[0-9a-f]{40})(?!\w)",
    r"(gh[pousr]_(?<!\w....)[a-z0-9]{30,}+)",
    r"(github_pat_\w{30,}+)",
    r"(glpat-[\w.-]{20,}+)",
    r"(xox[abeprs]-\d[\w-]{10,}+)",
    r"(akia(?<!\w....)[a-z2-7]{16})(?!\w)",
    r"(sk(?<![\w/-]..)(?:-(?:ant|proj)-[\w-]{30,}+|[-_](?:live_|test_)?[a-z0-9]{24,}+))",
    r"(hf_(?<!\w...)[a-z]{34})(?!\w)",
    r"(aiza(?<!\w....)[\w-]{35})(?![\w-])",
    r"(npm_[a-z0-9]{36})(?!\w)",
    r"(eyj(?<![\w-]...)[\w-]{10,}+\.eyj[\w-]{10,}+\.[\w-]*+)",
    r"private key-----(?:\s|\\[nr])++((?:[a-z0-9+/=]{16,}+(?:\s|\\[nr])*+)++"
    r"(?:[a-z0-9+/=]++(?=(?:\s|\\[nr])*+-----))?)",
)
# These names are too common to say much, so the value must look random. They are matched in their own case.
_BY_VAGUE_NAME = [
    re.compile(rb"%s=(?:\\?[\"'])?([\w+/.~%%-]{8,500}+)" % name)
    for name in (
        b"KEY",
        b"AUTH",
        b"PASS",
        b"JWT",
        b"BEARER",
        b"_PAT",
        rb"PASSWORD\w{1,30}+",
        rb"TOKEN\w{1,30}+",
        rb"SECRET\w{1,30}+",
        b"key(?<=[?&]key)",
        b"sig(?<=[?&]sig)",
    )
]
# Go's MySQL driver has no scheme, so its password is found by looking back from the protocol.
_PROTOCOL = re.compile(rb"@(?:tcp6?|unix)?\(|@/\w")
_USER_BEFORE = re.compile(rb"[\w.-]:(?!//)([^\s\"']{1,200})\Z")


def masked(text: str) -> str:
    """One name or line, without its secrets."""
    data = text.encode(errors="surrogatepass")
    if not _any_start().search(data.lower()):
        return text
    return without(data, find_secrets(data, cells=False)).decode(errors="surrogatepass")


def find_secrets(data: bytes, *, cells: bool) -> Iterator[Span | None]:
    """None for each place that proves to hold no secret, so that a caller can limit the work.

    With `cells`, a comma or semicolon ends a value, unless it is within quotes.
    """
    # To MySQL, -P is the port and -p the password.
    lowered = data.replace(b" -P", b" -_").replace(b"\t-P", b"\t-_").replace(b"\n-P", b"\n-_").lower()
    # Most lines of a log differ only in their figures, so this is far shorter, and quick to search.
    wording = b"".join(set(io.BytesIO(lowered.translate(None, _DIGITS))))
    for start, pattern, by_name in _patterns():
        if start not in wording:
            continue
        for found in _compiled(pattern, cells).finditer(lowered):
            for span in (found.span(group) for group, text in enumerate(found.groups(), 1) if text):
                if by_name:
                    yield _secret_by_name(data, found.start(), span)
                else:
                    yield None if _shape(data, span) is Shape.LABEL else span
    for span in (found.span(1) for vague in _BY_VAGUE_NAME for found in vague.finditer(data)):
        yield span if _shape(data, span) is Shape.RANDOM else None
    for found in _PROTOCOL.finditer(data):
        user = _USER_BEFORE.search(data, max(found.start() - 200, 0), found.start())
        yield user.span(1) if user else None


def without(data: bytes, spans: Iterable[Span | None]) -> bytes:
    """Line feeds stay, so that a warning's line number holds for the stored file."""
    kept, done = [], 0
    for start, end in sorted(filter(None, spans)):
        if start >= done:
            kept += [data[done:start], MASK.encode(), b"\n" * data.count(b"\n", start, end)]
        done = max(done, end)
    return b"".join([*kept, data[done:]]) if kept else data


def _secret_by_name(data: bytes, ending: int, span: Span) -> Span | None:
    start, end = span
    opening, stem = _NAME_BEFORE.findall(data, max(ending - 62, 0), ending)[0]
    kind = kind_of((stem + _NAME.findall(data, ending, start)[0]).decode())
    if opening and data[start - 1 : start] == b"=":
        return _secret_parameter(data, kind, opening, span)
    shape, is_prose = _shape(data, span), data[start - 2 : start] == b": "
    if shape is Shape.LABEL or (is_prose and _FIGURE.match(data, start)):
        return None
    # The quote that closes a header in a command stays.
    end -= is_prose and data[end - 1 : end] == b"'"
    is_plain = shape is Shape.NUMBER or (shape is Shape.WORD and is_prose)
    return None if not kind or (kind is Kind.KEY and is_plain) else (start, end)


def _secret_parameter(data: bytes, kind: Kind | None, opening: bytes, span: Span) -> Span | None:
    """As in `Auth/apikey=valid`, `test_login[password=short]` and `login (token=jwt, size=4)`."""
    start, value = span[0], data[slice(*span)]
    value = value.partition(b"/")[0] if opening == b"/" else _END_OF_PARAMETER.sub(b"", value[:2000])
    span = start, start + len(value)
    shape = _shape(data, span)
    if opening == b"/":
        return span if shape is Shape.RANDOM else None
    is_plain = shape in (Shape.LABEL, Shape.NUMBER) or (shape is Shape.WORD and kind is Kind.KEY)
    return None if is_plain or not value else span


def _shape(data: bytes, span: Span) -> Shape:
    return shape_of(data[slice(*span)].decode(errors="replace").rstrip(")];,'"))


@cache
def _patterns() -> list[tuple[bytes, str, bool]]:
    """Each with the text that it starts with, and whether a name decides."""
    by_name = [ending + _ASSIGNED for ending in (*NAME_ENDINGS, "pass(?<=_pass)")]
    return [
        (re.split(r"[(\[\\\d]|.\?", pattern.lstrip("("))[0].encode(), pattern, pattern in by_name)
        for pattern in (*by_name, *_BY_PLACE)
    ]


@cache
def _any_start() -> re.Pattern[bytes]:
    """Nearly all names hold none, and an upload may have 100,000."""
    return re.compile(b"|".join({b"@", b"sig=", *(re.escape(start) for start, _, _ in _patterns())}))


@cache
def _compiled(pattern: str, cells: bool) -> re.Pattern[bytes]:
    separator = rf'[,;](?=[^"\n\r]{{0,200}}+{_CLOSING})' if cells else "[,;]"
    char = rf'(?:[^\s"\\,;]|\\\S|{separator}|""|(?!{_CLOSING})")'
    # The next parameter of an address, a connection string or a benchmark's name is no part of a value.
    bare = rf"(?![,;&/][a-z][\w.-]{{0,40}}+=[^=\s]){char}"
    value = (
        # As `set -x` prints quotes within quotes.
        r"""(?:'\\{1,2}''([^'\n]{0,200}+)'\\{1,2}''"""
        rf"""|'((?:(?!')(?:{char}|[ \t])){{0,200}}+)'"""
        r'|\\"((?:[^"\\\n]|\\[^"\n]){0,200}+)\\"'
        r'|""([^"\n]{1,200}+)""'
        rf'|(?!{_CLOSING})"((?:[^"\\\n]|\\.){{0,2000}}+)"'
        rf"|((?:{bare})++))"
    )
    return re.compile(pattern.replace("VALUE", value).replace("CHAR", char).encode())
