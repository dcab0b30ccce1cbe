"""Secrets that are known by where they stand: in a URL, a header, a command or a statement."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.values import is_stand_in, looks_like_password, masked

_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"
_ARGUMENT = (
    r"(?P<quote>[\"'])?(?P<value>(?(quote)[^\n]{1,200}?(?=(?P=quote))|[^\s\"'-][^\s\"'`]*+))"
)
_OF_A_SQL_USER = (
    r"(?:(?-i:IDENTIFIED)|\b(?:user|role|to) +(?:if not exists +)?\S{1,200}+\s++identified)"
)
# For the clients whose option for a password is a single letter: that letter.
_CLIENTS = {
    "redis-cli": "a",
    "valkey-cli": "a",
    "redis-benchmark": "a",
    "mongo": "p",
    "sqlcmd": "P",
    "bcp ": "P",
    "cqlsh": "p",
    "cypher-shell": "p",
    "ldap": "w",
    "mosquitto_": "P",
    "ipmitool": "P",
    "snmp": "AX",
    " login ": "p",  # docker, az, oc, helm registry and others
    "sshpass": "p",
    "zip ": "P",
}

# Each is searched only if the text, in lower case, holds the word beside it.
_SURE = [
    ("://", r"://[^\s:/@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[])"),
    ("bearer ", r"(?i:bearer) +(?P<value>(?=[\w.~+/-]{0,40}\d)[\w.~+/-]{12,}+=*)"),
    (
        "authorization",
        r"(?i:authorization[\"']?[:=] *[\"']?(?:basic|token|bearer) +)"
        r"(?P<value>[\w.~+/-]{8,}+=*)",
    ),
    ("curl ", r" (?:-u|--user)[ =][\"']?[\w.@-]{1,100}+:(?!\d+\s)(?P<value>[^\s\"']++)"),
    ("mysql", r"mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p[\"']?(?P<value>[^\s\"']{4,}+)"),
    (
        "cookie:",
        r"(?i:cookie:[^\n]{0,200}?(?:sess|sid|auth)\w{0,12})=(?P<value>[\w%.+/=-]{16,}+)",
    ),
    ("</", r"<(?i:password|secret|token|api_?key)>(?P<value>[^\s<]{4,}+)</"),
    # A line of YAML. A capital would more likely begin the name of a type.
    ("password: ", r"(?m)^[ \t-]{0,40}+\w{0,40}password: +(?P<value>[a-z]{6,}+)[ \t]*+$"),
    ("hooks.slack.com", r"hooks\.slack\.com/\w+/(?P<value>[\w/]{20,}+)"),
    ("/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/(?P<value>[\w-]{20,}+)"),
    ("sig", r"[?&](?i:sig|signature|x-amz-signature)=(?P<value>[\w%+/=-]{20,}+)"),
    ("password ", r"(?i)\bpassword +[EN]?'(?P<value>(?:[^'\n]|''){1,200})'"),
    ("identified ", rf"(?i){_OF_A_SQL_USER} +(?:with +\S+ +)?by +(?!password |random ){_ARGUMENT}"),
    ("machine ", r"\bmachine +\S++\s++login +\S++\s++password +(?P<value>\S++)"),  # .netrc
    ("requirepass", rf"\brequirepass +(?!is |to |in |and ){_ARGUMENT}(?=[\"']?[ \t]*(?:$|\n|-))"),
    (" pass:", r" -pass(?:in|out)? +pass:(?P<value>[^\s\"']++)"),
    ("%", r" -U ?[\"']?[\w.\\/-]{1,100}+%(?P<value>[^\s\"']++)"),
    *(
        (
            client,
            rf"{client.rstrip()}{_SAME_COMMAND}(?<= )-[{letters}](?: +|=|(?=[\"'])){_ARGUMENT}",
        )
        for client, letters in _CLIENTS.items()
    ),
    # What is piped to a program that reads a password.
    ("echo ", rf"echo(?: -n)? +{_ARGUMENT}[\"']? *\|{_SAME_COMMAND}(?:sudo -\w*S|-stdin)"),
    ("-p", rf"\b(?:7z[ar]?|(?:un)?rar) {_SAME_COMMAND}(?<= )-p[\"']?(?P<value>[^\s\"']++)"),
    ("securestring", rf"(?i)ConvertTo-SecureString +(?:-String +)?{_ARGUMENT}"),
    ("auth", rf"(?i)auth *=? *\([\"'][^\"'\n]{{1,100}}+[\"'], *(?=[\"']){_ARGUMENT}"),
    ("sshpass", r"sshpass +-p(?P<value>[^\s\"']++)"),
]
# Here a value is a secret only if it looks like one.
_LIKELY = [
    # Any client that is given a user, and then a password.
    (" -u", rf" -(?:[uU]|-user\w*+)[ =]{_SAME_COMMAND}(?<= )-[pPw] *{_ARGUMENT}"),
    ("/user:", rf"/user:\S++ +{_ARGUMENT}"),
    ("@", r"(?<= )\w{1,60}+/(?P<value>[^\s/@]{1,100}+)@[\w/]"),  # Oracle's user/password@host
    ("user ", rf"(?i)(?:add|create)[_-]?user +[\w.@-]++ +{_ARGUMENT}"),
    ("passw", rf"(?i)(?:\b(?:change|set)[_-]?password|htpasswd -\w*b\w* \S++) +\S++ +{_ARGUMENT}"),
    ("chpasswd", r"\w:(?P<value>[^\s\"']{1,100}+)[\"']? *\| *(?:sudo )?chpasswd"),
    ("pass", rf"(?im)^[ \t]*+pass *[=:] *{_ARGUMENT}"),
    ("pass", rf"(?i)\( ?[\"'][\w.]{{0,60}}pass(?:word|wd)[\"'], *(?=[\"']){_ARGUMENT}"),
    ("auth ", rf"\bAUTH +(?:[a-z]++ +)?{_ARGUMENT}"),
    ("login ", r"\blogin +(?P<value>[\w.]{20,}+)"),
]


def mask_by_place(text: str, lowered: str) -> str:
    for word, source in _SURE:
        if word in lowered:
            text = pattern(source).sub(_unless_stand_in, text)
    for word, source in _LIKELY:
        if word in lowered:
            text = pattern(source).sub(_if_password, text)
    return text


def _unless_stand_in(found: re.Match[str]) -> str:
    return found[0] if is_stand_in(found["value"]) else masked(found)


def _if_password(found: re.Match[str]) -> str:
    return masked(found) if looks_like_password(found["value"]) else found[0]
