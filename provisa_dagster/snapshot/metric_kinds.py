"""What a check's kind says about its metric and its name. Tools spell kinds in many ways."""

import re

from provisa_dagster.names.spelling import snake_case

_STATISTIC = re.compile(
    r"\b(min|minimum|max|maximum|mean|avg|average|median|mode|sum|std|stdev|stddev|deviation"
    r"|variance|percentile|quantiles?|quartile|p\d\d|lowest|highest|smallest|largest|earliest"
    r"|latest|first|last|most common)\b"
)
_BOUNDS = re.compile(r"\b(between|range|total|value)\b")
_COUNTS = re.compile(
    r"\b(null|nulls|missing|unique|uniqueness|duplicates?|row count|volume|freshness|recency"
    r"|relationships?|reference|foreign key|primary key|schema|completeness)\b"
)


def is_data_value(kind: str, *names: str) -> bool:
    """Whether the metric is, or is worked out from, the values themselves: a minimum, a sum."""
    if only_counts(kind):
        return False
    return bool(_BOUNDS.search(_words(kind))) or any(
        _STATISTIC.search(_words(text)) for text in (kind, *names)
    )


def only_counts(kind: str) -> bool:
    """Whether it counts rows, and so has no value to put in its metric or its name."""
    return bool(_COUNTS.search(_words(kind))) and not _STATISTIC.search(_words(kind))


def _words(text: str) -> str:
    return snake_case(text).replace("_", " ")
