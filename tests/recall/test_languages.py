"""Brains in other languages: the multilingual model, and the advice to use it."""

import re
import shlex
import subprocess
import sys

import pytest

from ecphora import Brain
from ecphora.core.models.catalogue import MULTILINGUAL_MODEL

NOTES = {
    "de": [
        "Der Zahnarzttermin ist am Dienstag um neun Uhr.",
        "Meine Schwester wohnt seit letztem Jahr in Lissabon.",
        "Wir bezahlen die Rechnungen immer per Überweisung.",
    ],
    "fr": [
        "Le rendez-vous chez le dentiste est mardi à neuf heures.",
        "Ma sœur habite à Lisbonne depuis un an.",
        "Nous payons toujours les factures par virement.",
    ],
    "id": [
        "Janji dengan dokter gigi hari Selasa jam sembilan.",
        "Kakak perempuan saya tinggal di Lisboa sejak tahun lalu.",
        "Kami selalu membayar tagihan lewat transfer bank.",
    ],
    "ja": [
        "歯医者の予約は火曜日の九時です。",
        "姉は去年からリスボンに住んでいます。",
        "請求書はいつも銀行振込で支払います。",
    ],
    "uk": [
        "Прийом у стоматолога у вівторок о дев'ятій.",
        "Моя сестра з минулого року живе в Лісабоні.",
        "Ми завжди оплачуємо рахунки банківським переказом.",
    ],
}
CUES = ["when do I get my teeth checked?", "where does my sister live?", "how do we pay invoices?"]
NOT_FOREIGN = {
    "English": ["Zoë met Þórunn at the café in São Paulo.", "gonna refactor the auth stuff tmrw"],
    "code": [
        "def parse(argv):\n    for idx, arg in enumerate(argv):\n        yield idx, arg",
        "func main() { if err != nil { fmt.Println(err) } }",
        "sudo kubectl get pods -n kube-system | grep coredns",
    ],
    "logs": [
        "sshd[812]: pam_unix(sshd:auth): authentication failure; uid=0 euid=0 tty=ssh",
        "npm ERR! code ERESOLVE unable to resolve dependency tree",
    ],
    "one foreign note": [*CUES, "The dentist is on Tuesday.", NOTES["de"][0]],
}


@pytest.fixture
def multilingual(clock):
    with Brain(":memory:", embedder="multilingual", clock=clock, timezone="UTC") as brain:
        yield brain


def language_advice(brain):
    return [advice for advice in brain.health().advice if "multilingual" in advice]


@pytest.mark.parametrize("language", NOTES)
def test_notes_answer_english_cues_and_no_others(multilingual, language):
    multilingual.remember_many(NOTES[language])
    for cue, note in zip(CUES, NOTES[language], strict=True):
        assert multilingual.recall(cue).hits[0].memory.text == note
        assert note in [memory.text for memory in multilingual.context(cue).memories]
    for cue in ("which compiler flags does the kernel need?", "Wie tief tauchen Pottwale?"):
        assert multilingual.context(cue).text == ""
    assert not language_advice(multilingual)


def test_a_word_that_two_languages_share_by_chance_does_not_win(multilingual):
    dog, gift = "Unser Hund war krank, weil er Gift gefressen hat.", "Oma schenke ich einen Schal."
    multilingual.remember_many([dog, gift, *NOTES["de"]])
    assert multilingual.recall("what gift will I give grandma?").hits[0].memory.text == gift


def test_an_answer_in_a_chat_is_found_in_either_language(multilingual):
    turns = [
        ("Ana", "¿Adónde fuiste de vacaciones?"),
        ("Luis", "Pasé dos semanas en Noruega, caminando por los fiordos."),
        ("Ana", "Yo me quedé en casa y adopté un gato."),
        ("Luis", "¡Qué bien! Mañana vuelvo a la oficina."),
    ]
    for who, text in turns:
        multilingual.remember(text, who=who, episode="chat")
    for cue in ("¿Qué mascota tiene Ana?", "What pet does Ana have?"):
        assert multilingual.recall(cue).hits[0].memory.text == turns[2][1]


@pytest.mark.parametrize("language", NOTES)
def test_a_brain_in_another_language_is_advised_to_move(brain, language):
    brain.remember_many(NOTES[language])
    assert language_advice(brain)


@pytest.mark.parametrize("kind", NOT_FOREIGN)
def test_english_code_and_logs_get_no_such_advice(brain, kind):
    brain.remember_many(NOT_FOREIGN[kind])
    assert not language_advice(brain)


def test_the_advised_command_moves_the_brain_for_good(tmp_path):
    store = tmp_path / "my notes.db"
    with Brain(store, "family") as brain:
        brain.remember_many(NOTES["ja"])
        (advice,) = language_advice(brain)
    command = shlex.split(re.search("`(.*)`", advice)[1])
    subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    with Brain(store, "family") as brain:
        assert brain.recall(CUES[1]).hits[0].memory.text == NOTES["ja"][1]
        health = brain.health()
        assert (health.model, health.unembedded, health.advice) == (MULTILINGUAL_MODEL, 0, [])


def test_the_english_model_does_not_guess_at_another_script(brain):
    brain.remember_many(NOTES["uk"])
    cue = "Кит пливе в океані"
    assert brain.fit(cue, ["Моя сестра живе далеко"]) == [0]
    assert brain.timeline(cue="Кит пливе океаном") == []
    assert brain.recall(cue).verdict == "unknown"


@pytest.mark.parametrize(
    ("note", "cue"),
    [
        ("سرقت الدراجة أمس", "للدراجة"),
        ("Πίνω τον καφέ σκέτο", "καφές"),
        ("बदलावों की समीक्षा", "बदलाव"),
        ("Je bois du thé vert", "thé préféré"),  # not the English "the"
    ],
)
def test_words_are_found_in_other_forms_and_are_not_taken_for_english(note, cue):
    with Brain(":memory:", embedder=None) as brain:
        brain.remember(note)
        assert [hit.memory.text for hit in brain.recall(cue).hits] == [note]
