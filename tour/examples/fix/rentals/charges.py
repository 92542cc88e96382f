"""What it costs to hire a canoe. Amounts are whole cents."""

import math
from datetime import datetime

HOURLY_RATE = 400
DAILY_RATE = 3000


def hours_started(taken: datetime, returned: datetime) -> int:
    """Return the length of a hire, counting each hour that has begun."""
    if returned < taken:
        raise ValueError("a canoe cannot be returned before it is taken")
    return math.ceil((returned - taken).seconds / 3600)


def charge(taken: datetime, returned: datetime) -> int:
    """Charge the daily rate for each 24 hours. The hours left over never cost more than a day."""
    days, hours = divmod(hours_started(taken, returned), 24)
    return days * DAILY_RATE + min(hours * HOURLY_RATE, DAILY_RATE)
