"""Stop reasons, and conversations that outgrow the context window."""

from tests.project import RIGHT, honest, in_turn, lot, using, working
from tests.server import Say


def test_a_cut_reply_gets_more_tokens_up_to_the_models_limit(project, server):
    project.grid(retries=0, models={"medium": {"max_output": 40_000}})
    project.task(lot("a"), budget=2)
    assert project.run(script=lambda _: Say("Half", stop="max_tokens")).lots == {"a": "failed"}
    assert [request.body["max_tokens"] for request in server.requests] == [16_000, 32_000, 40_000]


def test_a_paused_turn_goes_on(project, server):
    project.task(lot("a"))
    assert project.run(script=in_turn(Say("Thinking.", stop="pause_turn"), honest)).code == 0
    assert server.requests[1].turn == 1


def test_a_full_conversation_goes_on_in_a_new_one_from_a_summary(project, server):
    project.grid(models={"medium": {"context": 8_000}})
    project.write("long.txt", "".join(f"line {number} of the long log\n" for number in range(3000)))
    project.task(lot("a"), materials=["long.txt"])

    def worker(request):
        if "nearly full" in request.last:
            return "I have read about the harbour."
        if "about the harbour" in request.last:
            return RIGHT
        return Say(tools=[("read_file", {"path": "long.txt"})])

    assert project.run(script=working(worker)).code == 0
    calls = server.of("worker")
    assert calls[-1].turn == 0
    assert "Describe a." in calls[-1].text
    assert {request.attempt for request in calls} == {1}
    assert all(len(request.text) // 4 + request.body["max_tokens"] <= 8_000 for request in calls)


def test_large_ancestors_reach_a_lot_as_files(project, server):
    parts = [lot(f"p{number}", criteria={"min_words": 1}) for number in range(20)]
    project.task(*parts, lot("all", needs=[part["id"] for part in parts]), verify="checks", budget=100)
    reading = using(("grep", {"pattern": "^p19 ", "glob": "p19.md"}), then=RIGHT)

    def worker(request):
        if request.lot == "all":
            return reading(request)
        return f"{request.lot} " * 50_000

    run = project.run(script=working(worker))
    first, second = server.of("worker", "all")
    assert run.code == 0
    assert len(first.text) < 10_000
    assert "p19.md" in first.text
    assert "p19.md:1: p19" in second.last
