"""Find the names in a text, and what the text is about."""

from ecphora.language.caching import by_word
from ecphora.language.grammar import lowered, pattern, word_set
from ecphora.language.sentences import sentences
from ecphora.language.words import STOP_WORDS

_MOST_NAMES = 2000
_LONGEST_NAME = 80
_LONGEST_HEADING = 120

_CAPITALISED = (
    r"[A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я][\w+#]*+(?>(?:[-./][\w+#]++|['’](?!s\b|[dm]\b|ll\b|[rv]e\b|t\b)\w++)*)"
)
_JOINER = r"(?: (?:of|de|del|da|di|du|van|von|der|la|le|al|bin)(?: the)?)? "
# It takes the character before the name too, which is quicker to search for than to look back at.
_NAME = (
    r"[^\w./-](?:(?<=`)(?P<quoted>[^`\n]{2,80})`"
    rf"|(?P<proper>{_CAPITALISED}(?:{_JOINER}{_CAPITALISED}){{0,6}})"
    r"|@(?P<handle>\w{2,40})"
    r"|(?P<code>[a-z][a-z0-9]*+(?:[A-Z_]\w++|[./][a-z]\w++)(?>(?:[-./]\w++)*)))"
)
_NOT_NAMES = STOP_WORDS | word_set(
    """
    monday tuesday wednesday thursday friday saturday sunday january february march april may
    june july august september october november december today yesterday tomorrow tonight
    hi hey hello thanks thank yes yeah yep ok okay oh wow well sure sorry please great good
    nice cool awesome congrats glad maybe actually however anyway still since last next every
    one two three many several another although though even later first finally note
    """
)
_FIRST_PERSON = r"\W(?:i|my|we|our|me)\b"
# A sentence's subject is what comes before its first verb, which these words and endings betray.
_SUBJECT = (
    r"(?i)(?:(?:the|our|an?) )?(?P<subject>[^\W_][\w./+#'’-]*+(?: [\w./+#'’-]++){0,5}?)"
    r"(?: ?\(|,| (?:is|are|was|were|has|have|had|will|can|must|should|does|did|got|went|took|made"
    r"|left|ran|broke|wrote|built|leads|owns|runs|uses|works|lives|needs|likes|loves|prefers|keeps"
    r"|holds|stores|sends|calls|reads|writes|manages|maintains|reports|depends|belongs|handles"
    r"|serves|teaches|plays|speaks|makes|takes|gets|talks|\w{2,}[^\We]ed)\b)"
)
_ASIDE = r" ?\([^()]*\)$"


def find_names(text: str) -> list[str]:
    """People, products, places and code identifiers, each once, as first written.

    Lower-case chat shows few of its names. They are found when read: the index knows every term
    of every memory, so a name that is known from anywhere is matched in any case.
    """
    starts = {first for first, _ in sentences(text)}
    found: dict[str, str] = {}
    for match in pattern(_NAME).finditer(f" {text}"):
        name = written = match[match.lastgroup or 0]
        if match.lastgroup == "proper":
            name, first = _without_common_start(written), match.start()
            opens_sentence = first in starts and name == written
            if opens_sentence and name.istitle() and name.isalpha():
                name = name if _is_subject(text, first, first + len(name)) else ""
        if 1 < len(name) <= _LONGEST_NAME:
            found.setdefault(name.casefold(), name)
            if len(found) == _MOST_NAMES:
                break
    return list(found.values())


def find_subjects(text: str) -> list[str]:
    """What a text is about: its heading, or else the subject of its first sentence."""
    heading, _, body = text[: _LONGEST_HEADING + 80].strip().partition("\n")
    heading = heading.strip("#* \t\r")
    if body.strip() and 0 < len(heading) <= _LONGEST_HEADING and heading[-1] not in ",:;":
        # "Mercury (planet)" is about Mercury.
        return list(dict.fromkeys([pattern(_ASIDE).sub("", heading) or heading, heading]))
    match = pattern(_SUBJECT).match(heading)
    if not match:
        return []
    subject, is_owned, _ = match["subject"].replace("’", "'").partition("'s ")
    words = subject.casefold().split()
    if words[0].partition("'")[0] in _NOT_NAMES or words[-1] in _NOT_NAMES:
        return []
    return [subject, match["subject"]] if is_owned else [subject]


def is_first_person(text: str) -> bool:
    return pattern(_FIRST_PERSON).search(f" {lowered(text)}") is not None


@by_word
def _without_common_start(name: str) -> str:
    words = name.split(" ")
    while words and words[0].casefold() in _NOT_NAMES and not _is_acronym(words[0]):
        del words[0]
    while words and words[-1] == "I":
        del words[-1]
    return " ".join(words)


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word != "OK"


def _is_subject(text: str, first: int, last: int) -> bool:
    """Any word opens a sentence with a capital. It counts as a name if a verb comes next."""
    if text.startswith(("'s ", "’s ", "\n"), last):
        return True
    match = pattern(_SUBJECT).match(text, first, last + 30)
    return match is not None and match.end("subject") == last and text[last] != ","
