"""How much hangs on a text: does it decide, prefer, correct or lay down a rule, or only ask?

The cues are English. A text in another language has only the importance that it is given.
"""

import re
from collections.abc import Iterator

from ecphora.language.sentences import sentences
from ecphora.language.words import terms

STANDING = 0.8  # meant to hold from now on, however it is phrased
SETTLED = 0.6  # a decision, a preference, a correction, a lesson or harm done
STATED = 0.35  # a plain statement of how things are

_HEAD, _TAIL = 1200, 400  # characters; what is pasted usually stands in the middle
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_NO_APOSTROPHE = re.compile(r"\b((?:do|does|did|ca|wo|is|are|should|must)n)(?=t\b)")

_POLITE = r"(?>(?:(?:ok|okay|now|then|also|and|but|so|just|please|pls|hey|hi|next|first)\b[, ]*)*)"
_ASKS = re.compile(
    rf"""\W*+{_POLITE}(?:
      (?:can|could|would|will|do|does|did|should|shall|have|has)\ (?:you|we|i|it|this|the)\b
    | (?:what|why|how|where|which|who|when)(?:'s|\ (?:is|are|was|were|do|does|did|can|should))\b
    | (?:i|we)(?:\ want|\ need|'d\ like|\ would\ like)\b(?!\ (?:all|every))
    | /\w | (?:let's|let\ us|go\ ahead|help\ me|add|analy[sz]e|build|change|check|clean|commit
      |continue|convert|create|debug|delete|deploy|describe|draft|edit|explain|find|finish|fix
      |generate|give|implement|install|investigate|list|look|make|merge|move|open|print|push|read
      |refactor|remove|rename|replace|rerun|retry|review|revert|rewrite|run|search|send|set|show
      |start|summari[sz]e|take|tell|test|translate|try|undo|update|upgrade|use|write
      )\b(?![-:_]|\ (?:\w+\ )?(?:is|are|was|were|must)\b)
    )""",
    re.VERBOSE,
)
# Those that are searched for open with the gap before their first word, which is quick to find.
_STANDING_START = re.compile(
    rf"""[:;,]\ \W*+{_POLITE}
    (?:(?:can|could)\ you\ (?:please\ )?|let's\ |make\ sure\ to\ )?(?:
      always|never(?!\ mind)|(?:don't|do\ not)\ (?:ever|forget)|remember(?!\ (?:when|what|how|if))
    | note(?::|\ that)|keep\ in\ mind|for\ the\ record|fyi|heads.up|important:|decision:|rule:
    | whenever|every\ time|call\ me
    )""",
    re.VERBOSE,
)
_STANDING = re.compile(
    r"""\W(?:from\ now\ on|going\ forward|(?:in|for)\ (?:the\ )?future\b|next\ time
    | (?:in|for)\ this\ (?:repo|project|codebase|team),|(?:should|must|to|we)\ (?:always|never)
    )""",
    re.VERBOSE,
)
_CHOICE_START = re.compile(
    rf"""\W*+{_POLITE}(?:
      (?:no|nope|wrong|correction)[,:.!]\ (?!thank|that's\ (?:all|fine|it|ok))
    | actually,?\ (?!it|can|could)|(?:i|we)\ (?:want|need)\ (?:all|every)\b
    | keep\ (?!going|trying|it|the)|make\ sure\b.*\b(?:all|every|each|before|after)\b
    | let's\ (?:go\ with|use|stick|switch|keep|standardi[sz]e|adopt)|avoid\b
    | prefer\b|only\ use
    | (?:don't|do\ not)\ (?!worry|bother)|stop\ \w+ing
    | use\b.*(?:instead|rather\ than|,\ not\ )|use\ (?!th|it\b|.*\ to\ )
    | .{{0,60}}\b(?:daily|weekly|monthly|quarterly|yearly|every\ \w*(?:day|week|month|night))\W*$
    )""",
    re.VERBOSE,
)
_SETTLED = re.compile(
    r"""\W(?:
      (?:i|we)(?:'ve|'ll|'re|'m|'d|\ have|\ will|\ are|\ am|\ would)?
      \ (?:(?:really|just|also)\ )?(?:
          picked|opted|going\ with|go\ with|went\ with|switch(?:ed|ing)|mov(?:ed|ing)
        | migrat(?:ed|ing)|us(?:e|ing)|stick(?:ing)?|dropp(?:ed|ing)|rather|always|never|usually
        | (?:like|love|hate|dislike)(?!\ (?:it|that|this|to|you)\b)|can't\ (?:stand|eat)
        | don't\ (?:like|want|use|eat|drink)|meant|told\ you|live|work\ (?:at|for|as|in)|an?
      )
    | we(?:\ will|'ll)(?!\ see|\ talk)|chose|chosen|decision\ (?:is|was)|suggested|recommended
    | not\ what\ i|(?:failed|broke|crashed)\ (?:because|due\ to)|(?<=,\ )not\ (?!sure|yet|really)\w+
    | decided|agreed\ (?:to|on|that)|settled\ on|prefer(?:s|red|ence)?|favou?rite|allergic
    | my\ (?:name|birthday|wife|husband|partner|daughter|son|manager|time\ ?zone)
    | that(?:'s|\ is|\ was)\ (?:wrong|incorrect|not\ (?:right|correct|true))|no\ longer|any\ ?more
    | must|policy\ is|convention|deprecated|deadline|is\ due|not\ allowed
    | root\ cause|turn(?:s|ed)\ out|caused\ by|the\ fix\ (?:is|was)|workaround|lesson
    | outage|data\ loss|breach|corrupted|went\ down|rolled\ back
    )\b""",
    re.VERBOSE,
)
_STATEMENT = re.compile(
    r"""\W*+(?!(?:it|this|that|these|those|there|here|i|you|they|all|everything|thanks?)\b)
    (?:[\w./'`-]++\ ){1,6}?
    (?:(?:is|are)\ (?!still|not\ work|broken|\w+ing\b)|(?:has|uses?|runs?|lives?|owns?|needs
    |requires|listens|expires|depends|belongs|leads|manages|stores|goes)\ )""",
    re.VERBOSE,
)


def consequence(text: str) -> float:
    """From 0 to 1, by the text's weightiest sentence."""
    found = max(map(_weigh, _sentences(text)), default=0.0)
    # What is stated beside a request only sets the task.
    return 0.0 if found == STATED and asks(text) else found


def asks(text: str) -> bool:
    """Whether a text holds a question or a request."""
    return any(sentence.endswith("?") or _ASKS.match(sentence) for sentence in _sentences(text))


def _weigh(sentence: str) -> float:
    is_question = sentence.endswith("?")
    if is_question and not sentence.startswith(("can you", "could you")):
        return 0.0
    if _STANDING_START.search(f"; {sentence}") or _STANDING.search(f" {sentence}"):
        weight = STANDING
    elif is_question:
        return 0.0
    elif _CHOICE_START.match(sentence):
        weight = SETTLED
    elif _ASKS.match(sentence):
        return 0.0
    elif _SETTLED.search(f" {sentence}"):
        weight = SETTLED
    elif _STATEMENT.match(sentence):
        weight = STATED
    else:
        return 0.0
    return weight if len(terms(sentence)) >= (3 if weight == STATED else 2) else 0.0


def _sentences(text: str) -> Iterator[str]:
    """The sentences of prose, in lower case."""
    if "```" in text:
        text = _FENCED.sub("\n", text)
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}\n{text[-_TAIL:]}"
    for first, last in sentences(text):
        yield _NO_APOSTROPHE.sub(r"\1'", text[first:last].lower().replace("’", "'"))
