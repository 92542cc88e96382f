from tests.project import honest, lot, ruling, working


def test_solo_is_one_lot_on_the_planners_model_and_compare_sets_it_beside_a_run(project, server):
    project.task(lot("a"), lot("b"), done={"contains": "1,250", "file": "a.md"})
    planned = project.run()
    server.requests.clear()

    solo = project.run("--solo", out="solo", script=working(honest, lambda request: ruling(request, file="a.md")))

    assert solo.lots == {"solo": "verified"}
    assert list(solo.files) == ["a.md"]
    assert [request.model for request in server.requests] == ["judge", "judge"]

    comparison = project.tour("compare", project.out, "solo").out

    ratio = planned.report["cost_usd"] / solo.report["cost_usd"]
    assert f"{ratio:.2f} times" in comparison
    assert "Mind" not in comparison
