"""However a log was saved, it reads as the same motion, or is refused with the cause."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mechsym as ms
from mechsym.validate.reading.record import read_record
from mechsym.validate.reading.sources import read_table
from tests.validate.loops import FALL, SPRING, spring_log

LOG = {name: np.round(column, 5) for name, column in spring_log(steps=20).items()}
ROWS = np.column_stack(list(LOG.values()))
PUBLIC = Path(__file__).parents[3] / "shared" / "reference" / "public"
public = pytest.mark.skipif(not PUBLIC.exists(), reason="other people's files are not part of the project")


def body(separator=",", decimal=".", rows=ROWS):
    return "".join(separator.join(f"{x:.5f}".replace(".", decimal) for x in row) + "\n" for row in rows)


def read(source, columns=None, system=SPRING):
    return read_record(read_table(source), system.setup, columns)


def assert_is_the_log(record):
    np.testing.assert_allclose(np.column_stack([record.t, *record.values.values()]), ROWS, atol=1e-12)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="log.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


TEXTS = {
    "semicolons and decimal commas": "t;x;vx\n" + body(";", ","),
    "tabs under a title": "Spring run 3\n\nt\tx\tvx\n" + body("\t"),
    "spaces under a commented header": "# made by loop.c\n# t x vx\n" + body("   "),
    "units with spaces between columns": "Time (s)  X (m)  VX (m/s)\n" + body(" "),
    "a row of units": "time,position,velocity\ns,m,m/s\n" + body(),
    "units written twice": "frame,Time (s),x [m],vx\n-,s,m,m/s\n"
    + body(rows=np.c_[np.arange(len(ROWS)), ROWS]),
    "dashes for units": "t,x,vx\n-,-,-\n" + body(),
    "a remark with no header": "t,x,vx\n" + body().replace("\n", ",ok\n"),
    "settings above the header": "dt,0.02\nsteps,20\nt,x,der(x)\n" + body(),
    "quoted decimal commas": 't,x,"x\'"\n"' + body('","', ",").replace("\n", '"\n"').removesuffix('"'),
    "windows line ends and empty rows": ("T,X,V\n\n" + body()).replace("\n", "\r\n,,\r\n"),
    "a total at the foot": "t,pos_x,vel_x\n" + body() + "Mean,0.5,-1.2\n",
    "no header": body(),
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_layouts(saved, text):
    assert_is_the_log(read(saved(text)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(saved, encoding):
    assert_is_the_log(read(saved("t,x,ẋ\n" + body(), encoding=encoding)))


def test_other_formats(saved, tmp_path):
    frame = pd.DataFrame(LOG)
    frame.to_excel(tmp_path / "log.xlsx", startrow=2)
    np.save(tmp_path / "log.npy", ROWS)
    np.savez(tmp_path / "log.npz", **LOG)
    nested = [{"time": t, "state": {"pos": [x], "vel": [v]}} for t, x, v in ROWS.tolist()]
    files = [
        saved(json.dumps({name: column.tolist() for name, column in LOG.items()}), "columns.json"),
        saved(json.dumps({"dt": 0.02, "frames": nested}), "frames.json"),
        saved(frame.to_json(orient="split"), "split.json"),
        saved(frame.to_json(orient="records", lines=True), "log.jsonl"),
    ]
    objects = [LOG, frame, frame.set_index("t"), ROWS, ROWS.T, frame.to_records(index=False), nested]
    for source in [*files, *objects, *(tmp_path / f"log.{kind}" for kind in ("xlsx", "npy", "npz"))]:
        assert_is_the_log(read(source))


@pytest.mark.parametrize(
    "headers", [("Time (ms)", "x [cm]", "vx_km_h"), ("TIME (MS)", "X （CM）", "VX (KM/H)")]
)
def test_units_in_headers_are_converted_and_shown(headers):
    record = read(dict(zip(headers, (ROWS * (1000, 100, 3.6)).T, strict=True)))
    assert_is_the_log(record)
    assert "from cm to m" in record.account


def test_columns_by_header_position_and_formula():
    source = {"a": -LOG["x"], "clock tick": LOG["t"], "c": LOG["vx"] * 2}
    assert_is_the_log(read(source, {"t": "clock tick", "x": "-a", "x'": "c/m"}))
    assert_is_the_log(read(ROWS[:, ::-1], {"t": 2, "x": 1, "x'": 0}))


def test_rows_that_are_left_out_are_named(saved):
    lines = body().splitlines()
    lines[4:6] = ["0.08,,", "paused"]
    notes = " ".join(read(saved("\n".join(["t,x,vx", *lines, ""]))).notes)
    assert "line 6" in notes
    assert "line 7" in notes


def test_a_long_file_with_one_untidy_line_keeps_every_row(saved):
    rows = np.column_stack([np.arange(25_000) / 100, np.arange(25_000), np.ones(25_000)])
    record = read(saved("t,x,vx\n" + body(rows=rows[:24_000]) + "# saved\n" + body(rows=rows[24_000:])))
    np.testing.assert_allclose(record.t, rows[:, 0], atol=1e-12)
    assert "line 24002" in record.notes[0]


def test_rounded_times_become_the_ticks_of_their_clock():
    ticks = np.arange(100) / 60
    np.testing.assert_allclose(read({"t": ticks.round(3), "x": np.cos(ticks)}).t, ticks, rtol=1e-14)


REFUSALS = {
    "t,x,x\n" + body(): "Several columns",
    "t,alpha,beta\n" + body(): "No column looks like x",
    "t,x,vx\n" + body() * 2: "time goes back",
    "t,x,vx\n" + body().replace("0.04000,", "0.04000,?", 1): "Line 4",
    "t,x,vx\n" + body().replace("0.04000", "0,04000", 1): "Line 4 has 4 cells",
    "t (kg),x,vx\n" + body(): "is in kg",
    "t\tx\n1\t1,234\n2\t2,468\n3\t3,702\n": "decimal comma or a thousands separator",
    "nothing here\n": "No table",
}


@pytest.mark.parametrize(("text", "cause"), REFUSALS.items(), ids=REFUSALS.values())
def test_an_ambiguous_or_broken_file_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(ms.MechsymError, match=cause):
        read(saved(text))


@pytest.mark.parametrize("source", [{"t": [0, [1, 2]], "x": [1, 2]}, [[0, 10**400]], {"x": [[10**400]]}])
def test_misshapen_data_is_refused(source):
    with pytest.raises(ms.MechsymError):
        read(source)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'0123.,;\t \n\n"#-e[]{}:', "t", "x", "nan", "t,x\n", "1,2\n", "3,4\n"])))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("".join(pieces))
    try:
        record = read(path)
    except ms.MechsymError:
        return
    assert (np.diff(record.t) >= 0).all()


@public
def test_fmi_bouncing_ball_has_restitution_0_7():
    ball, path = FALL.starting({"y": 1, "y'": 0}), PUBLIC / "fmi_bouncing_ball.csv"
    report = ball.impact("y >= 0", restitution=0.7).validate(path)
    assert report
    assert report.errors["y"] == pytest.approx(7e-6, abs=1e-6)
    assert ball.impact("y >= 0", restitution=0.72).validate(path).findings[0].kind == "impact"
    assert ball.validate(path).findings[0].kind == "impact"


@public
def test_nesc_brick_follows_eulers_equations():
    brick = ms.equations("A p' = (B - C) q r", "B q' = (C - A) r p", "C r' = (A - B) p q")
    brick = brick.given(A=4**2 + 2.25**2, B=8**2 + 2.25**2, C=8**2 + 4**2)
    columns = {
        name: f"bodyAngularRateWrtEi_deg_s_{axis}"
        for name, axis in zip("pqr", ("Roll", "Pitch", "Yaw"), strict=True)
    }
    report = brick.starting({"p": "10 deg/s", "q": "20 deg/s", "r": "30 deg/s"}).validate(
        PUBLIC / "nesc_tumbling_brick.csv", columns
    )
    assert report
    assert np.degrees(max(report.errors.values())) < 1e-4


@public
def test_nesc_sphere_falls_slower_than_its_listed_gravity():
    sphere, path = FALL.given(g="32.107 ft/s^2"), PUBLIC / "nesc_dropped_sphere.csv"
    report = sphere.validate(path)
    assert (report.verdict, report.findings[0].kind) == ("fail", "parameter")
    assert sphere.fit(path, ["g"])["g"].value / 0.3048 == pytest.approx(31.995, abs=0.005)


@public
def test_lab_exports():
    assert len(read(PUBLIC / "tracker_mass_c.txt").t) == 15
    rocket = read(PUBLIC / "openrocket_launch.csv", system=FALL)
    assert [column[-1] for column in rocket.values.values()] == [0.024, 1.559]
    with pytest.raises(ms.MechsymError, match="Run #13"):
        read(PUBLIC / "pasco_coffee_filter.csv")
    run = read(PUBLIC / "pasco_coffee_filter.csv", {"t": "Time (s) Run #22", "x": "Position (m) Run #22"})
    assert len(run.t) == 13
    pendulum = ms.equations("theta'' = -w sin(theta)")
    found = pendulum.fit(PUBLIC / "tracker_pendulum.txt", ["w"], {"theta": "atan2(x, -y)"})["w"]
    assert abs(found.value - 6.578) < 3 * found.error < 0.4


@pytest.mark.parametrize("formula", ["2 pos", "k pos"])
def test_a_space_multiplies_in_a_column_formula(formula):
    t = np.linspace(0, 3, 50)
    spring = ms.equations("x'' = -k^2 x").given(k=2).starting({"x": 2, "x'": 0})
    assert spring.validate({"time": t, "pos": np.cos(2 * t)}, columns={"x": formula})
