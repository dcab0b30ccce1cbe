"""Find the names that a cue asks about: "Ana" in "What does Ana cook in Lisbon?"."""

from collections.abc import Iterator

from ecphora.core.indexes.memories import Memories
from ecphora.language.codes import phrase_code
from ecphora.language.grammar import AUXILIARIES, pattern, word_set
from ecphora.language.names import find_names
from ecphora.language.words import terms
from ecphora.recall.cue import Cue

# These constants are hand-set. tests/recall/test_knowing.py checks their effect.
_MAX_CUE_CHARS = 200  # a longer cue is a prompt on several matters, and has no one subject
_MIN_SHARE_AS_NAME = 0.5  # a word in lower case is a name if the brain mostly uses it as one

_WORD = r"\w[\w'’-]*"
_BEFORE_SUBJECT = AUXILIARIES | word_set("what's where's when's how's whats wheres whens hows")
_PREPOSITIONS = word_set("in on at to from with for near")


def find_asked_names(cue: Cue, memories: Memories) -> list[str]:
    text = cue.text
    if len(text) > _MAX_CUE_CHARS:
        return []
    words = [word for word in _subject_words(text) if terms(word)]
    if not words:
        return []
    # Where all words have capitals, a capital does not mark a name.
    written_names = [] if text.isupper() or text.istitle() else find_names(text)
    names = [name for name in written_names if not {*name.split()}.isdisjoint(words)]
    return names or [word for word in words if _is_known_name(word, cue, memories)]


def _subject_words(text: str) -> Iterator[str]:
    """The words in the place of a subject or an owner: "is Ana", "Ana is" and "Ana's".

    A name elsewhere only gives the setting, so "find a bakery in Lisbon" may be answered by a
    memory that has no Lisbon in it.
    """
    words = ["", *pattern(_WORD).findall(text.replace("’", "'")), ""]
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if before.lower() in _BEFORE_SUBJECT or word.endswith("'s"):
            yield word.removesuffix("'s")
        elif after.lower() in AUXILIARIES and before.lower() not in _PREPOSITIONS:
            yield word


def _is_known_name(word: str, cue: Cue, memories: Memories) -> bool:
    name_code = phrase_code(word)
    if name_code in cue.speaker_names:
        return True
    uses_as_name = len(memories.names.get(name_code))
    return uses_as_name > _MIN_SHARE_AS_NAME * len(memories.words.postings.get(name_code))
