"""Read plain text by rules and word lists: its words, names, dates, causes and claims.

Nothing here opens a store or runs a neural model, though `kinds` has fitted weights. Apart from
`words`, `sentences` and `passages`, the rules are for English. A part of a text is usually returned
as a (start, end) pair of character offsets, and not as a copy.

Cutting text up:
    words          search terms: tokens, stems and stop words
    sentences      where each sentence starts and ends
    passages       overlapping pieces of a long text, short enough to embed
    codes          64-bit hashes of terms and names, which the indexes store in place of text

Reading what a text says:
    names          the people, products and identifiers that it names, and its subject
    dates/         the dates and periods that it mentions
    causes/        causes and effects: "the build failed because the disk was full"
    relations      other relations: "the gateway depends on Redis"
    choices        what was chosen over what: "Postgres instead of MySQL"
    claims/        the facts that it asserts, and whether a newer fact supersedes an older one
    kinds          whether each sentence is a preference, a rule, a request, a remark and so on
    scope          what a prompt says about its writer that holds in any project
    sentiment      how positive or negative it sounds
    quotations     which parts were pasted or quoted, and so are not the writer's own

Comparing two texts:
    gists          whether two clauses describe the same event
    subjects       whether two clauses are about different people
    shapes         an error message without its paths and numbers, so that repeats match

Preparing text to be stored or shown:
    secrets/       masking passwords, keys and tokens
    prompts        making text safe to put in a prompt
    token_counts   counting tokens, and cutting text to a number of them

Shared by the modules above:
    grammar        word classes, verb forms, and a cache of compiled regular expressions
    wording        the features of a sentence that `kinds` has weights for
    phrasebook     fast search for many fixed phrases at once
    trouble        words which say that something went wrong
    word_families  the synonyms and opposites that `gists` uses
    caching        a cache for functions of one word
"""
