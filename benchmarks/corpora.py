"""Read the public data sets into memories and questions. docs/benchmarks.md has the protocols."""

import json
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ecphora import Brain

NOW = datetime(2026, 1, 1, tzinfo=UTC)  # for the sets that have no dates
STRANGERS = ("Helen", "Victor")  # names that no conversation has


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]  # the sources of the memories that answer it


@dataclass
class Corpus:
    family: str
    name: str
    memories: list[dict]
    questions: list[Question]
    limit: int
    now: datetime = NOW
    speakers: tuple[str, ...] = ()
    unanswerable: tuple[str, ...] = ()
    misattributed: tuple[str, ...] = ()  # questions that ask of one speaker what the other said

    def open(self, store, **options):
        """A brain that holds the corpus. One that the store has already is used as it is."""
        brain = Brain(store, self.name, clock=lambda: self.now, timezone="UTC", **options)
        if not brain.health().memories:
            brain.remember_many(self.memories)
        return brain


def locomo(data):
    for sample in _json(next((data / "locomo").glob("*.json"))):
        talk, memories = sample["conversation"], []
        for part in (name for name in talk if re.fullmatch(r"session_\d+", name)):
            at = datetime.strptime(talk[f"{part}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in talk[part]:
                photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                memories.append(
                    {
                        "text": turn["text"] + photo,
                        "who": turn["speaker"],
                        "at": at.replace(tzinfo=UTC),
                        "episode": part.removeprefix("session_"),
                        "source": turn["dia_id"],
                    }
                )
        questions = [
            Question(asked["question"], evidence)
            for asked in sample["qa"]
            if asked["category"] <= 4
            and (evidence := frozenset(re.findall(r"D\d+:\d+", " ".join(asked["evidence"]))))
        ]
        now = max(memory["at"] for memory in memories) + timedelta(days=1)
        speakers = (talk["speaker_a"], talk["speaker_b"])
        misattributed = tuple(asked["question"] for asked in sample["qa"] if asked["category"] == 5)
        name = f"locomo-{sample['sample_id']}"
        yield Corpus(
            "LoCoMo", name, memories, questions, 10, now, speakers, misattributed=misattributed
        )


def beam(data):
    for folder in sorted(path for path in (data / "beam").iterdir() if path.is_dir()):
        memories = [
            {
                "text": message["content"].rsplit("->->", 1)[0].strip(),
                "who": message["role"],
                "episode": str(batch["batch_number"]),
                "source": str(message["id"]),
            }
            for batch in _json(folder / "chat.json")
            for turn in batch["turns"]
            for message in turn
        ]
        questions = [
            Question(asked["question"], evidence)
            for group in _json(folder / "probing_questions.json").values()
            for asked in group
            if (
                evidence := frozenset(
                    re.findall(r"(?<![\w\"])\d+", json.dumps(asked.get("source_chat_ids")))
                )
            )
        ]
        yield Corpus("BEAM", f"beam-{folder.name}", memories, questions, 10)


def two_wiki(data):
    memories = [
        {"text": f"{passage['source_title']}\n{passage['text']}", "source": passage["chunk_id"]}
        for passage in _json_lines(data / "2wiki" / "corpus.jsonl")
    ]
    questions = [
        Question(asked["question"], frozenset(asked["gold_support_chunk_ids"]))
        for asked in _json_lines(data / "2wiki" / "questions.jsonl")
    ]
    yield Corpus("2Wiki", "2wiki", memories, questions, 5)


def musique(data):
    passages = _json(data / "musique" / "musique_train_corpus.json")
    sources = {f"{one['title']}\n{one['text']}": str(place) for place, one in enumerate(passages)}
    questions = [
        Question(
            asked["question"],
            frozenset(
                sources[f"{one['title']}\n{one['paragraph_text']}"]
                for one in asked["paragraphs"]
                if one["is_supporting"]
            ),
        )
        for asked in _json(data / "musique" / "musique_train.json")
    ]
    memories = [{"text": text, "source": source} for text, source in sources.items()]
    yield Corpus("MuSiQue", "musique", memories, questions, 5)


def notes(_=None):
    """Short stand-alone notes, which no public set has. They are model-written."""
    yield _read_notes("Notes", "notes", asked_about=slice(None))


def blind_notes(_=None):
    """More notes, by another model. Nothing was fitted or tuned on the half that is asked about."""
    yield _read_notes("Blind notes", "notes-blind", asked_about=slice(0, None, 2))


def _read_notes(family, name, asked_about):
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if line and not line.startswith("#")]
    memories = [{"text": row[0], "source": str(place)} for place, row in enumerate(rows)]
    questions = [
        Question(asked, frozenset({str(place)}))
        for place, row in list(enumerate(rows))[asked_about]
        for asked in row[1:-1]
    ]
    near_misses = tuple(row[-1] for row in rows[asked_about])
    return Corpus(family, name, memories, questions, 1, unanswerable=near_misses)


def mixed(data):
    """Most of the notes, lost in a long conversation, and asked about the others too."""
    yield _lost_in_conversation("Mixed", "mixed", next(notes()), data)


def blind_mixed(data):
    """The blind notes, lost in the same way."""
    yield _lost_in_conversation("Blind mixed", "mixed-blind", next(blind_notes()), data)


def tuning_mixed(data):
    """The same memories as `blind_mixed`, but asked about the half that may be fitted on."""
    plain = _read_notes("Tuning notes", "notes-blind", asked_about=slice(1, None, 2))
    yield _lost_in_conversation("Tuning mixed", "mixed-blind", plain, data)


def notes_as_turns(corpus):
    """The corpus with each note said by the user, in a conversation of benchmarks.filler."""
    memories = [
        memory
        if "episode" in memory
        else memory | {"who": "user", "episode": f"chat {4 * place + 1}"}
        for place, memory in enumerate(corpus.memories)
    ]
    return replace(corpus, memories=memories)


def _lost_in_conversation(family, name, plain, data):
    talk = next(locomo(data))
    kept = [memory for place, memory in enumerate(plain.memories) if place % 3]
    sources = {memory["source"] for memory in kept}
    answerable = [question for question in plain.questions if question.evidence <= sources]
    others = tuple(question.text for question in plain.questions if question not in answerable)
    return Corpus(family, name, talk.memories + kept, answerable, 1, talk.now, unanswerable=others)


def read_all(data):
    readers = (locomo, beam, two_wiki, musique, notes, blind_notes, tuning_mixed, mixed)
    return [corpus for read in readers for corpus in read(data)]


def foreign_questions(corpus, corpora):
    """The next conversation's questions, put to this one's speakers: it can't answer them."""
    family = [other for other in corpora if other.family == corpus.family]
    other = family[(family.index(corpus) + 1) % len(family)]
    return _renamed(other, corpus.speakers)


def questions_about_strangers(corpus):
    """A conversation's own questions, put to people whom it never mentions."""
    renamed = zip(_renamed(corpus, STRANGERS), corpus.questions, strict=True)
    return [text for text, asked in renamed if text != asked.text]


def in_first_person(text, speakers):
    """A question about a speaker as they would ask it of their own memory, grammar aside."""
    name = rf"\b(?:{'|'.join(speakers)})\b('s)?"
    return re.sub(name, lambda match: "my" if match[1] else "I", text)


def _renamed(corpus, speakers):
    names = dict(zip(corpus.speakers, speakers, strict=True))
    return [
        re.sub(r"\w+", lambda word: names.get(word[0], word[0]), asked.text)
        for asked in corpus.questions
    ]


def _json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def _json_lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
