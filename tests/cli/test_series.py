import io
import json

import pandas as pd
import pytest


def test_gait(abml, shared):
    path = shared / "gait" / "gait.csv"
    found = pd.read_csv(io.StringIO(abml("series", "features", path).out), index_col="Subject")
    strides = pd.read_csv(path).groupby("Subject")["Right Stride Interval (sec)"]
    assert found.shape == (63, 11)
    assert found["Group"].nunique() == 4
    assert found["right_stride_interval_sec_mean"].to_dict() == pytest.approx(
        strides.mean().to_dict(), rel=1e-5
    )


def test_json_orders_rows_by_their_dates(abml, tmp_path):
    rows = [f"007,2024-05-{day:02},{day * day}" for day in (3, 1, 2, 10, 5, 4)]
    (tmp_path / "long.csv").write_text("\n".join(["who,date,Knee angle", *rows]))
    result = json.loads(
        abml("series", "features", tmp_path / "long.csv", "--id", "who", "--order", 1, "--json").out
    )
    (row,) = result["rows"]
    assert (row["who"], row["knee_angle_trho"], row["knee_angle_npeaks"]) == ("007", 1, 0)
    assert "Knee angle" in result["attributes"]["knee_angle_ar1"]["description"]


def test_a_mistyped_channel(abml, tmp_path):
    (tmp_path / "long.csv").write_text("id,knee\na,1\na,2\n")
    result = abml("series", "features", tmp_path / "long.csv", "--channel", "kne")
    assert (result.code, "did you mean `knee`" in result.err) == (2, True)
