"""tour's command line, with a given seed for the order of its samples: python -m benchmarks.seeded SEED WORD ...

No flag sets that seed, since whoever could choose it could choose the sample.
"""

import sys
from types import SimpleNamespace
from unittest.mock import patch

from tour.cli import main

if __name__ == "__main__":
    seed = sys.argv.pop(1)
    with patch("tour.api.start.secrets", SimpleNamespace(token_hex=lambda: seed)):
        main()
