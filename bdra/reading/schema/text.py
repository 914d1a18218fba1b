"""Read a column as free text, and tell words from the codes that only name a row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra.reading.cells import Cells
from bdra.reading.numerals import ABSENT, encoded

DTYPE = pd.ArrowDtype(pa.large_string())
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, whose words no space sets apart."""
SENTENCE = 5
"""Words. A value with fewer is more likely a title or a name."""
_PIECE = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
_SAMPLE = 500
_LONG = 5000
_EVERYWHERE = 0.9


def read(pieces: Sequence[Cells], name: str) -> pd.Series:
    chunks = []
    for cells in pieces:
        coded = cells.coded(name)
        chunks.append(tidied(coded.dictionary).take(coded.indices))
    pa.default_memory_pool().release_unused()
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(chunks)))


def tidied(texts: Any) -> Any:
    """Return the texts trimmed, with one kind of line end and of accent."""
    texts = pc.utf8_trim_whitespace(texts.cast(pa.large_string()))
    texts = pc.replace_substring(texts, "\r", "")
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # In older releases, Arrow's own function takes accents apart instead.
        joined = (each and unicodedata.normalize("NFC", each) for each in texts.to_pylist())
        texts = pa.array(joined, pa.large_string())
    return pc.if_else(pc.is_in(texts, pa.array(ABSENT, pa.large_string())), None, texts)


def is_text(column: pd.Series) -> bool:
    return bool(column.dtype == DTYPE)


def is_plainly_prose(cells: Cells, name: str) -> bool:
    """Tell a long column of sentences before it is tried as anything else, which takes memory."""
    column = cells.columns[name]
    if not pa.types.is_dictionary(column.type) or not pa.types.is_string(column.type.value_type):
        return False
    distinct = encoded(column).dictionary
    is_long = len(distinct) > max(_LONG, len(column) / 5)
    return is_long and are_sentences(sample_of(distinct.drop_null()))


def sample_of(values: Any) -> list[list[str]]:
    """Return the words of some of these different values."""
    return [_PIECE.findall(str(each).lower()) for each in values[:: len(values) // _SAMPLE + 1]]


def has_words(sample: Sequence[list[str]]) -> bool:
    """Tell whether many values share a word with some others. All have the one in "Order 17"."""
    plain = [{word.strip(".,;:!?()\"'") for word in words} for words in sample if len(words) > 1]
    counts = Counter(word for words in plain for word in words if not re.search(r"\d|^$", word))
    shared = {word for word, n in counts.items() if 1 < n < _EVERYWHERE * len(sample)}
    return 3 * sum(not shared.isdisjoint(words) for words in plain) >= len(sample) > 0


def are_sentences(sample: Sequence[list[str]]) -> bool:
    return sum(map(len, sample)) >= SENTENCE * len(sample)
