- id: trueup-lint
  name: trueup lint
  description: Find faults in the project's rubrics and anchors, with no model call.
  entry: trueup lint
  language: python
  # A rubric can have any name, so trueup.toml says which files are linted. `args` names others.
  pass_filenames: false
  files: \.(md|txt|ya?ml|json|toml|py)$
