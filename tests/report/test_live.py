from tests.project import honest, lot
from tests.server import refuse
from tests.terminal import terminal

GREEN = "\x1b[32m"
SHOW_CURSOR = "\x1b[?25h"


def test_the_live_view_fits_the_screen_with_a_thousand_lots_and_shows_waits(project, server):
    lots = [lot(f"a-lot-with-a-rather-long-name-{number}") for number in range(1000)]
    project.task(*lots, budget=500)

    def script(request):
        if len(server.requests) < 60:
            return honest(request)
        return refuse(429, "rate_limit_error", retry_after=300)

    server.script = script
    with terminal("run", "task.yaml", "--out", project.out, NO_COLOR="1") as screen:
        text = screen.shows("waiting 4 min", "rate limit", "/1,000", "of $500.00", "8 running", "verified")
        assert text.count("/1,000") == 1
        assert "lot  " in text
        assert "sonnet" in text

        screen.child.sendintr()
        assert screen.ends() == 130
        assert GREEN not in screen.raw
        assert SHOW_CURSOR in screen.raw


def test_in_a_terminal_questions_are_asked_and_a_dear_plan_waits_for_approval(project, server):
    project.task(budget=1)
    criteria = [{"text": "True."}, {"text": "Short."}]
    lots = [lot(f"n{number}", criteria=criteria) for number in range(18)]

    def script(request):
        if request.role != "planner":
            return honest(request)
        if request.turn == 0:
            return {"questions": ["Which month?"]}
        return {"lots": lots}

    server.script = script
    with terminal("run", "task.yaml", "--out", project.out) as screen:
        screen.answer("Which month?", "May")
        screen.answer("more than half the budget", "no")
        assert screen.ends() == 4
        assert not server.of("worker")
        assert "May" in server.requests[1].last

    with terminal("resume", project.out) as screen:
        screen.answer("more than half the budget", "y")
        assert screen.ends() == 0
