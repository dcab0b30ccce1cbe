"""Mask secrets by their position in a shell command, a URL, an HTTP header or a SQL statement."""

import re
from typing import NamedTuple

from ecphora.language.grammar import pattern
from ecphora.language.secrets.values import (
    is_placeholder_or_variable,
    looks_like_password,
    mask_value_group,
)

# Any further arguments, without passing a pipe, a ";", an "&" or an unescaped line break.
_MORE_OF_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"
# One argument, quoted or not. An unquoted argument that starts with "-" is an option, not a value.
_ARGUMENT = (
    r"(?P<quote>[\"'])?(?P<value>(?(quote)[^\n]{1,200}?(?=(?P=quote))|[^\s\"'-][^\s\"'`]*+))"
)
# "IDENTIFIED" in capitals, or "user ana identified", but not the English "is identified by".
_SQL_IDENTIFIED = (
    r"(?:(?-i:IDENTIFIED)|\b(?:user|role|to) +(?:if not exists +)?\S{1,200}+\s++identified)"
)
# For each program, the letters of the options that take its password.
_PASSWORD_OPTION_LETTERS = {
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


class _Position(NamedTuple):
    """A position in some syntax where a secret can appear."""

    clue: str
    """For speed, `regex` is tried only on a text that has this string, in any case."""
    regex: str
    """Its group named "value" is the secret."""


# In these positions, any value but a placeholder is a secret.
_CERTAIN_POSITIONS = [
    # postgres://ana:SECRET@host
    _Position("://", r"://[^\s:/@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[])"),
    # Bearer SECRET, where the value has a digit
    _Position("bearer ", r"(?i:bearer) +(?P<value>(?=[\w.~+/-]{0,40}\d)[\w.~+/-]{12,}+=*)"),
    # Authorization: Basic SECRET
    _Position(
        "authorization",
        r"(?i:authorization[\"']?[:=] *[\"']?(?:basic|token|bearer) +)"
        r"(?P<value>[\w.~+/-]{8,}+=*)",
    ),
    # curl -u ana:SECRET
    _Position("curl ", r" (?:-u|--user)[ =][\"']?[\w.@-]{1,100}+:(?!\d+\s)(?P<value>[^\s\"']++)"),
    # mysql -u root -pSECRET
    _Position("mysql", r"mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p[\"']?(?P<value>[^\s\"']{4,}+)"),
    # Cookie: sessionid=SECRET
    _Position(
        "cookie:",
        r"(?i:cookie:[^\n]{0,200}?(?:sess|sid|auth)\w{0,12})=(?P<value>[\w%.+/=-]{16,}+)",
    ),
    # <password>SECRET</password>
    _Position("</", r"<(?i:password|secret|token|api_?key)>(?P<value>[^\s<]{4,}+)</"),
    # `password: swordfish` in YAML. Lower-case values only: `password: SecretStr` names a type.
    _Position("password: ", r"(?m)^[ \t-]{0,40}+\w{0,40}password: +(?P<value>[a-z]{6,}+)[ \t]*+$"),
    # https://hooks.slack.com/services/SECRET
    _Position("hooks.slack.com", r"hooks\.slack\.com/\w+/(?P<value>[\w/]{20,}+)"),
    # https://discord.com/api/webhooks/123/SECRET
    _Position("/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/(?P<value>[\w-]{20,}+)"),
    # ?signature=SECRET, in a signed URL
    _Position("sig", r"[?&](?i:sig|signature|x-amz-signature)=(?P<value>[\w%+/=-]{20,}+)"),
    # CREATE ROLE ana WITH PASSWORD 'SECRET'
    _Position("password ", r"(?i)\bpassword +[EN]?'(?P<value>(?:[^'\n]|''){1,200})'"),
    # ALTER USER ana IDENTIFIED BY 'SECRET'
    _Position(
        "identified ",
        rf"(?i){_SQL_IDENTIFIED} +(?:with +\S+ +)?by +(?!password |random ){_ARGUMENT}",
    ),
    # machine example.org login ana password SECRET, in a .netrc file
    _Position("machine ", r"\bmachine +\S++\s++login +\S++\s++password +(?P<value>\S++)"),
    # requirepass SECRET, in the configuration of Redis
    _Position(
        "requirepass", rf"\brequirepass +(?!is |to |in |and ){_ARGUMENT}(?=[\"']?[ \t]*(?:$|\n|-))"
    ),
    # openssl ... -passin pass:SECRET
    _Position(" pass:", r" -pass(?:in|out)? +pass:(?P<value>[^\s\"']++)"),
    # smbclient -U ana%SECRET
    _Position("%", r" -U ?[\"']?[\w.\\/-]{1,100}+%(?P<value>[^\s\"']++)"),
    # redis-cli -h cache -a SECRET, and the same for each of the other programs
    *(
        _Position(
            client,
            rf"{client.rstrip()}{_MORE_OF_COMMAND}(?<= )-[{letters}](?: +|=|(?=[\"'])){_ARGUMENT}",
        )
        for client, letters in _PASSWORD_OPTION_LETTERS.items()
    ),
    # echo SECRET | sudo -S ..., or any program with an option such as --password-stdin
    _Position(
        "echo ", rf"echo(?: -n)? +{_ARGUMENT}[\"']? *\|{_MORE_OF_COMMAND}(?:sudo -\w*S|-stdin)"
    ),
    # 7z x notes.7z -pSECRET
    _Position(
        "-p", rf"\b(?:7z[ar]?|(?:un)?rar) {_MORE_OF_COMMAND}(?<= )-p[\"']?(?P<value>[^\s\"']++)"
    ),
    # ConvertTo-SecureString 'SECRET', in PowerShell
    _Position("securestring", rf"(?i)ConvertTo-SecureString +(?:-String +)?{_ARGUMENT}"),
    # requests.get(url, auth=('ana', 'SECRET'))
    _Position("auth", rf"(?i)auth *=? *\([\"'][^\"'\n]{{1,100}}+[\"'], *(?=[\"']){_ARGUMENT}"),
    # sshpass -pSECRET
    _Position("sshpass", r"sshpass +-p(?P<value>[^\s\"']++)"),
]
# In these positions, a value is masked only if it looks like a password.
_POSSIBLE_POSITIONS = [
    # any-program -u ana -p SECRET
    _Position(" -u", rf" -(?:[uU]|-user\w*+)[ =]{_MORE_OF_COMMAND}(?<= )-[pPw] *{_ARGUMENT}"),
    # net use ... /user:ana SECRET
    _Position("/user:", rf"/user:\S++ +{_ARGUMENT}"),
    # sqlplus ana/SECRET@host
    _Position("@", r"(?<= )\w{1,60}+/(?P<value>[^\s/@]{1,100}+)@[\w/]"),
    # rabbitmqctl add_user ana SECRET
    _Position("user ", rf"(?i)(?:add|create)[_-]?user +[\w.@-]++ +{_ARGUMENT}"),
    # change_password ana SECRET, or htpasswd -b FILE ana SECRET
    _Position(
        "passw", rf"(?i)(?:\b(?:change|set)[_-]?password|htpasswd -\w*b\w* \S++) +\S++ +{_ARGUMENT}"
    ),
    # echo ana:SECRET | chpasswd
    _Position("chpasswd", r"\w:(?P<value>[^\s\"']{1,100}+)[\"']? *\| *(?:sudo )?chpasswd"),
    # pass = SECRET, at the start of a line
    _Position("pass", rf"(?im)^[ \t]*+pass *[=:] *{_ARGUMENT}"),
    # define('DB_PASSWORD', 'SECRET')
    _Position("pass", rf"(?i)\( ?[\"'][\w.]{{0,60}}pass(?:word|wd)[\"'], *(?=[\"']){_ARGUMENT}"),
    # AUTH SECRET or AUTH ana SECRET, sent to Redis
    _Position("auth ", rf"\bAUTH +(?:[a-z]++ +)?{_ARGUMENT}"),
    # vault login SECRET
    _Position("login ", r"\blogin +(?P<value>[\w.]{20,}+)"),
]


def mask_in_commands(text: str, lowered: str) -> str:
    for clue, regex in _CERTAIN_POSITIONS:
        if clue in lowered:
            text = pattern(regex).sub(_mask_unless_placeholder, text)
    for clue, regex in _POSSIBLE_POSITIONS:
        if clue in lowered:
            text = pattern(regex).sub(_mask_if_password, text)
    return text


def _mask_unless_placeholder(match: re.Match[str]) -> str:
    return match[0] if is_placeholder_or_variable(match["value"]) else mask_value_group(match)


def _mask_if_password(match: re.Match[str]) -> str:
    return mask_value_group(match) if looks_like_password(match["value"]) else match[0]
