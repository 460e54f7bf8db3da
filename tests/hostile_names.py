"""Names that a page, a plotting library or a spreadsheet could take for instructions."""

MARKUP = "</script><b>"
FORMULA = "=1+1"
TEMPLATE = "%{x} &amp; {{ y }}"
DOLLARS = r"$\nonsense$"
OUTCOME = "<i>$y^$</i>"
