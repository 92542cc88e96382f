name: Tour de contrôle
description: Run a tour task, and put the first screen of its report in the job's summary.
author: The tour maintainers
branding:
  icon: check-circle
  color: blue

inputs:
  task:
    description: The task file. Give either this or a goal.
  goal:
    description: What to achieve, in place of a task file.
  api-key:
    description: An Anthropic API key, from a secret. A replay needs none.
  budget:
    description: The most that the run may cost, in US dollars. By default the task's.
  args:
    description: More arguments for `tour run`. Quotes group words as in a shell, but nothing is expanded or run.
  out:
    description: The run's folder. By default a new one among the runner's temporary files.
  working-directory:
    description: The folder in which tour runs.
    default: .
  extras:
    description: The extras of the package to install, such as `mcp,bedrock`.
  install-sandbox:
    description: Whether to install bubblewrap on Linux, and let it through AppArmor. That needs root or sudo.
    default: "true"

outputs:
  status:
    description: One of verified, accepted, failed, paused, error, interrupted and bad_input.
    value: ${{ steps.run.outputs.status }}
  folder:
    description: The absolute path of the run's folder. It is empty if no report was written.
    value: ${{ steps.run.outputs.folder }}
  cost:
    description: What the run cost, in US dollars; for a replay, what the recorded run cost. Empty if there is no report.
    value: ${{ steps.run.outputs.cost }}

# Inputs reach the scripts only as variables, so that no text of theirs is ever read as code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false # the task's commands keep the job's own Python

    - name: Install tour
      id: install
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_EXTRAS: ${{ inputs.extras }}
      run: bash "$GITHUB_ACTION_PATH/action/install-tour.sh"

    - name: Install the sandbox
      if: runner.os == 'Linux' && inputs.install-sandbox == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install-sandbox.sh"

    - name: Run the task
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOUR_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_GOAL: ${{ inputs.goal }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: exec "$TOUR_PYTHON" "$GITHUB_ACTION_PATH/action/run.py"
