"""Read a clause that reports a change, as claims about how things are after the change.

"Ines moved to Madrid" gives the subject and relation `ines|home`, as "Ines lives in Porto" does.
An event that changes no lasting fact, such as "build 412 failed", gives no claim, because nothing
later can make it untrue.
"""

from dataclasses import replace

from ecphora.language.claims import lexicon
from ecphora.language.claims.builder import ClaimBuilder, split_at
from ecphora.language.claims.claim import Claim
from ecphora.language.claims.lexicon import stems
from ecphora.language.claims.parser import Clause
from ecphora.language.claims.values import TIME_KINDS, item_texts, normal_form, read_items
from ecphora.language.words import stem

# Maps a verb's stem to the relations that it may end: after "left Acme", Acme is not the employer.
_RELATIONS_ENDED_BY = {
    stem(verb): relations.split()
    for verbs, relations in {
        "drop ditch abandon retire remove uninstall decommission cancel": "use",
        "leave resign": "employer home",
        "quit give": "employer use eat drink play go attend learn studi",
        "sell": "have drive",
    }.items()
    for verb in verbs.split()
}
_REPLACE_VERBS = stems("replace swap")
_MOVE_VERBS = stems("move relocate")
_SWITCH_VERBS = _MOVE_VERBS | stems(
    "switch migrate upgrade downgrade update transition change revert bump convert rewrite"
)
_RISE_OR_FALL_VERBS = stems("rise fall grow drop go increase decrease")
_NEW_JOB_VERBS = stems("get start take accept land")  # "landed a job at Acme"
# These belong to the verb ("pushed back", "moved house"), and don't name the thing that changed.
_PARTICLES = ("forward", "back", "up", "down", "on", "over", "house")
# "Moved to Leeds for work" is a new home. "Moved to Leeds for a week" may not be.
_REASONS_FOR_LASTING_MOVE = stems("work job love school study university college family good")


def as_state(clause: Clause) -> Clause:
    """Rewrite a clause that reports the start or the end of a state, as that state.

    "Stopped eating meat" becomes "now does not eat meat". Other clauses are returned unchanged.
    """
    verb, words = clause.verb, clause.after_verb
    if words[:1] == ["up"]:  # "gave up smoking"
        words = words[1:]
    if not clause.is_past or clause.negated or not words:
        return clause
    new_state = replace(clause, is_past=False, changed=True)
    if verb in _RELATIONS_ENDED_BY and words[:2] == ["support", "for"]:  # "dropped support for"
        return replace(new_state, verb="support", after_verb=words[2:], negated=True)
    if verb == stem("become") or (verb == "get" and words[0] in lexicon.GROUP_OF):  # "got married"
        return replace(new_state, verb="be")
    if verb == stem("decide") and words[0] == "to" and words[2:]:
        # "Decided to use X" is read as "uses X", and "decided to move to X" as "moved to X".
        return replace(clause, verb=stem(words[1]), after_verb=words[2:], is_past=words[1] != "use")
    is_stop = verb in ("stop", "quit", "give")
    if (is_stop or verb in ("start", "begin")) and words[0].islower() and words[0].endswith("ing"):
        return replace(
            new_state,
            verb=stem(words[0]),
            after_verb=words[1:],
            negated=is_stop,
            # "Started using Redis" doesn't mean that another tool was given up.
            is_addition=clause.is_addition or words[0] == "using",
        )
    return clause


def is_event(clause: Clause) -> bool:
    """Whether a clause reports something that happened. "Is hosted on" only looks like the past."""
    if clause.verb in _REPLACE_VERBS:
        return True
    return clause.is_past and (not clause.is_passive or clause.verb in lexicon.CHANGE_VERBS)


def read_event(builder: ClaimBuilder) -> list[Claim]:
    clause, verb, words = builder.clause, builder.verb, builder.after_verb
    if clause.negated:
        return []
    clause.changed = clause.is_explicit_switch = True
    is_swap = verb in ("ditch", "drop") and "for" in words[:-1] and words[-1].istitle()
    if verb in _REPLACE_VERBS or is_swap or (verb, builder.next_word) == ("take", "over"):
        return _read_replacement(builder)
    is_change = verb in lexicon.CHANGE_VERBS or builder.next_word in ("up", "down")
    if is_change and (claims := _read_change(builder)):
        return claims
    if relations := _RELATIONS_ENDED_BY.get(verb):
        if verb == "give" and builder.next_word != "up":  # "gave a talk" ends nothing
            return []
        clause.negated = True
        return [builder.claim(builder.subject, relation, words, "one") for relation in relations]
    if verb in (stem("enable"), stem("disable")):
        return _read_enabling(builder)
    if verb == "turn":
        return _read_turned(builder)
    return _read_new_job(builder)


def _read_enabling(builder: ClaimBuilder) -> list[Claim]:
    """Read "we enabled caching in staging" as two claims, to match either earlier wording.

    They are "caching in staging is enabled" and "caching is enabled for staging".
    """
    state = builder.verb + "ed"
    claims = builder.be_claims(builder.after_verb, [state])
    feature, scope = split_at(builder.after_verb, "for", "in", "on")
    if scope:
        claims += builder.be_claims(feature, [state, "for", *scope])
    return claims


def _read_turned(builder: ClaimBuilder) -> list[Claim]:
    """Read "we turned caching off" or "Ines turned 30"."""
    words = builder.after_verb
    if states := [word for word in words if word in ("on", "off")]:
        return builder.be_claims([word for word in words if word not in states], states)
    is_age = _kinds_in_order(words) == ["number"]
    return builder.be_claims(builder.subject, words) if is_age else []


def _read_new_job(builder: ClaimBuilder) -> list[Claim]:
    """Read "Ines got a job at Acme", "Ines started at Acme" or "Ines joined Acme"."""
    job, employer = split_at(builder.after_verb, "at", "with")
    names_job = job[-1] in ("job", "position", "role") if job else builder.next_word == "at"
    if builder.verb in _NEW_JOB_VERBS and names_job:
        return builder.personal_claims("employer", employer)
    if builder.verb == "join" and builder.next_word.istitle():
        # Without a role ("joined Acme as CTO"), what was joined may be a club.
        builder.clause.is_uncertain |= "as" not in builder.after_verb
        return builder.personal_claims("employer", builder.after_verb)
    return []


def _read_change(builder: ClaimBuilder) -> list[Claim]:
    """Read "SUBJECT moved [OBJECT] [from FORMER] to VALUE", with any verb of change."""
    verb = builder.verb
    separator = "in" if verb == stem("rewrite") else "to"
    before_value, value = split_at(builder.after_verb, separator, "into")
    verb_object, former = split_at(before_value, "from", "off")
    if not former:
        value, former = split_at(value, "from")  # "to Vercel from Netlify"
    if not value:
        return _read_departure(builder, former) if former and verb in _SWITCH_VERBS else []
    builder.former_words = former or builder.former_words
    verb_object = [word for word in verb_object if word not in _PARTICLES]
    if not read_items(verb_object):  # only stop words, as in "moved it"
        verb_object = []
    value = _strip_date_of_change(builder, value)
    topic = _changed_thing(builder.subject, verb_object)
    if verb == stem("rename"):
        claims = builder.be_claims([*topic, "name"], value)
        if former:  # "renamed the branch from master to main" also means "the branch is main"
            claims += builder.be_claims(topic, value)
        return claims
    if verb == stem("promote") and lexicon.GROUP_OF.get(value[-1].lower()) == "job":
        return builder.be_claims(topic, ["a", *value])
    if verb in _RISE_OR_FALL_VERBS and not verb_object and not builder.clause.is_passive:
        return _read_rise_or_fall(builder, value)
    return _read_new_value(builder, topic, verb_object, value)


def _changed_thing(subject: list[str], verb_object: list[str]) -> list[str]:
    """What changed: the subject ("the launch moved") or the object ("we moved the launch").

    After "his", "her" or "its", it is both: "Ines changed her number" is about Ines's number.
    """
    if not verb_object or verb_object[0] in ("his", "her", "its"):
        return [*subject, *verb_object]
    return verb_object


def _read_new_value(
    builder: ClaimBuilder, topic: list[str], verb_object: list[str], value: list[str]
) -> list[Claim]:
    """Every meaning that "moved to X" may have: the topic is X, uses X, or lives in X."""
    claims = builder.be_claims(topic, value)
    if len(value) == 2 and normal_form(value[0]) in lexicon.ATTRIBUTES:  # "moved to port 8080"
        claims += builder.be_claims([*topic, value[0]], value[1:])
    if builder.verb in _SWITCH_VERBS:
        claims += builder.use_claims(builder.subject, [*value, "for", *verb_object])
        if verb_object:
            claims += builder.use_claims(verb_object, value)
    if builder.verb in _MOVE_VERBS and not verb_object and not builder.clause.is_passive:
        claims += _read_personal_move(builder, value)
    return claims


def _read_rise_or_fall(builder: ClaimBuilder, value: list[str]) -> list[Claim]:
    """Read "the rent rose to 950". "Latency rose to 900 ms" only reports a measurement."""
    if _kinds_in_order(value) == ["number", "word"]:  # "grew to 8 people"
        return [builder.claim(builder.subject, "have", value, "one")]
    is_attribute = not lexicon.ATTRIBUTES.isdisjoint(map(normal_form, builder.subject))
    return builder.be_claims(builder.subject, value) if is_attribute else []


def _read_personal_move(builder: ClaimBuilder, value: list[str]) -> list[Claim]:
    """A person moves to a new home or, in "from Acme to Globex", perhaps to a new employer."""
    _, reason = split_at(value, "for")
    builder.clause.is_uncertain |= not item_texts(read_items(reason)) <= _REASONS_FOR_LASTING_MOVE
    claims = builder.personal_claims("home", value)
    if builder.former_words:
        claims.append(builder.claim(builder.subject, "employer", value, "many"))
    return claims


def _strip_date_of_change(builder: ClaimBuilder, value: list[str]) -> list[str]:
    """Turn "Madrid in March" into "Madrid", but keep "10:00 on Monday", where the day is the value.

    A year makes the clause uncertain: a move "in 2010" may be older than the stored fact.
    """
    if len(value) < 3 or value[-2] not in ("in", "on"):
        return value
    is_year = value[-1].isdigit() and len(value[-1]) == 4
    builder.clause.is_uncertain |= is_year
    ends_in_date = is_year or _kinds_in_order(value[-1:]) == ["day"]
    is_schedule = not TIME_KINDS.isdisjoint(_kinds_in_order(value[:-2]))
    return value[:-2] if ends_in_date and not is_schedule else value


def _read_departure(builder: ClaimBuilder, former: list[str]) -> list[Claim]:
    """Read "we moved off Heroku" or "Ines moved from Porto", which name no new value."""
    builder.clause.negated = True
    return builder.use_claims(builder.subject, former) + builder.personal_claims("home", former)


def _read_replacement(builder: ClaimBuilder) -> list[Claim]:
    """Read "we replaced OLD with NEW", "OLD was replaced by NEW" or "NEW replaced OLD"."""
    before_role, role = split_at(builder.after_verb, "as")
    if builder.clause.is_passive:
        builder.former_words = builder.subject
        user, value = ["we"], before_role
    else:
        builder.former_words, value = split_at(before_role, "with", "by", "for")
        user = builder.subject
        if not value:  # the subject is the new value
            user, value = ["we"], builder.subject
    if role:  # "Carla took over as CTO from Bob"
        title, _ = split_at(role, "from")
        return builder.be_claims(title, value)
    return builder.use_claims(user, value) if builder.verb != "take" else []


def _kinds_in_order(words: list[str]) -> list[str]:
    return [item.kind for item in read_items(words)]
