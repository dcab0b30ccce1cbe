"""Read the links between notes that Obsidian, Logseq and wikis write as [[Name]]."""

import re

# "[[Name]]", "![[Name#Heading|label]]". With a space inside the brackets it is a shell's test.
WIKILINK = r"!?\[\[(?P<wikilink>[^\s\[\]](?:[^\[\]\n]{0,300}[^\s\[\]])?)\]\](?!\()"
_IMAGE_SIZE = re.compile(r"\d+(?:x\d+)?")


def read_wikilink(inside: str, names: list[str]) -> str:
    """A link as it reads in a sentence: "her (Mira Olsen › Films)". Its target goes in `names`."""
    target, _, label = inside.replace("\\|", "|").partition("|")  # a table has "\|"
    path, *headings = (part.strip() for part in target.split("#"))
    path = path.removesuffix(".md")
    if name := path.rpartition("/")[2]:
        names.append(name)
    target = " › ".join(filter(None, [path, *headings]))
    label = label.strip()
    if not label or label == target or ("." in name and _IMAGE_SIZE.fullmatch(label)):
        return target
    return f"{label} ({target})"


def without_wikilinks(text: str, names: list[str]) -> str:
    return re.sub(WIKILINK, lambda link: read_wikilink(link["wikilink"], names), text)
