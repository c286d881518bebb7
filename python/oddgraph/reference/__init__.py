"""The methods in plain Python that reads like the papers, to check and time the core against.

These take the same arguments and give the same results as the functions of the same names in
`oddgraph`, with which they share only the reading of input and the result classes. They run on one
thread and draw no progress bar.
"""

from ._detect import detect
from ._mixedad import mixedad
from ._scan import scan
from ._scan_statistic import locality, scan_statistic

__all__ = ["detect", "locality", "mixedad", "scan", "scan_statistic"]
