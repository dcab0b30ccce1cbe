"""Find the memories that are relevant to a cue, and say why each came back.

`recall.py` runs these stages in order:

1. `cue.py` reads the question: its terms, speakers, subjects and dates.
2. `search.py` measures how any memory matches the cue. The later stages all use it.
3. `shortlist.py` picks a few dozen memories, using `first_pass.py` and `spreading.py`.
4. `pathways.py` computes features of each shortlisted memory.
5. `ranking.py` weighs the features. The weighted sum of a pathway's features is its vote.
   `paraphrase.py` changes the weights when a short note is asked for in other words, and
   `breadth.py` when the answer may be spread over many conversations.
6. `knowing.py` estimates the chance that the answer is among the best memories.
   `asked_about.py` tells it which of them are about the wrong person.
7. `reranking.py` adds the cross-encoder's vote for the best few, if the caller asks for it.
8. `candidates.py` lets links overrule the scores, as when one memory supersedes another.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
