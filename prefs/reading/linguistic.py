"""Surface features of a text. The word lists are English; lengths, case and punctuation carry over to other languages.

Saved models depend on these definitions: a change needs a new name for the feature.
"""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ja_solver.solve import checkpoint, progress
from prefs.inference.arcs import Floats

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_VOWELS = re.compile("[aeiouy]+")
_MARKS = {
    "commas": ",",
    "stops": ".",
    "exclamations": "!",
    "questions": "?",
    "quotes": '"“”',
    "brackets": "(",
    "colons": ":;",
    "apostrophes": "'",
}
_SLIPS = {
    "small_i": re.compile(r"\bi\b"),
    "repeated_marks": re.compile(r"[!?.]{2,}"),
    "drawn_out_letters": re.compile(r"([^\W\d])\1\1"),
    "missing_spaces": re.compile(r"[a-z][.,!?][A-Za-z]"),
    "early_spaces": re.compile(r"\w [,.!?]"),
    "links": re.compile(r"https?://|www\."),
}
_WORD_LISTS = {
    "i": "i me my mine myself i'm i've i'd i'll",
    "we": "we us our ours ourselves we're we've",
    "you": "you your yours yourself you're you've you'll",
    "they": "he she they him her them his their theirs",
    "articles": "a an the",
    "prepositions": "of in to for with on at from by about into through between against without",
    "conjunctions": "and or also moreover furthermore besides",
    "causes": "because therefore thus hence since so consequently result reason",
    "contrasts": "but however although though whereas yet despite while instead",
    "examples": "example instance such including like",
    "modals": "can could may might must shall should will would",
    "negations": "no not never none nothing cannot don't doesn't didn't isn't aren't can't won't wouldn't dont cant",
    "hedges": "maybe perhaps probably possibly think guess believe seems suppose opinion",
    "boosters": "very really totally absolutely definitely extremely always obviously",
    "slang": "lol haha omg u ur r im gonna wanna gotta yeah yea cuz coz ok okay dude kinda",
    "insults": "stupid dumb idiot idiots moron crap damn hell suck sucks shit fuck fucking ass hate",
    "evidence": "study studies research evidence according data percent statistics report survey source fact shown",
}
_CLASSES = {name: frozenset(words.split()) for name, words in _WORD_LISTS.items()}


def measure(texts: Sequence[str]) -> tuple[list[str], Floats]:
    """The features' names, and a row for each text."""
    rows = []
    for number, text in enumerate(texts):
        checkpoint()
        progress(f"Measuring text {number + 1:,} of {len(texts):,}")
        rows.append(list(_features(text).values()))
    return [f"ling_{name}" for name in _features("")], np.array(rows)


def _features(text: str) -> dict[str, float]:
    text = re.sub(r"<br\s*/?>", "\n", text).replace("’", "'").strip()
    written = _WORD.findall(text)
    counts = Counter(map(str.lower, written))
    sentences = [part for part in _SENTENCE_END.split(text) if part.strip()] or [""]
    words, characters, data = max(len(written), 1), max(len(text), 1), text.encode(errors="replace")
    lengths = list(map(len, written))
    word_length, long_words = sum(lengths) / words, sum(length > 6 for length in lengths)
    syllables = [(len(_VOWELS.findall(word)) or 1, count) for word, count in counts.items()]
    syllables_per_word, sentence_length = sum(a * b for a, b in syllables) / words, words / len(sentences)
    return {
        "log_chars": math.log(characters),
        "log_words": math.log(words),
        "log_types": math.log1p(len(counts)),
        "log_sentences": math.log(len(sentences)),
        "log_lines": math.log1p(text.count("\n")),
        "log_sentence_length": math.log(sentence_length),
        "log_long_words": math.log1p(long_words),
        "word_length": word_length,
        "word_length_std": math.sqrt(sum((length - word_length) ** 2 for length in lengths) / words),
        "long_words": long_words / words,
        "syllables": syllables_per_word,
        "polysyllables": sum(count for length, count in syllables if length > 2) / words,
        "type_token": len(counts) / words,
        "flesch": 206.835 - 1.015 * sentence_length - 84.6 * syllables_per_word,
        "readability_index": 4.71 * word_length + 0.5 * sentence_length - 21.43,
        "capitals": math.sqrt(sum(map(str.isupper, text)) / characters),
        "shouting": math.sqrt(sum(len(word) > 1 and word.isupper() for word in written) / words),
        "digits": math.sqrt(sum(map(str.isdigit, text)) / characters),
        "capital_starts": sum(part.lstrip()[:1].isupper() for part in sentences) / len(sentences),
        "ends_in_stop": text.endswith("."),
        "compression": len(zlib.compress(data)) / (len(data) + 8),
        **{name: math.log1p(len(pattern.findall(text))) for name, pattern in _SLIPS.items()},
        # The square root of a rate has about the same noise at every rate.
        **{name: math.sqrt(sum(map(text.count, marks)) / words) for name, marks in _MARKS.items()},
        **{
            name: math.sqrt(sum(counts[w] for w in members & counts.keys()) / words)
            for name, members in _CLASSES.items()
        },
    }
