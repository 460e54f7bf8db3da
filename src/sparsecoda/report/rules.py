"""Fixed numbers of the methods that a result does not record.

The report may not import the code that fits, so a test holds these equal to that code's.
"""

NULL_TABLES = 20
MAX_CHANCE_SHARE = 0.1
STARS_THRESHOLD = 0.05
NETWORK_SUBSAMPLES = 20
SUBSAMPLE_SHARE = 0.8
STABILITY_SUBSAMPLES = 50
BOOTSTRAP_DRAWS = 2000
