# A grid for a Messages server on this machine, such as Ollama or llama.cpp, for data that may not leave the building.
# Put your own model's name in place of my-model, add `local_only: true` to the task, and run:
#   tour run task.yaml --routing tasks/local-routing.yaml
planner: my-model
verifier: my-model
default: local
tiers:
  - {name: local, model: my-model, when: any work}
models:
  my-model:
    input: 0
    output: 0
    base_url: http://127.0.0.1:11434
    context: 32768      # as the server is set up: Ollama cuts a longer prompt without saying so
    max_output: 4096
