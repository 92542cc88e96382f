"""SmolLM2 on Ollama: a real server, and a model far too weak to be trusted."""

import os
import shutil
import subprocess

import pytest

from tests.project import free_port, is_listening, lot, require, until


@pytest.fixture
def ollama(project):
    require(shutil.which("ollama"), "needs ollama on PATH")
    weights = require(
        os.environ.get("TOUR_TEST_SMOLLM2"), "needs TOUR_TEST_SMOLLM2, the folder of SmolLM2-135M-Instruct"
    )
    port = free_port()
    env = os.environ | {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "8192"}
    with subprocess.Popen(
        ["ollama", "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            until(lambda: is_listening(port))
            # On a busy machine, several threads spend nearly all their time waiting for each other.
            settings = "PARAMETER temperature 0\nPARAMETER num_thread 1\n"
            (project.base / "Modelfile").write_text(f"FROM {weights}\n{settings}")
            subprocess.run(["ollama", "create", "smol"], env=env, cwd=project.base, check=True, capture_output=True)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_a_real_model_passes_what_is_easy_fails_what_is_impossible_and_breaks_nothing(project, server, ollama):
    smol = {"model": "smol"}
    model = {"input": 0, "output": 0, "base_url": ollama, "context": 8192, "max_output": 100}
    project.grid(
        planner=smol,
        verifier=smol,
        default="low",
        tiers=[smol | {"name": n} for n in ("low", "high")],
        models={"smol": model},
    )
    hello = "Reply with the one word: hello"
    easy = lot("easy", mission=hello, criteria={"min_words": 1})
    impossible = lot("impossible", mission=hello, criteria=[{"contains": "hello"}, {"lacks": "hello"}])
    judged = lot("judged", mission=hello, criteria="Proves the Riemann hypothesis.")
    project.task(easy, impossible, judged, verify="checks", local_only=True, materials=[])
    run = project.run("--parallel", 1)
    assert (run.lots["easy"], run.lots["impossible"]) == ("verified", "failed")
    assert run.lots["judged"] != "verified"
    assert [attempt["tier"] for attempt in run.report["lots"][1]["attempts"]] == ["low", "low", "high"]
    assert "verifier" in [cost["role"] for cost in run.report["costs"]]
    assert not server.requests
