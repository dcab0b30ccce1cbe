"""What is taken out of an assistant's replies."""

import pytest

from ecphora.importers import import_into


def claude(*texts):
    senders = ["human", "assistant"]
    messages = [{"sender": senders[n % 2], "text": text} for n, text in enumerate(texts)]
    return [{"uuid": "c", "created_at": "2025-03-01T09:00:00Z", "chat_messages": messages}]


def chatgpt(*texts):
    def node(number, text):
        author = {"role": "assistant" if number % 2 else "user"}
        message = {"author": author, "content": {"content_type": "text", "parts": [text]}}
        return {"message": message, "parent": str(number - 1)}

    return [{"id": "c", "mapping": {str(n): node(n, text) for n, text in enumerate(texts)}}]


@pytest.mark.parametrize("export", [claude, chatgpt])
@pytest.mark.parametrize("password", ["Zebra4455zzq", "Kiwi!4455zz", "Correct.Horse.Battery7"])
def test_a_password_is_masked_where_the_reply_repeats_it(brain, write, said, export, password):
    chat = export(f"the db password is {password}, connect", f"Type `{password}` in the box.")
    import_into(brain, write("conversations.json", chat))
    assert said()[1] == ("assistant", "Type `[private]` in the box.")


@pytest.mark.parametrize(
    ("export", "reply", "shown"),
    [
        (claude, "<antThinking>A <b> list?</antThinking>Here.", "Here."),
        (claude, '<antArtifact type="x" title="Plan">\nDig.\n</antArtifact>', "Plan\nDig."),
        (claude, "```\nThis block is not supported on your current device yet.\n```\nOk.", "Ok."),
        (chatgpt, "It rains.:contentReference[oaicite:0]{index=0}", "It rains."),
        (chatgpt, ':::writing{id="1" subject="Rent"}\nDear Bo\n:::', "Subject: Rent\nDear Bo"),
    ],
)
def test_markup_gives_the_text_that_the_user_saw(brain, write, said, export, reply, shown):
    import_into(brain, write("conversations.json", export("Go on", reply)))
    assert said()[1] == ("assistant", shown)
