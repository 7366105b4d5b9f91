"""What counts as a word, in any script, and the words that carry no meaning of their own."""

import unicodedata

import regex

#: A letter, then letters and marks: Indic vowels are marks, and Persian has joiners inside words.
#: Digits may follow, as in "h2o", but a bare number is no word.
INSIDE = r"[\p{L}\p{M}\p{N}\u200c\u200d]"
WORD = rf"\p{{L}}{INSIDE}*"
#: A letter of Chinese or Japanese, which are written without spaces.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_WORDS = regex.compile(WORD)

#: A model-written list of English function words, and of what contractions leave behind.
STOP_WORDS = frozenset(
    """
    a an the this that these those some any each every either neither both all such no other
    another same own few more most much many i me my mine myself we us our ours ourselves you
    your yours yourself yourselves he him his himself she her hers herself it its itself they
    them their theirs themselves who whom whose which what when where why how am is are was were
    be been being have has had having do does did doing can could may might must shall should
    will would of in on at by for with without to from into onto upon about above below over
    under between among through during before after against up down out off and or nor but if
    because as than so while until although though whether then there here not only also very
    too just again once s t d m ll re ve don doesn didn isn aren wasn weren hasn haven hadn
    couldn shouldn wouldn
    """.split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """`text` without the differences of case and of Unicode form that readers ignore."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_unspaced(text: str) -> bool:
    """Whether this is Chinese or Japanese that has not been divided into words."""
    spaced = len(regex.findall(f"{UNSPACED} (?={UNSPACED})", text))
    return len(regex.findall(f"{UNSPACED}(?={UNSPACED})", text)) > 10 * spaced


def split_words(text: str) -> list[str]:
    """The words of `text`, folded."""
    return _WORDS.findall(fold(text))
