# Shows a coding task: workers edit a private copy, and a command run in the sandbox checks the result.
# The tests are protected, so they can only be made to pass by fixing the code.
goal: >-
  Some tests of the invoices package fail. Find the causes and fix them, so that each function does what its
  docstring says for any input, not only for the tested ones. Keep the signatures, and use only the standard library.
materials: [invoices/, tests/]
protect: [tests/**]
done:
  - command: python3 -m unittest discover -s tests -t .
budget: 5
