"""Just enough English grammar to tell a clause from a noun phrase, without a tagger."""

import re
from functools import cache, lru_cache

from ecphora.language.caching import by_word

Range = tuple[int, int]

WORD = re.compile(r"(\w++(?>(?:['./-]\w++)*))")


def word_set(words: str) -> frozenset[str]:
    """The words of a list that is written as running text."""
    return frozenset(words.split())


DETERMINERS = word_set(
    "the a an my our your his her its their this that these those some every each all no any both"
)
SUBJECTS = word_set(
    """i we you he she it they there nobody everyone everybody someone somebody nothing everything
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd
    she'll it's it'd it'll they're they've they'd they'll there's that's im ive u"""
)
AUXILIARIES = word_set(
    """is are am was were has have had does do did can could will would should must may might
    isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't can't cannot couldn't
    won't wouldn't shouldn't isnt arent wasnt werent doesnt dont didnt cant couldnt wont"""
)
_IRREGULAR = """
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
_BASE_OF = {form: row.split(":")[0] for row in _IRREGULAR.split() for form in row.split(":")[1:]}
VERBS = frozenset(_BASE_OF.values()) | word_set(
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
_OPENS_AN_OBJECT = word_set("a an the our my no too us me them two three four five")
_NOT_PAST = word_set("need speed feed seed indeed hundred embed exceed proceed succeed shed")


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A regular expression, compiled at first use so that importing stays quick."""
    return re.compile(source)


@lru_cache(maxsize=4)  # several readers go over the same text in turn
def lowered(text: str) -> str:
    """The text in lower case with plain apostrophes, each character keeping its place."""
    return text.replace("İ", "i").lower().replace("’", "'")


@by_word
def verb_of(word: str) -> str | None:
    """The plain form of a common verb, in whichever form it comes."""
    if word in VERBS:
        return word
    if word in _BASE_OF:
        return _BASE_OF[word]
    for ending, restored in (("ies", "y"), ("ied", "y"), ("s", ""), ("es", "")):
        if word.endswith(ending) and (plain := word.removesuffix(ending) + restored) in VERBS:
            return plain
    if word.endswith(("ed", "ing")):
        root = word.removesuffix("ed").removesuffix("ing")
        return next((plain for plain in (root + "e", root, root[:-1]) if plain in VERBS), None)
    return None


def plain_form(word: str) -> str:
    """ "Break" for "broke" and "broken". A stemmer sees to the regular verbs."""
    return _BASE_OF.get(word, word)


def is_past(word: str) -> bool:
    """Whether a word looks like a past tense or a past participle."""
    return word in _BASE_OF or (len(word) > 3 and word.endswith("ed") and word not in _NOT_PAST)


def is_clause(text: str) -> bool:
    """Whether lower-case text opens with a subject that has a verb."""
    words = WORD.findall(text)[:9]
    if len(words) < 2:
        return False
    if words[0] in SUBJECTS:
        return True
    for place, word in enumerate(words[1:], 1):
        if word in AUXILIARIES or (word in SUBJECTS and word not in ("it", "you")):
            return word in AUXILIARIES
        if word in ("and", "but", "that", "which", "who", "when"):
            return word == "and" and place == 1 and is_clause(" ".join(words[2:]))
        previous = words[place - 1]
        if previous in DETERMINERS or previous == "to":
            continue
        # "The last release" ends in a noun; "workers crash" and "it needs memory" hold verbs.
        agrees = previous.endswith("s") or (word.endswith("s") and place + 1 < len(words))
        following = words[place + 1] if place + 1 < len(words) else ""
        has_object = following in _OPENS_AN_OBJECT and word.endswith("s") and word[-2:] != "ss"
        if is_past(word) or has_object or (agrees and not word.endswith("ing") and verb_of(word)):
            return True
    return False
