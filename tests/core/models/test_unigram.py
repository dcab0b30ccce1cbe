"""The quick tokenizer of the multilingual model, with the `tokenizers` library as its oracle."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from ecphora.core.models.catalogue import MULTILINGUAL_MODEL
from ecphora.core.models.files import find_model
from ecphora.core.models.unigram import UnigramTokenizer


@pytest.fixture(scope="module")
def tokenizers():
    path = find_model(MULTILINGUAL_MODEL).tokenizer
    library = Tokenizer.from_file(path)
    library.padding = library.truncation = None
    return UnigramTokenizer(path), library.compile()


@settings(max_examples=300)
@given(text=st.text() | st.text("aeinrst 東京のはข้อมูลبيانकिά"))
@example(text="Donaudampfschifffahrt ﬁ① 🫨🫨x <0x41> a\u200bb 歯医者の予約は火曜日です")
def test_it_splits_a_text_as_the_library_does(tokenizers, text):
    quick, library = tokenizers
    ids = quick.token_ids(text)
    assert ids == library.encode(text, add_special_tokens=False).ids
    assert quick.spellings(ids) == library.decode_tokens(ids)
    assert quick.special_ids == library.encode("").ids


def test_a_special_token_in_a_text_stays_plain_text(tokenizers):
    quick, _ = tokenizers
    assert not set(quick.token_ids("<s> one </s> two")) & set(quick.special_ids)
