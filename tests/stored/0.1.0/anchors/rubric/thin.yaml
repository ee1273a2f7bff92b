# score = out_of * sum(weight * score) / sum(weight * out_of) over the entries, then the lowest cap.
anchor: thin
role: negative_control
rubric: rubric
notice: 'The live artifact can change, and the readings below describe it only as it was on their dates. Measure it again
  before you gate on it, and add that reading: never replace one.'
artifact:
  file: ../../controls.csv
  case: thin
  columns:
  - input
  - context
  - references
  - output
  - output_a
  - output_b
  - messages
  - files
readings:
- measured_on: '2027-01-02'
  judge: own
  rubric_version: dc5b94040cb8
  artifact_hash: f03d5506d10ec102d298c624a7cb0ebf
  verdict: fail
  score: 0.0
  entries:
  - name: passes
    score: 0.0
    out_of: 1
    evidence:
    - By its source.
  frozen_copy:
    output: It is so.
    role: negative_control
