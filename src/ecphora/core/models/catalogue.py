"""The models that Ecphora uses by default, by their names on the Hugging Face Hub."""

from pathlib import Path

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
EXTRACTOR = "deepset/tinyroberta-squad2"
READING_MODELS = (CROSS_ENCODER, EXTRACTOR)  # together, "the reader"
READER_MEGABYTES = 417  # to download
MULTILINGUAL_MEGABYTES = 471

# Ecphora's weights were fitted to these revisions, so a change on the Hub must not reach users.
PINNED_REVISIONS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    CROSS_ENCODER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    EXTRACTOR: "12b287c9df677e28b07f0a023850dba68c997dbf",
}

# Changes to a model's weights that Ecphora ships, and applies when it builds the model's graph.
WHY_ADAPTER = Path(__file__).with_name("why_adapter.safetensors")  # for the extractor
# With this, the cross-encoder judges whether a memory helps with a prompt to a coding agent.
HELP_ADAPTER = Path(__file__).with_name("help_adapter.safetensors")
