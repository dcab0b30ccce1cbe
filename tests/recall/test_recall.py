"""These memories, this question, this answer."""

import pytest

from ecphora import Brain

NOTES = [
    "The office plants are watered by the cleaners.",
    "Our CI runs on self-hosted ARM machines.",
    "Ana prefers tea to coffee.",
    "The tax return has to be filed by the end of October.",
    "Dark mode is controlled by a CSS variable.",
    "The fire drill is announced by email.",
    "My bicycle has a flat tyre.",
    "Refunds take five working days to arrive.",
]


def texts(result):
    return [hit.memory.text for hit in result.hits]


@pytest.mark.parametrize(
    ("cue", "place"),
    [
        ("who looks after the greenery?", 0),
        ("what hardware do builds use?", 1),
        ("what does Ana like to drink?", 2),
        ("tax deadline", 3),
        ("how do I change the theme?", 4),
        ("what is wrong with my bike?", 6),
        ("how long until customers get their money back?", 7),
    ],
)
def test_a_short_note_is_found_in_other_words(brain, cue, place):
    brain.remember_many(NOTES)
    assert texts(brain.recall(cue))[0] == NOTES[place]


@pytest.mark.parametrize("embedder", ["default", None])
@pytest.mark.parametrize(
    ("note", "cues"),
    [
        ("我们周五迁移数据库到Postgres", ["迁移", "数据库", "Postgres"]),
        ("東京でデータベースを移行した", ["東京", "データベース"]),
        ("Резервная копия готова", ["копия"]),
        ("Le café est fermé", ["cafe"]),
        (
            "getUserById lives in src/auth/session_store.py",
            ["getUserById", "src/auth/session_store.py", "session store", "session_store.py"],
        ),
        ("We do a blue-green deploy", ["blue-green AND deploy"]),
        ("Ticket status: open", ["status: open"]),
        ("The string was unclosed", ['"unclosed']),
        ("The engine is in C++", ["C++"]),
        ("Run an a/b test", ["a/b"]),
        ("To be or not to be", ["to be or not to be"]),
    ],
)
def test_any_script_identifier_or_syntax_is_found_and_known(embedder, note, cues):
    with Brain(":memory:", embedder=embedder) as brain:
        brain.remember_many([*NOTES, note, "他喜欢喝茶", "The tool is in C#"])
        for cue in cues:
            result = brain.recall(cue)
            assert (texts(result)[0], result.verdict) == (note, "known"), cue


@pytest.mark.parametrize("cue", ["*", "?", "\0", "\ud800 tea", "tea " * 20_000])
def test_an_odd_cue_is_no_error(brain, cue):
    brain.remember_many(NOTES)
    assert 0 <= brain.recall(cue).knowing <= 1
    assert 0 <= brain.knows(cue) <= 1


def test_votes_add_up_to_the_score_and_hits_fall_in_order(brain):
    brain.remember_many(NOTES)
    hits = brain.recall("does Ana drink coffee?").hits
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(sum(hit.votes.values()) == pytest.approx(hit.score) for hit in hits)
    assert {"words", "meaning", "completion"} <= set(hits[0].votes)


def test_filters_apply_before_the_cut(brain):
    brain.remember_many(f"The deploy of service {n} went well" for n in range(300))
    brain.remember("Lunch was soup", who="Ines", tags=["food"], kind="diary", at="2020-05-05T18:00")
    for narrowing in (
        {"who": "ines"},
        {"tags": ["food"]},
        {"kind": "diary"},
        {"until": "2020-05-05"},
        {"since": "2020-01-01", "until": "2021-01-01"},
    ):
        assert texts(brain.recall("deploy", limit=1, **narrowing)) == ["Lunch was soup"]
    assert len(brain.recall("deploy", limit=250).hits) == 250
    assert texts(brain.recall("service 217"))[0] == "The deploy of service 217 went well"


def test_the_end_of_a_long_text_is_found_and_shown(brain):
    filler = " ".join(f"Paragraph {n} goes over routine matters of the estate." for n in range(200))
    brain.remember_many([*NOTES, f"{filler} The beehives were moved to the orchard."])
    hit = brain.recall("where are the bees kept?").hits[0]
    assert hit.passage.endswith("moved to the orchard.")
    assert len(hit.passage) < 1000


def test_a_megabyte_is_searched_to_its_end():
    text = "Routine matters were discussed at length. " * 25_000 + "The password hint is quokka."
    with Brain(":memory:", embedder=None) as brain:
        brain.remember_many([text, "Routine is good"])
        assert "quokka" in brain.recall("quokka").hits[0].passage
        assert len(brain.recall("routine").hits) == 2


def test_a_named_speaker_is_preferred(brain):
    brain.remember("I took up pottery this year", who="Ines", episode="1")
    brain.remember("I took up climbing this year", who="Bob", episode="2")
    assert brain.recall("what hobby did Bob take up?").hits[0].memory.who == "Bob"
    assert brain.recall("what hobby did Ines take up?").hits[0].memory.who == "Ines"


def test_a_note_about_a_speaker_is_as_good_as_their_own_words(brain):
    brain.remember("The build is green again", who="Noor")
    brain.remember("Noor is allergic to sesame", who="Bob")
    brain.remember("Bob is allergic to cats", who="Ines")
    result = brain.recall("does Noor have any allergies?")
    assert texts(result)[0] == "Noor is allergic to sesame"
    assert result.verdict != "unknown"


def test_an_answer_is_found_through_the_question_before_it(brain):
    talk = [
        ("Bob", "Morning! The trains were late again."),
        ("Ines", "Mine too, I ended up walking."),
        ("Bob", "What did you name the new puppy?"),
        ("Ines", "Biscuit, after a long argument."),
        ("Bob", "Ha. I have to run to a meeting."),
        ("Ines", "See you at lunch."),
    ]
    brain.remember_many({"text": text, "who": who, "episode": "chat"} for who, text in talk)
    assert texts(brain.recall("what is Ines's puppy called?"))[0].startswith("Biscuit")


def test_context_favours_and_does_not_filter(brain):
    for project in ("shop", "blog"):
        brain.remember("Tests run with make check", source=project, context={"project": project})
    for project in ("shop", "blog"):
        hits = brain.recall("how do I run tests?", context={"project": project}).hits
        assert (hits[0].memory.source, len(hits)) == (project, 2)


def test_a_period_finds_what_was_said_in_it_and_about_it(brain):
    brain.remember("The router was replaced", at="2026-03-10T10:00")
    brain.remember("On Tuesday we signed the lease", at="2026-03-12T09:00")
    brain.remember("The heating failed", at="2026-02-02T10:00")
    result = brain.recall("what happened last Tuesday?", limit=2)
    assert set(texts(result)) == {"The router was replaced", "On Tuesday we signed the lease"}
    assert result.verdict == "known"
    assert brain.recall("what happened on 5 January?").verdict == "unknown"


def test_activation_spreads_to_what_a_hit_mentions_and_shows_its_way(brain):
    brain.remember_many(
        [
            *NOTES,
            "The billing service is maintained by Odile Marchand.",
            "Odile Marchand lives in Nantes.",
            "Piet Vos lives in Utrecht.",
        ]
    )
    hits = brain.recall("where does the maintainer of the billing service live?").hits
    assert hits[1].memory.text == "Odile Marchand lives in Nantes."
    assert [link.end for link in hits[1].via] == ["Odile Marchand"] * 2


def test_a_stated_link_brings_its_other_end(brain):
    memories = brain.remember_many(NOTES)
    brain.link(memories[1].id, memories[3].id, "requires")
    hit = next(hit for hit in brain.recall("CI machines").hits if hit.memory == memories[3])
    assert hit.votes["links"] > 0
    assert [link.kind for link in hit.via] == ["requires"]


def test_an_alias_finds_the_other_name():
    with Brain(":memory:", embedder=None) as brain:
        brain.remember_many([*NOTES, "kubernetes was upgraded"])
        brain.alias("Kubernetes", "k8s")
        assert texts(brain.recall("k8s")) == ["kubernetes was upgraded"]


def test_the_words_of_an_old_fact_lead_to_the_new_one(brain):
    brain.remember_many(NOTES)
    old = brain.remember("Invoices are generated by the Falcon job")
    brain.remember("Heron took over", replaces=old.id)
    hit = brain.recall("what generates invoices?").hits[0]
    assert (hit.memory.text, hit.via[0].kind) == ("Heron took over", "supersedes")


def test_a_ten_year_old_memory_is_not_buried(brain):
    brain.remember("The safe combination is behind the map of Peru", at="2016-01-01")
    brain.remember_many([*NOTES, {"text": "The safe was repainted", "pinned": True}])
    assert "Peru" in texts(brain.recall("where is the safe combination?"))[0]


def test_three_memories_know_what_they_hold_and_what_they_do_not(brain):
    assert (brain.recall("anything").verdict, brain.knows("anything")) == ("unknown", 0)
    brain.remember_many(NOTES[1:4])
    for cue in ("what does Ana prefer to drink?", "when is the tax return due?"):
        assert brain.recall(cue).verdict == "known"
        assert brain.knows(cue) > 0.5
    for cue in ("what is the capital of Mongolia?", "how do I descale the kettle?"):
        result = brain.recall(cue)
        assert (result.verdict, len(result.hits)) == ("unknown", 3)
        assert brain.knows(cue) < 0.2


def test_what_is_forgotten_is_neither_found_nor_known(brain):
    memories = brain.remember_many(NOTES)
    brain.forget(memories[2].id)
    assert NOTES[2] not in texts(brain.recall(NOTES[2], history=True))
    assert brain.knows(NOTES[2]) < 0.2


def test_recall_writes_nothing(brain):
    brain.remember_many(NOTES)
    before = list(brain.export())
    brain.recall("tea")
    assert list(brain.export()) == before


def test_a_word_that_is_looked_up_beats_its_lookalikes(brain):
    exact = brain.remember(
        "The billing service takes a redlock before it looks up the customer, and retries an "
        "invoice three times before it gives up and writes to the finance team."
    )
    brain.remember("red locks")
    assert brain.recall("redlock").hits[0].memory.id == exact.id


def test_a_speaker_who_says_little_is_not_drowned_by_a_crowd():
    with Brain(":memory:", embedder=None) as brain:
        hers = brain.remember("The garden was lovely, though I spent most of May away", who="Noor")
        brain.remember_many({"text": f"garden {plot}", "who": "Bob"} for plot in range(600))
        assert brain.recall("what did Noor say of the garden?").hits[0].memory.id == hers.id


def test_a_chance_word_in_common_does_not_beat_the_meaning(brain):
    brain.remember_many(
        [*NOTES, "I'm allergic to peanuts.", "The cat only eats salmon-flavoured food."]
    )
    assert texts(brain.recall("what food should I avoid?"))[0] == "I'm allergic to peanuts."


def test_an_identifier_counts_in_a_cue_that_is_mostly_other_words(brain):
    wanted = "Ticket KP-4417 is with Noor."
    brain.remember_many([*NOTES, wanted, "Ticket KP-4471 is an urgent customer complaint."])
    cue = "hey, could you remind me who is handling KP-4417 before the buyer phones again"
    assert texts(brain.recall(cue))[0] == wanted
