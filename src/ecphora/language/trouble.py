"""Recognise words which say that something went wrong: "failed", "slow", "502", "headache"."""

# A regular expression for lower-case text. Most of its entries are the start of a word, so "fail"
# also matches "failure". The look-behinds leave out "a break", "calm down" and "sit down".
TROUBLE = (
    r"\b(?:fail|(?<!\ba )br[eo]a?k(?!fast)|crash|error|bug|outage|slow|hang|hung|stuck|stall|leak"
    r"|(?<!you )(?<!calm )(?<!sit )(?<!sat )down\b"
    r"|time[ds]? ?out|timing out|flak|spik|regress|corrupt|missing|lost|wrong|incident|problem"
    r"|issue|[45]\d\ds?\b|oom|panic|fr[eo]e?z|offline|unavailable|unreachable|laten|lag|delay"
    r"|late\b|expir|stale|wors[et]|bad\b|un\w+[ai]ble\b|mis(?:config|match|rout|sed)"
    r"|duplicat|drop|reject|stopp|exception|deadlock|blank|empty|died|dead\b|red\b|sick|ill\b|pain"
    r"|r[au]ns? out|fault|back(?:ed|ing) up|cancel|flood|out of (?:order|service|date|sync)"
    r"|hurt|ache|headache|rash|tired|sore|nois|not \w+ing|\w+n't \w+|kept \w+ing|keeps \w+ing)"
)
