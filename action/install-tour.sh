#!/usr/bin/env bash
# Installs tour from the action's own checkout, in an environment of its own.
set -euo pipefail

place=$(mktemp -d "$RUNNER_TEMP/tour-install.XXXXXX")
cd "$place" # or a module in the user's repository could stand in for venv or pip

requirement=$GITHUB_ACTION_PATH
if [ -n "$INPUT_EXTRAS" ]; then
  requirement+="[$INPUT_EXTRAS]"
fi
"$BASE_PYTHON" -m venv venv
venv/bin/python -m pip install --quiet --disable-pip-version-check "$requirement"

# Later steps get the command, but not this environment's Python.
mkdir bin
ln -s "$place/venv/bin/tour" bin/tour
echo "$place/bin" >>"$GITHUB_PATH"
echo "python=$place/venv/bin/python" >>"$GITHUB_OUTPUT"
