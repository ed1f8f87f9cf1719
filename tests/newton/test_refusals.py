import pytest

import mechsym as ms

BALL = {"ball": {"mass": "m"}}
PAIR = {"a": {"mass": "m"}, "b": {"mass": "m"}}


def block(**keys):
    return {"bodies": {"block": {"mass": "m", **keys}}}


def force(bodies=BALL, **keys):
    return {"bodies": bodies, "forces": [{"gravity": "g"}, keys]}


@pytest.mark.parametrize(
    ("vocabulary", "phrases"),
    [
        ({"bodies": BALL, "force": []}, ["force", "Did you mean forces?"]),
        ({"forces": []}, ["bodies is missing"]),
        ({"bodies": [{"mass": "m"}]}, ["bodies:", "expected a table"]),
        ({"bodies": BALL, "forces": {"gravity": "g"}}, ["forces:", "[[forces]]"]),
        ({"bodies": {"ball": {"mas": "m"}}}, ["bodies.ball:", "Did you mean mass?"]),
        (block(mass="2 kg"), ["bodies.block.mass:", "given"]),
        (block(mass=True), ["bodies.block.mass:"]),
        (block(mass=0), ["No mass moves"]),
        (block(on={"incline": "a", "fricton": "mu"}), ["bodies.block.on:", "Did you mean friction?"]),
        (block(on={"inclin": "a"}), ["Did you mean incline?"]),
        (block(on={"incline": "a", "static_friction": "mu"}), ["needs friction"]),
        (block(on={"incline": "a", "normal": "m"}), ["bodies.block.on.normal:", "cannot also be"]),
        (block(on={"curve": "|x|"}), ["corner", "ground"]),
        (block(on={"rod": "l", "pivot": "blok"}), ["bodies.block.on.pivot:", "Did you mean block?"]),
        (block(on={"rod": "l + theta"}), ["before it becomes a coordinate"]),
        (block(on={"incline": "a"}, angle="-s/R", inertia="I"), ["before it becomes a coordinate"]),
        (block(inertia="I"), ["needs an attitude"]),
        (block(angle="theta"), ["needs its inertia"]),
        (block(position=["l sin(q)", "l cos(q)"]), ["nothing can move"]),
        (
            {"bodies": {"a": {"mass": "m", "coordinates": "x"}, "b": {"mass": "m", "coordinates": "x"}}},
            ["already"],
        ),
        (force(sprng="k"), ["forces[2]:", "Did you mean spring?"]),
        (force(spring="k"), ["rest length"]),
        (force(spring="k", damper="c"), ["cannot stand in the same table"]),
        (force(force="F"), ["forces[2].force:", "expected a vector"]),
        (force(force=["F", 0, 0, 0]), ["2 components"]),
        (force(force="F e_z"), ["in the plane"]),
        (force(force="-m v^2 r"), ["|r|"]),
        (force(force=["mg", 0]), ["the product m g"]),
        (force(force=["-m x''", 0]), ["not x''"]),
        (force(force=["F", 0], at=[1, 0]), ["particle"]),
        (force(PAIR, force=["F", 0]), ["which body"]),
        (force(PAIR, spring="k", length=0, on="a", to="a"), ["itself"]),
        (force(gravitation="G"), ["needs a source"]),
        (force(magnetic="B"), ["no charge"]),
        ({"bodies": BALL, "torques": [{"torque": "N"}]}, ["torques[1]:", "cannot turn"]),
        ({"bodies": {"rocket": {"mass": "m - q t"}}, "route": "lagrange"}, ["mass", "changes"]),
        ({"bodies": {str(n): {"mass": "m"} for n in range(5000)}}, ["5000"]),
    ],
)
def test_a_slip_is_refused_with_its_place(vocabulary, phrases):
    with pytest.raises(ms.MechsymError) as refusal:
        ms.newton(**vocabulary)
    for phrase in phrases:
        assert phrase in str(refusal.value)


def test_a_value_of_the_wrong_dimension_is_refused():
    with pytest.raises(ms.MechsymError, match="kg"):
        _ = ms.newton(**force(linear_drag="b")).given(m="2 m", g="9.81 m/s^2").equations
