"""The multilingual model's tokenizer, in a form that loads quickly.

The `tokenizers` library takes over a second to compile this model's 250,000 tokens, and a hook
would pay that for every prompt. Here the library only normalises the text, and the tokens are
looked up in a dictionary. The result is the same: the split whose tokens have the highest total
score (Kudo, 2018).
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from tokenizers import Tokenizer

_UNKNOWN_PENALTY = 10.0  # SentencePiece scores an unknown character this far below the rarest token
_MAX_TOKEN_CHARS = 16  # SentencePiece's limit
# A model with a token for each byte and no others. Its tokens spell out the normalised text.
_BYTE_MODEL = {
    "type": "BPE",
    "vocab": {f"<0x{byte:02X}>": byte for byte in range(256)},
    "merges": [],
    "byte_fallback": True,
}


class _Token(msgspec.Struct, array_like=True, gc=False):
    spelling: str
    score: float  # the log of its probability


class _Model(msgspec.Struct):
    vocab: list[_Token]  # by id
    unk_id: int


class _AddedToken(msgspec.Struct):
    content: str


class UnigramTokenizer:
    def __init__(self, path: Path) -> None:
        parts = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
        model = msgspec.json.decode(parts["model"], type=_Model)
        self._tokens, self._unknown_id = model.vocab, model.unk_id
        self._unknown_score = min(token.score for token in model.vocab) - _UNKNOWN_PENALTY
        self._ids = {token.spelling: id for id, token in enumerate(model.vocab)}
        # A "</s>" in a text must stay plain text.
        for added in msgspec.json.decode(parts["added_tokens"], type=list[_AddedToken]):
            self._ids.pop(added.content, None)
        settings = parts | {"model": _BYTE_MODEL, "added_tokens": ()}
        normaliser = Tokenizer.from_str(msgspec.json.encode(settings).decode())
        normaliser.padding = normaliser.truncation = None
        self._normaliser = normaliser.compile()
        self.special_ids: list[int] = self._normaliser.encode("").ids

    def token_ids(self, text: str) -> list[int]:
        text = bytes(self._normaliser.encode(text, add_special_tokens=False).ids).decode()
        last_tokens = self._best_last_tokens(text)
        ids: list[int] = []
        end = len(text)
        while end:
            end, id = last_tokens[end]
            # A run of unknown characters is one token.
            if id != self._unknown_id or ids[-1:] != [id]:
                ids.append(id)
        return ids[::-1]

    def spellings(self, ids: Sequence[int]) -> list[str]:
        return [self._tokens[id].spelling for id in ids]

    def _best_last_tokens(self, text: str) -> list[tuple[int, int]]:
        """For each prefix of the text, the start and id of the last token in its best split."""
        scores, last_tokens = [0.0], [(0, self._unknown_id)]
        for end in range(1, len(text) + 1):
            best_score = scores[-1] + self._unknown_score
            best_token = (end - 1, self._unknown_id)
            for start in range(max(end - _MAX_TOKEN_CHARS, 0), end):
                if (id := self._ids.get(text[start:end])) is not None:
                    score = scores[start] + self._tokens[id].score
                    if score > best_score:
                        best_score, best_token = score, (start, id)
            scores.append(best_score)
            last_tokens.append(best_token)
        return last_tokens
