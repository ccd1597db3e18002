"""Which columns are measurements, judged by the name and the values together."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from descent_lab.data.columns import Role
from descent_lab.model import Floats

Verdict = tuple[Role, str]

MEASUREMENT: Verdict = ("measurement", "")

# Splits camelCase as well as punctuation: "CustomerID" is "customer id".
_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[^\w#№°]+|_")
# Under these names, any whole numbers are codes.
_CODE = re.compile(
    r"\w id$|^id \w|\b(zip\d?|plz|cep|fips|sku|isbn|ean|upc|gtin|postleitzahl|código|codigo|codice|код)\b"
    r"|\bpostal$|(?<!lines of )code$|^code \w|(邮编|郵便番号|代码|代碼|コード)$"
)
# Under these, whole numbers are ids if they hardly repeat. "Number of rooms" ends in no such word.
_ID = re.compile(
    r"(\b(no|n°|nº|№|key|ref|idx|serial|phone|номер)|#|id|nr|num|number|numm?er|n[uú]m[eé]ro|号|號|번호)$"
    r"|(cust|acct?|emp|ord|inv|item|part|roll|reg|seq)no$|^(nr|nro|nº|n°|№|номер|id|pid|uid) |^matr[ií]c[uo]l"
    r"|^(unnamed 0|index level 0|level 0)$"
    r"|^(row )?(index|names?)$|^(s n|row|obs|observation|case|record|sample|subject|participant|respondent"
    r"|patient|student|customer|cliente?|kunde|member|employee|user|account|invoice|order|item)$"
)
_ENDS_LIKE_ID = re.compile(
    r"(paid|acid|lipid|solid|[ql]uid|valid|\b(aid|bid|mid|grid)|humid|covid|oid|annum|[dt][ei]num|wavenumber|信号)$"
)
_LABEL = re.compile(
    r"\b(class|cluster|label|target|segment|group|species|cultivar|variety|outcome|diagnosis|klasse|gruppe"
    r"|classe|clase|grupo|groupe)( (\d+|label|id|no|number))?$|^labels$|^cluster (?!size|count)"
    r"|(类别|類別|标签|クラス)$"
)
_CATEGORY = re.compile(r"\b(category|type|channel|region|sex|gender|status|kategorie|geschlecht)$")
_YEAR = re.compile(r"\b(year|yr|fy|année|annee|año|ano|anno|jaar|år|rok|год)\b|jahr$|^年[份度]?$")
_OWN_YEAR = re.compile(r"birth|born|buil[td]|found|geburt|bau|naiss|nac[ie]|nasc|geboorte|рожд|per year")
_DAY = re.compile(r"\b(date|datum|fecha|timestamp|datetime|at|created|updated)$|^(date|dt|fecha) ")
_DATE = (
    r"^(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -]\w{3,9}\.?[ -]\d{2,4}"
    r"|\w{3,9}\.? \d\d?,? \d{4}|\d{4}年\d\d?月\d\d?日)([T ,]+\d\d?:\d\d.*)?$|^\d\d?:\d\d(:\d\d.*)?$"
)
_NEARLY_DISTINCT = 0.9
_MOST_CATEGORIES = 30
# Fewer numbers than this may count up by chance.
_SHORTEST_COUNT = 5
# A column with a smaller share of gaps is not the cause of lost rows.
_FEW_GAPS = 0.05


def role_of_text(heading: str, cells: pl.Series) -> Verdict:
    """`cells` are the column's first rows."""
    cells, name = cells.str.strip_chars().replace("", None).drop_nulls(), _words(heading)
    if cells.is_empty():
        return "text", "empty"
    if 2 * cells.head(20).str.contains(_DATE).sum() > min(len(cells), 20):
        return "date", "dates"
    distinct = cells.n_unique()
    if distinct >= _NEARLY_DISTINCT * len(cells) and (not name or _names_an_id(name)):
        return "id", "ids"
    if distinct > _MOST_CATEGORIES or distinct == len(cells):
        return "text", "text"
    return ("label", "a known grouping") if _LABEL.search(name) else ("category", "categories")


def role_of_numbers(
    heading: str | None, first: bool, numbers: Floats, cells: Callable[[], pl.Series]
) -> Verdict:
    """`heading` is None in a table with no header. `cells` fetches the column's first rows as written."""
    if (numbers[:100] % 1 > 0).any():
        return MEASUREMENT
    numbers, name = numbers[~np.isnan(numbers)], _words(heading or "")
    if not len(numbers) or (numbers != np.floor(numbers)).any():
        return MEASUREMENT
    if cells().str.contains(r"^\s*0[0-9]+\s*$").any():
        return "id", "zero-padded codes"
    if _DAY.search(name) and numbers.min() > 10_000:
        return "date", "dates written as numbers"
    if _YEAR.search(name) and not _OWN_YEAR.search(name) and 1500 <= numbers.min() <= numbers.max() <= 2100:
        return "year", "the year of the record"
    grouping = _LABEL.search(name)
    if (grouping or _CATEGORY.search(name)) and len(np.unique(numbers)) <= _MOST_CATEGORIES > np.ptp(numbers):
        return ("label", "a known grouping") if grouping else ("category", "numbered categories")
    # pandas and R write their row index first, under a blank heading.
    id_like = _names_an_id(name) or (first and heading == "")
    counts_up = (id_like or not name or name.endswith("index")) and (np.diff(numbers) == 1).all()
    if counts_up and (id_like or len(numbers) >= _SHORTEST_COUNT):
        return "id", "a running count"
    # Long ids may differ only beyond a float's precision, so their text is compared.
    if id_like and (given := cells().drop_nulls()).n_unique() >= _NEARLY_DISTINCT * len(given):
        return "id", "ids"
    return ("id", "codes") if _CODE.search(name) else MEASUREMENT


def sparsest(gaps: Sequence[int], rows: int, numbers: Callable[[int], Floats]) -> list[int]:
    """The columns to leave out, so that most rows are complete. `rows` counts those with any number."""
    complete: np.ndarray | bool = True
    order = np.argsort(gaps, kind="stable").tolist()
    for kept, column in enumerate(order):
        if gaps[column]:
            complete = complete & ~np.isnan(numbers(column))
            if kept and 2 * np.count_nonzero(complete) < rows and gaps[column] > max(1, _FEW_GAPS * rows):
                return [int(at) for at in order[kept:]]
    return []


def _words(heading: str) -> str:
    return " ".join(filter(None, _WORD.split(heading[:100]))).lower()


def _names_an_id(name: str) -> bool:
    return bool(_CODE.search(name) or (_ID.search(name) and not _ENDS_LIKE_ID.search(name)))
