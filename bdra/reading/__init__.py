"""Tables from the files that people have: delimited text, workbooks, Parquet and ARFF."""

from bdra.reading.cases import Cases, read_cases
from bdra.reading.tables import read_labelled, read_table

__all__ = ["Cases", "read_cases", "read_labelled", "read_table"]
