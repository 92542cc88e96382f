"""A user's grid, laid over the packaged one."""

import pytest


@pytest.mark.parametrize(
    ("grid", "told"),
    [
        ("planner: {model: claude-opus-9}", 'routing.yaml:1:11: error: the model "claude-opus-9" has no price'),
        ("tiers: [{name: only, model: claude-haiku-5-5}]", "set `default` to one of: only"),
        ("retries: 3", "routing.yaml:1"),
        ("models: {claude-opus-5-6: {base_url: 'https://example.com'}}", "pass --routing routing.yaml"),
        ("models: {claude-opus-5-6: {api_key_env: GITHUB_TOKEN}}", "pass --routing routing.yaml"),
        ("models: {claude-opus-5-6: {base_url: 'http://localhost@example.com'}}", "must look like"),
    ],
)
def test_a_faulty_grid_is_named(project, grid, told):
    project.task()
    project.write("routing.yaml", grid)
    run = project.tour("check", "task.yaml")
    assert run.code == 2
    assert told in run.err


def test_a_grid_is_laid_over_the_default_key_by_key(project):
    project.write("routing.yaml", "verifier: claude-sonnet-5-6\nmodels:\n  claude-opus-5-6: {input: '$3,5'}\n")
    rows = {line.split()[0]: line.split()[1:] for line in project.tour("routing").out.splitlines()}
    assert rows["models.claude-opus-5-6.input"] == ["3.5", "routing.yaml:3"]
    assert rows["models.claude-opus-5-6.output"][:2] == ["20.0", "packaged"]
    assert rows["verifier.model"] == ["claude-sonnet-5-6", "routing.yaml:1"]


def test_the_hint_for_a_missing_price_is_whole_when_no_model_can_be_suggested(project):
    project.task()
    project.grid(planner={"model": "zzz"}, models={f"m{number}": {"input": 1, "output": 5} for number in range(30)})
    assert "under `models`\n" in project.run().err
