"""Find the names in a text, and the subject that the text is about."""

from ecphora.language.caching import cache_by_word
from ecphora.language.grammar import lowered, pattern, word_set
from ecphora.language.sentences import sentences
from ecphora.language.words import STOP_WORDS

_MAX_NAMES_PER_TEXT = 2000
_MAX_NAME_CHARS = 80
_MAX_HEADING_CHARS = 120
_MAX_OPENING_CHARS = 200  # `find_subjects` reads only this much of a text
_MAX_VERB_CHARS = 30  # how far past a name its verb is looked for

# "Alice", "C++", "Node.js", "O'Brien". A contraction is left out: the "'s" of "Alice's".
_CAPITALISED_WORD = (
    r"[A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я][\w+#]*+(?>(?:[-./][\w+#]++|['’](?!s\b|[dm]\b|ll\b|[rv]e\b|t\b)\w++)*)"
)
# What can stand between the capitalised words of one name: a space, " of the ", " van ".
_NAME_JOINER = r"(?: (?:of|de|del|da|di|du|van|von|der|la|le|al|bin)(?: the)?)? "
# A name of one of four kinds: `quoted` in backticks, `proper` ("New York"), `handle` ("@noor") or
# `code` ("getUserById", "src/auth.py"). A match includes the character before the name, because
# `re` searches for a character faster than for a look-behind.
_NAME = (
    r"[^\w./-](?:(?<=`)(?P<quoted>[^`\n]{2,80})`"
    rf"|(?P<proper>{_CAPITALISED_WORD}(?:{_NAME_JOINER}{_CAPITALISED_WORD}){{0,6}})"
    r"|@(?P<handle>\w{2,40})"
    r"|(?P<code>[a-z][a-z0-9]*+(?:[A-Z_]\w++|[./][a-z]\w++)(?>(?:[-./]\w++)*)))"
)
# Words that often have a capital, but are not names.
_NOT_NAMES = STOP_WORDS | word_set(
    """
    monday tuesday wednesday thursday friday saturday sunday january february march april may
    june july august september october november december today yesterday tomorrow tonight
    hi hey hello thanks thank yes yeah yep ok okay oh wow well sure sorry please great good
    nice cool awesome congrats glad maybe actually however anyway still since last next every
    one two three many several another although though even later first finally note
    """
)
_FIRST_PERSON_PRONOUN = r"\W(?:i|my|we|our|me)\b"
# The subject of a sentence: up to six words before a common verb, a word ending in "ed", a comma or
# a parenthesis. It is "billing service" in "The billing service uses Stripe".
_SUBJECT = (
    r"(?i)(?:(?:the|our|an?) )?(?P<subject>[^\W_][\w./+#'’-]*+(?: [\w./+#'’-]++){0,5}?)"
    r"(?: ?\(|,| (?:is|are|was|were|has|have|had|will|can|must|should|does|did|got|went|took|made"
    r"|left|ran|broke|wrote|built|leads|owns|runs|uses|works|lives|needs|likes|loves|prefers|keeps"
    r"|holds|stores|sends|calls|reads|writes|manages|maintains|reports|depends|belongs|handles"
    r"|serves|teaches|plays|speaks|makes|takes|gets|talks|\w{2,}[^\We]ed)\b)"
)
_TRAILING_PARENTHESES = r" ?\([^()]*\)$"


def find_names(text: str) -> list[str]:
    """The people, products, places and code identifiers in a text, each once, as first written.

    A name in lower case ("ask alice") is not found here. Recall still matches it, because the word
    index holds every term of every memory, and a name is looked up there whatever its case.
    """
    sentence_starts = {start for start, _ in sentences(text)}
    names: dict[str, str] = {}  # by their case-folded form
    # The added space gives a name at the very start the character before it that `_NAME` needs.
    # It also makes `match.start()` the offset of a proper name in `text`.
    for match in pattern(_NAME).finditer(f" {text}"):
        name = match[match.lastgroup or 0]
        if match.lastgroup == "proper":
            name = _proper_name(name, text, match.start(), sentence_starts)
        if 1 < len(name) <= _MAX_NAME_CHARS:
            names.setdefault(name.casefold(), name)
            if len(names) == _MAX_NAMES_PER_TEXT:
                break
    return list(names.values())


def find_subjects(text: str) -> list[str]:
    """What a text is about: its heading if it has one, or else the subject of its first sentence.

    A short form comes first where there is one: "Mercury" before "Mercury (planet)", and "Ana"
    before "Ana's laptop".
    """
    first_line, _, body = text[:_MAX_OPENING_CHARS].strip().partition("\n")
    first_line = first_line.strip("#* \t\r")
    if body.strip() and 0 < len(first_line) <= _MAX_HEADING_CHARS and first_line[-1] not in ",:;":
        short_heading = pattern(_TRAILING_PARENTHESES).sub("", first_line) or first_line
        return list(dict.fromkeys([short_heading, first_line]))
    match = pattern(_SUBJECT).match(first_line)
    if not match:
        return []
    subject, possessive_ending, _ = match["subject"].replace("’", "'").partition("'s ")
    words = subject.casefold().split()
    if words[0].partition("'")[0] in _NOT_NAMES or words[-1] in _NOT_NAMES:
        return []
    return [subject, match["subject"]] if possessive_ending else [subject]


def is_first_person(text: str) -> bool:
    """Whether a text contains "I", "me", "my", "we" or "our"."""
    return pattern(_FIRST_PERSON_PRONOUN).search(f" {lowered(text)}") is not None


def _proper_name(capitalised: str, text: str, start: int, sentence_starts: set[int]) -> str:
    """The name in a run of capitalised words that is at `start` in the text, or "" if none."""
    name = _strip_ordinary_words(capitalised)
    opens_sentence = start in sentence_starts and name == capitalised
    if opens_sentence and name.istitle() and name.isalpha():
        # The first word of a sentence has a capital anyway: "Running late", but "Postgres is down".
        return name if _is_used_as_name(text, start, start + len(name)) else ""
    return name


@cache_by_word
def _strip_ordinary_words(name: str) -> str:
    """Drop capitalised words that are not part of the name: "Yesterday Ada" or "Ada I" is "Ada"."""
    words = name.split(" ")
    while words and words[0].casefold() in _NOT_NAMES and not _is_acronym(words[0]):
        del words[0]
    while words and words[-1] == "I":
        del words[-1]
    return " ".join(words)


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word != "OK"


def _is_used_as_name(text: str, start: int, end: int) -> bool:
    """Whether a sentence's first word is followed by "'s", a newline, a verb or a parenthesis."""
    if text.startswith(("'s ", "’s ", "\n"), end):
        return True
    match = pattern(_SUBJECT).match(text, start, end + _MAX_VERB_CHARS)
    return match is not None and match.end("subject") == end and text[end] != ","
