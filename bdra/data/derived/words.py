"""The words of a column of text, and which of them tell something of the target.

A *word* is a run of letters and digits, in lower case. In a script without spaces, each character
is one. A *term* is a word, or a pair of words with one character between them, which is written
as a space. `bdra.models.sql` finds the same terms in a database.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from bdra.arrays import Floats, Ints
from bdra.data.target import Numbers, Target
from bdra.reading.numerals import ABSENT
from bdra.reading.schema.text import UNSPACED
from bdra.stored import Stored

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LETTERS = "0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u060b\u0620-\u0963\u0966-\u0dff\u10a0-\u177f"
LETTERS += "\u1e00-\u1fff"
"""Ranges, and not Unicode's classes, since every database takes those alike."""
DOTTED_I = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}"
DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
JOINED = {f"{n}{mark}{t}": "nt" for n, t in ("nt", "NT") for mark in "'\u2019"}
"""So that "don't" is one word."""
NAME = re.compile(r'(.+) has ("[^"]+")')
"""Of a term's feature. It is already a condition."""
MOST_TERMS = 30_000
FALSE_SHARE = 0.05
"""Of the chosen terms, so many may be expected to tell nothing (Benjamini and Hochberg)."""
_ROWS_AT_ONCE = 10_000
_COUNTED_ROWS = 30_000
_FEWEST_ROWS = 5
_ADDS_TO_ITS_WORDS = 8.0
"""The chi-squared by which a pair must differ from each of its words."""
_CLASSES = 32
_SPACED = np.array([c if chr(c).isalnum() or c > 127 else 32 for c in range(256)], np.uint8)
_NEGATED = re.compile(r"\b(do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should)nt\b")
_UNREADABLE = re.compile(r"^[a-z]$|(^| )([b-hj-z]|ve|ll|re)( |$)")
_ABSENT = {" ".join(re.findall("[a-z]+", each.lower())) for each in ABSENT}


class Has(Stored):
    """1 where the text has the term, and otherwise 0."""

    kind: Literal["has"] = "has"
    name: str
    column: str
    term: str = Field(pattern=f"^[{LETTERS}{UNSPACED}]+( [{LETTERS}{UNSPACED}]+)?$")

    @classmethod
    def of(cls, column: str, term: str) -> Self:
        shown = term.replace(" ", "") if is_unspaced(term) else _NEGATED.sub(r"\1n't", term)
        return cls(name=f'{column} has "{shown}"', column=column, term=term)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def meaning(self) -> str:
        return '"Has" means as whole words, in any letter case.'


class Length(Stored):
    """In characters, of the trimmed text."""

    kind: Literal["length"] = "length"
    name: str
    column: str

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def meaning(self) -> str:
        return "A length is in characters."

    def values(self, rows: pd.DataFrame) -> pd.Series:
        lengths = pc.utf8_length(pa.array(rows[self.column])).cast(pa.float64())
        return pd.Series(lengths.to_numpy(zero_copy_only=False), rows.index)

    def of_one(self, case: Mapping[str, Any]) -> float | None:
        return None if case[self.column] is None else float(len(case[self.column]))


def is_unspaced(term: str) -> bool:
    return bool(re.match(f"[{UNSPACED}]", term))


class _Tokens(NamedTuple):
    """The words of some rows in their order. An empty one parts two that are no pair."""

    words: Any
    """The different ones."""
    codes: Any
    rows: Any
    n_rows: int

    @classmethod
    def of(cls, texts: Any) -> Self:
        texts = texts.cast(pa.large_string()).fill_null("")
        is_ascii = pc.all(pc.string_is_ascii(texts)).as_py()
        for written, joined in JOINED.items():
            if written.isascii() or not is_ascii:
                texts = pc.replace_substring(texts, written, joined)
        if is_ascii:
            texts = pc.ascii_lower(texts)
        else:  # Databases disagree on the lower case of a dotted I.
            texts = pc.utf8_lower(pc.replace_substring(texts, DOTTED_I, DOTLESS_I))
            texts = pc.replace_substring_regex(texts, f"[^ {LETTERS}{UNSPACED}]", " ")
            texts = pc.replace_substring_regex(texts, f"([{UNSPACED}]+)", r"  \1 ")
            texts = pc.replace_substring_regex(texts, f"([{UNSPACED}])", r"\1 ")
        valid, offsets, content = texts.buffers()
        spaced = pa.py_buffer(_SPACED[np.frombuffer(content or b"", np.uint8)])
        texts = pa.Array.from_buffers(texts.type, len(texts), [valid, offsets, spaced])
        lists = pc.split_pattern(texts, " ")
        coded = lists.flatten().dictionary_encode()
        rows = np.asarray(pc.list_parent_indices(lists)).astype(np.int32)
        return cls(coded.dictionary, np.asarray(coded.indices), rows, len(texts))

    def pairs(self, codes: Ints, base: int) -> tuple[Ints, Ints]:
        """Return as one number each two neighbours whose codes are 0 or more, and their rows."""
        is_pair = (codes[:-1] >= 0) & (codes[1:] >= 0) & (self.rows[:-1] == self.rows[1:])
        at = np.flatnonzero(is_pair)
        return codes[at] * base + codes[at + 1], self.rows[at]


def terms_of(text: str | None) -> set[str]:
    """Return one text's words and pairs."""
    tokens = _Tokens.of(pa.array([text], pa.large_string()))
    words = tokens.words.take(tokens.codes).to_pylist()
    return {*words, *map(" ".join, pairwise(words))}


@dataclass(eq=False)
class Text:
    """A column's words. They are found once, for all features and methods."""

    column: pd.Series
    _marks: dict[tuple[str, ...], "csr_array"] = field(default_factory=dict)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """The commonest of those that are in two rows or more, in alphabetical order."""
        tokens = _Tokens.of(self._texts(slice(None, None, len(self.column) // _COUNTED_ROWS + 1)))
        n_words = len(tokens.words)
        codes = tokens.codes.astype(np.int64)
        words, word_rows = _in_two_rows(codes, tokens.rows, tokens.n_rows)
        is_known = np.isin(np.arange(n_words), words) & np.asarray(pc.not_equal(tokens.words, ""))
        paired = tokens.pairs(np.where(is_known[codes], codes, -1), n_words)
        pairs, pair_rows = _in_two_rows(*paired, tokens.n_rows)
        first, second = (tokens.words.take(each) for each in np.divmod(pairs, n_words))
        joined = pc.binary_join_element_wise(first, second, pa.scalar(" ", first.type))
        found = pa.concat_arrays([tokens.words.take(words), joined])
        counted = pa.table({"term": found, "rows": np.r_[word_rows, pair_rows]})
        counted = counted.filter(pc.not_equal(found, ""))
        commonest = counted.sort_by([("rows", "descending"), ("term", "ascending")])[:MOST_TERMS]
        return tuple(sorted(commonest["term"].to_pylist()))

    def marks(self, terms: tuple[str, ...]) -> "csr_array":
        """Return 1 where a row has a term, in the shape (rows, terms)."""
        from scipy import sparse

        if terms not in self._marks:
            self._marks[terms] = sparse.vstack(list(self._marked(terms)), format="csr")
            self.release_pieces()
        return self._marks[terms]

    def has(self, terms: Sequence[str]) -> Floats:
        """Return the same for a few terms, whole, in the shape (terms, rows)."""
        for known, marks in self._marks.items():
            places = pd.Index(known).get_indexer(terms)
            if (places >= 0).all():
                return np.asarray(marks[:, places].T.astype(np.float64).toarray(order="C"))
        return np.asarray(self.marks(tuple(terms)).T.astype(np.float64).toarray(order="C"))

    def release_pieces(self) -> None:
        """Hand back the memory of a long text's pieces, which both allocators would hold on to."""
        if len(self.column) > _ROWS_AT_ONCE:
            pa.default_memory_pool().release_unused()
            pa.system_memory_pool().release_unused()

    def _marked(self, terms: Sequence[str]) -> Iterator["csr_array"]:
        from scipy import sparse

        split = [term.split(" ") for term in terms]
        codes_of = {word: code for code, word in enumerate({w: 0 for each in split for w in each})}
        base = len(codes_of) + 1
        words = pa.array(codes_of, pa.large_string())
        # A word is a pair whose second is past the last code.
        keys = pd.Index(
            [
                codes_of[first] * base + (codes_of[rest[0]] if rest else base - 1)
                for first, *rest in split
            ],
            np.int64,
        )
        for tokens in self._tokens:
            own = np.asarray(pc.index_in(tokens.words, words).fill_null(-1), np.int64)
            codes = own[tokens.codes]
            pairs, rows = tokens.pairs(codes, base)
            places = keys.get_indexer(np.r_[codes[codes >= 0] * base + base - 1, pairs])
            rows = np.r_[tokens.rows[codes >= 0], rows][places >= 0]
            cells = np.ones(len(rows), np.float32), (rows, places[places >= 0].astype(np.int32))
            marks = sparse.csr_array(cells, shape=(tokens.n_rows, len(terms)))
            marks.sum_duplicates()
            marks.data[:] = 1
            yield marks

    @property
    def _tokens(self) -> Iterator[_Tokens]:
        for start in range(0, max(len(self.column), 1), _ROWS_AT_ONCE):
            yield _Tokens.of(self._texts(slice(start, start + _ROWS_AT_ONCE)))

    def _texts(self, rows: slice) -> Any:
        texts = pa.array(self.column.iloc[rows])
        return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def _in_two_rows(codes: Ints, rows: Ints, n_rows: int) -> tuple[Ints, Ints]:
    """Return the codes that are in two rows or more, and in how many."""
    found, counts = np.unique(pd.unique(codes * n_rows + rows) // n_rows, return_counts=True)
    return found[counts > 1], counts[counts > 1]


def telling(text: Text, target: Target, most: int) -> list[str]:
    """Return the terms that go with the target beyond chance, the surest first."""
    from scipy.special import chdtrc

    if not text.terms:
        return []
    marks = text.marks(text.terms)
    outcomes = _outcomes(target)
    weights = target.all_cases
    sums = marks.T @ np.c_[np.ones(len(weights)), weights, weights[:, None] * outcomes].astype("f4")
    rows, cases, totals = sums[:, 0], sums[:, 1:2].astype(float), sums[:, 2:].astype(float)
    evidence = _evidence(cases, totals, weights.sum(), weights @ outcomes, target)
    is_tested = (rows >= _FEWEST_ROWS) & np.array([*map(_is_readable, text.terms)])
    order = [at for at in np.argsort(-evidence, kind="stable") if is_tested[at]]
    chances = chdtrc(1, evidence[order]) * outcomes.shape[1]
    sure = np.flatnonzero(
        chances <= FALSE_SHARE * np.arange(1, len(order) + 1) / max(len(order), 1)
    )
    place_of = {term: at for at, term in enumerate(text.terms)}

    def adds(at: int) -> bool:
        words = [place_of[each] for each in text.terms[at].split(" ") if each in place_of]
        beyond = _evidence(cases[[at]], totals[[at]], cases[words], totals[words], target)
        is_one_phrase = cases[at] >= cases[words] / 2
        return words == [at] or bool(np.all((beyond >= _ADDS_TO_ITS_WORDS) | is_one_phrase.all()))

    chosen = (text.terms[at] for at in order[: sure.max(initial=-1) + 1] if adds(at))
    return [term for term, _ in zip(chosen, range(most), strict=False)]


def _is_readable(term: str) -> bool:
    """A lone letter is mostly the end of "it's", and NA in a database is no missing text."""
    return term not in _ABSENT and not _UNREADABLE.search(term)


def _outcomes(target: Target) -> Floats:
    """Return a number's standardised ranks, or the commonest classes' indicators."""
    if isinstance(target, Numbers):
        ranks = pd.Series(target.values).rank().to_numpy()
        return np.asarray((ranks - ranks.mean()) / (ranks.std() or 1))[:, None]
    return np.asarray(target.values[:, None] == target.classes.telling(_CLASSES), np.float64)


def _evidence(
    cases: Floats, totals: Floats, all_cases: Any, all_totals: Any, target: Target
) -> Floats:
    """Return a chi-squared for some cases against the rest of all, by the class that shows most."""
    from scipy.special import xlogy

    others = np.maximum(all_cases - cases, 0)
    if isinstance(target, Numbers):
        excess = totals - cases * all_totals / all_cases
        return np.asarray(excess**2 * all_cases / np.maximum(cases * others, 1e-9))[:, 0]

    def log_likelihood(hits: Floats, trials: Floats) -> Any:
        hits = hits.clip(0, trials)
        return xlogy(hits, hits) + xlogy(trials - hits, trials - hits) - xlogy(trials, trials)

    apart = log_likelihood(totals, cases) + log_likelihood(all_totals - totals, others)
    return np.asarray(2 * (apart - log_likelihood(all_totals, all_cases)).max(axis=1).clip(0))
