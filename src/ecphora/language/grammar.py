"""Basic English grammar from word lists, with no part-of-speech tagger.

It gives word classes, verb forms, and a test that tells a clause ("the disk was full") from a noun
phrase ("the last release"). It also has the small text helpers that the whole package uses.
"""

import re
from functools import cache, lru_cache

from ecphora.language.caching import cache_by_word

Range = tuple[int, int]  # the start and end offsets of a part of a text, as in `text[start:end]`

# A word, with any punctuation inside it: "don't", "auth.py", "side-effect". The capturing group
# makes `WORD.split` return the words as well as the text between them.
WORD = re.compile(r"(\w++(?>(?:['./-]\w++)*))")


def word_set(words: str) -> frozenset[str]:
    """The set of the words in a string, which are separated by white space."""
    return frozenset(words.split())


DETERMINERS = word_set(
    "the a an my our your his her its their this that these those some every each all no any both"
)
# Pronouns that can be the subject of a clause, with their contractions and chat spellings.
SUBJECT_PRONOUNS = word_set(
    """i we you he she it they there nobody everyone everybody someone somebody nothing everything
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd
    she'll it's it'd it'll they're they've they'd they'll there's that's im ive u"""
)
# Helping verbs: the forms of "be", "have" and "do", and the modal verbs.
AUXILIARIES = word_set(
    """is are am was were has have had does do did can could will would should must may might
    isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't can't cannot couldn't
    won't wouldn't shouldn't isnt arent wasnt werent doesnt dont didnt cant couldnt wont"""
)
# Each entry is base:past, or base:past:participle.
_IRREGULAR_VERBS = """
    become:became begin:began:begun bite:bit:bitten blow:blew:blown break:broke:broken
    bring:brought build:built burn:burnt buy:bought catch:caught choose:chose:chosen come:came
    cost:cost cut:cut draw:drew:drawn drink:drank drive:drove:driven eat:ate:eaten fall:fell:fallen
    feed:fed feel:felt fight:fought find:found fly:flew:flown forget:forgot:forgotten
    freeze:froze:frozen get:got:gotten give:gave:given go:went:gone grow:grew:grown hang:hung
    hear:heard hide:hid:hidden hit:hit hold:held hurt:hurt keep:kept know:knew:known lay:laid
    lead:led learn:learnt leave:left lose:lost make:made mean:meant meet:met
    overwrite:overwrote:overwritten pay:paid put:put quit:quit read:read rebuild:rebuilt
    rewrite:rewrote:rewritten ride:rode rise:rose:risen run:ran say:said see:saw:seen sell:sold
    send:sent set:set shrink:shrank:shrunk shut:shut sing:sang sink:sank:sunk sit:sat sleep:slept
    speak:spoke:spoken spend:spent split:split stand:stood steal:stole:stolen stick:stuck
    strike:struck swim:swam take:took:taken teach:taught tear:tore:torn tell:told think:thought
    throw:threw:thrown understand:understood wake:woke wear:wore:worn win:won
    withdraw:withdrew:withdrawn write:wrote:written
"""
_BASE_OF_IRREGULAR = {
    past_form: base
    for base, *past_forms in (entry.split(":") for entry in _IRREGULAR_VERBS.split())
    for past_form in past_forms
}
# The base forms of common verbs.
VERBS = frozenset(_BASE_OF_IRREGULAR.values()) | word_set(
    """accept accommodate add address adopt afford agree allow announce apply approve arrive ask
    attend avoid block boost bump call cancel celebrate change check clean clear close collect
    compare comply confirm connect contain continue cook cope crash create deal debug decide
    decrease delay delete demand depend deploy design detect die disable discuss drop earn ease
    eliminate enable encourage enforce enjoy ensure escape exceed expire explain explore express
    fail fill finish fit fix focus follow free guard handle happen hate help hire honor honour
    ignore improve include increase install isolate join kill lack launch leak let like limit live
    look love lower maintain manage match maximise maximize measure merge migrate minimise minimize
    miss mitigate move need offer open paint pass pick pin plan play practice practise prefer
    prepare press preserve prevent promote protect protest prove provide publish pursue push raise
    reach receive recover reduce refactor refuse reject relax release remove rename replace require
    resolve restart restore retry return reuse revert review rotate satisfy save scale seem serve
    share ship show silence simplify skip solve speed start stay stop store study suggest support
    switch talk test track travel try turn unblock unwind update upgrade use verify visit wait walk
    want watch work"""
)
# Words that often start a verb's object, as "the" does in "Auth0 throttles the requests".
_OBJECT_STARTERS = word_set("a an the our my no too us me them two three four five")
_NOT_PAST_DESPITE_ED = word_set(
    "need speed feed seed indeed hundred embed exceed proceed succeed shed"
)
_MAX_WORDS_TO_FIND_VERB = 9  # `is_clause` reads no further than this


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compile a regular expression, once.

    Modules keep their patterns as strings and call this at each use, so that importing a module
    compiles nothing and start-up stays quick.
    """
    return re.compile(source)


@lru_cache(maxsize=4)  # names, causes and relations each ask about the same text in turn
def lowered(text: str) -> str:
    """The text in lower case with straight apostrophes. Offsets into it also fit the original."""
    # `lower` would turn "İ" into two characters, which would shift every later offset.
    return text.replace("İ", "i").lower().replace("’", "'")


@cache_by_word
def base_verb(word: str) -> str | None:
    """The base form of a word if it is a form of one of `VERBS`: "tried" gives "try"."""
    if word in VERBS:
        return word
    if word in _BASE_OF_IRREGULAR:
        return _BASE_OF_IRREGULAR[word]
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("s", ""), ("es", "")):
        if word.endswith(ending) and (base := word.removesuffix(ending) + replacement) in VERBS:
            return base
    if word.endswith(("ed", "ing")):
        root = word.removesuffix("ed").removesuffix("ing")
        possible_bases = (root + "e", root, root[:-1])  # for "moved", "failed" and "stopped"
        return next((base for base in possible_bases if base in VERBS), None)
    return None


def irregular_to_base(word: str) -> str:
    """Turn "broke" or "broken" into "break", which a stemmer can't. Other words are unchanged."""
    return _BASE_OF_IRREGULAR.get(word, word)


def is_past(word: str) -> bool:
    """Whether a lower-case word looks like a past tense or a past participle."""
    if word in _BASE_OF_IRREGULAR:
        return True
    return len(word) > 3 and word.endswith("ed") and word not in _NOT_PAST_DESPITE_ED


def is_clause(text: str) -> bool:
    """Whether lower-case text opens with a subject and its verb.

    "the disk was full" and "workers crash" do. "the last release" does not.
    """
    words = WORD.findall(text)[:_MAX_WORDS_TO_FIND_VERB]
    if len(words) < 2:
        return False
    if words[0] in SUBJECT_PRONOUNS:
        return True
    for index, word in enumerate(words[1:], 1):
        if word in AUXILIARIES:
            return True
        # In "the day we met", the verb belongs to "we". "It" and "you" can be objects too.
        if word in SUBJECT_PRONOUNS and word not in ("it", "you"):
            return False
        if word == "and" and index == 1:  # a double subject: "ana and bob left"
            return is_clause(" ".join(words[2:]))
        if word in ("and", "but", "that", "which", "who", "when"):
            return False
        next_word = words[index + 1] if index + 1 < len(words) else ""
        if _is_main_verb(word, words[index - 1], next_word):
            return True
    return False


def _is_main_verb(word: str, previous_word: str, next_word: str) -> bool:
    """Guess from its neighbours whether a word is the verb of a clause."""
    if previous_word in DETERMINERS or previous_word == "to":  # "the release", "to release"
        return False
    if is_past(word):
        return True
    # A word that ends in "s" and has an object is a verb, even if it is not in `VERBS`: "throttles
    # the requests".
    if word.endswith("s") and not word.endswith("ss") and next_word in _OBJECT_STARTERS:
        return True
    # In the present tense, the subject or the verb ends in "s": "workers crash", "it needs RAM".
    fits_present_tense = previous_word.endswith("s") or (word.endswith("s") and bool(next_word))
    return fits_present_tense and not word.endswith("ing") and base_verb(word) is not None
