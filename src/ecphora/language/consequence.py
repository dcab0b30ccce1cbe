"""Score a text's consequence: does it state a rule, a decision or a fact, or does it only ask?

Consequence is one part of a memory's salience. The patterns are English, so a text in another
language scores 0.
"""

import re
from collections.abc import Iterator

from ecphora.language.sentences import sentences
from ecphora.language.words import terms

# The levels of consequence, as docs/memory-model.md lists them. They are hand-set, not fitted.
# tests/memories/test_appraisal.py checks only that a grave event scores above 0.5.
STANDING_RULE = 0.8  # meant to apply from now on: "always run the linter"
DECISION = 0.6  # a decision, a preference, a correction, a lesson or harm done: "we chose Redis"
_PLAIN_FACT = 0.35  # a statement of how things are: "the staging port is 8041"

# A sentence needs this many terms (words other than stop words) to score. "Never!" has too few.
_MIN_TERMS = 2
_MIN_TERMS_OF_FACT = 3

# Only the start and the end of a long text are read, because the middle is usually pasted.
_HEAD_CHARS, _TAIL_CHARS = 1200, 400
MAX_SCORED_CHARS = _HEAD_CHARS + _TAIL_CHARS

CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# The "don" of "dont", after which an apostrophe is inserted.
_MISSING_APOSTROPHE = re.compile(r"\b((?:do|does|did|ca|wo|is|are|should|must)n)(?=t\b)")

# The patterns below are matched against one sentence, in lower case.

# "ok, now please "
_LEADING_FILLERS = (
    r"(?>(?:(?:ok|okay|now|then|also|and|but|so|just|please|pls|hey|hi|next|first)\b[, ]*)*)"
)
# "can you ...", "why is ...", "i need ...", a slash command, or an imperative such as "fix ...".
# It doesn't match a listed verb that is used as a noun, as in "build is red" or "test_x".
_REQUEST_START = re.compile(
    rf"""\W*+{_LEADING_FILLERS}(?:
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
# "always ...", "never ...", "remember ..." or "fyi", at the start of a sentence or of a clause.
# This pattern and the two `_PHRASE` patterns begin with the separator before their first word,
# which is quicker to search for than a word boundary. So the caller puts a separator before the
# sentence.
_RULE_START = re.compile(
    rf"""[:;,]\ \W*+{_LEADING_FILLERS}
    (?:(?:can|could)\ you\ (?:please\ )?|let's\ |make\ sure\ to\ )?(?:
      always|never(?!\ mind)|(?:don't|do\ not)\ (?:ever|forget)|remember(?!\ (?:when|what|how|if))
    | note(?::|\ that)|keep\ in\ mind|for\ the\ record|fyi|heads.up|important:|decision:|rule:
    | whenever|every\ time|call\ me
    )""",
    re.VERBOSE,
)
# "from now on", "in this repo," or "we never", anywhere in a sentence.
_RULE_PHRASE = re.compile(
    r"""\W(?:from\ now\ on|going\ forward|(?:in|for)\ (?:the\ )?future\b|next\ time
    | (?:in|for)\ this\ (?:repo|project|codebase|team),|(?:should|must|to|we)\ (?:always|never)
    )""",
    re.VERBOSE,
)
# A correction ("no, ..."), a choice ("let's go with", "use x instead"), a prohibition ("don't ...")
# or a short routine ("... every monday").
_DECISION_START = re.compile(
    rf"""\W*+{_LEADING_FILLERS}(?:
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
# Anywhere in a sentence: a choice ("we went with"), a personal fact ("i live", "my birthday"), a
# correction ("that's wrong"), a constraint ("must"), a lesson ("root cause") or harm ("outage").
_DECISION_PHRASE = re.compile(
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
# A subject of up to six words that is not a pronoun, then a verb of state: "the api runs on ...".
# Temporary states ("is still", "is broken", "is failing") don't match.
_FACT_START = re.compile(
    r"""\W*+(?!(?:it|this|that|these|those|there|here|i|you|they|all|everything|thanks?)\b)
    (?:[\w./'`-]++\ ){1,6}?
    (?:(?:is|are)\ (?!still|not\ work|broken|\w+ing\b)|(?:has|uses?|runs?|lives?|owns?|needs
    |requires|listens|expires|depends|belongs|leads|manages|stores|goes)\ )""",
    re.VERBOSE,
)


def consequence(text: str) -> float:
    """The score of the text's highest-scoring sentence: one of the levels above, or 0."""
    score = max(map(_score_sentence, _prose_sentences(text)), default=0.0)
    # A fact beside a request is only background for the task: "The config file is big. Fix it."
    return 0.0 if score == _PLAIN_FACT and has_question_or_request(text) else score


def has_question_or_request(text: str) -> bool:
    """Whether a text contains a question or a request."""
    return any(
        sentence.endswith("?") or _REQUEST_START.match(sentence)
        for sentence in _prose_sentences(text)
    )


def _score_sentence(sentence: str) -> float:
    level = _level_by_wording(sentence)
    min_terms = _MIN_TERMS_OF_FACT if level == _PLAIN_FACT else _MIN_TERMS
    return level if level and len(terms(sentence)) >= min_terms else 0.0


def _level_by_wording(sentence: str) -> float:
    is_question = sentence.endswith("?")
    # A question scores only if it is a polite rule: "can you always use tabs?"
    if is_question and not sentence.startswith(("can you", "could you")):
        return 0.0
    if _RULE_START.search(f"; {sentence}") or _RULE_PHRASE.search(f" {sentence}"):
        return STANDING_RULE
    if is_question:
        return 0.0
    if _DECISION_START.match(sentence):
        return DECISION
    if _REQUEST_START.match(sentence):
        return 0.0
    if _DECISION_PHRASE.search(f" {sentence}"):
        return DECISION
    return _PLAIN_FACT if _FACT_START.match(sentence) else 0.0


def _prose_sentences(text: str) -> Iterator[str]:
    """The sentences outside code fences, in lower case and with plain apostrophes."""
    if "```" in text:
        text = CODE_BLOCK.sub("\n", text)
    if len(text) > MAX_SCORED_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}"
    for start, end in sentences(text):
        sentence = text[start:end].lower().replace("’", "'")
        yield _MISSING_APOSTROPHE.sub(r"\1'", sentence)
