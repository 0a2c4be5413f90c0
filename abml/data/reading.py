"""The one path from a file to a table."""

from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.table import Table


def read_table(path: Path) -> Table:
    frame = pd.read_csv(path, dtype="string[pyarrow]", keep_default_na=False, na_values=[""])
    return Table(frame, path, np.arange(2, len(frame) + 2))
