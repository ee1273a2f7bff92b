# The rows of growth.py, under the scenes (scenes.py) that they start from. Steps are taken in order on a copy of the
# scene, and $NAME is something that the scene named. A request is a method, a path, and JSON, a form or @FILE.
judges:
  "`calibrate`": &recorded
    cli: [calibrate cases.jsonl --verdicts verdicts.jsonl]
stages: {"`calibrate`": *recorded}
groups: {"`calibrate`": *recorded}
long_texts: {"`calibrate`": *recorded}
verdicts:
  "`calibrate`":
    <<: *recorded
    python: ["calibrate('cases.jsonl', verdicts='verdicts.jsonl')"]
  "`compare`":
    cli: [compare cases.jsonl --verdicts verdicts.jsonl --map variant=judge --old m0 --new m1]
    python: ["compare('cases.jsonl', verdicts='verdicts.jsonl', columns={'variant': 'judge'}, old='m0', new='m1')"]
  "`pass-rate`":
    cli: [pass-rate cases.jsonl --verdicts verdicts.jsonl]
    python: ["pass_rate('cases.jsonl', verdicts='verdicts.jsonl')"]
labelling:
  "`label`, and its export":
    cli: [label cases.jsonl --export]
    python: ["label('cases.jsonl')", resume_labelling()]
    web: [GET /label/$queue/labelled.csv]
  "the Label page, and one label":
    python: [next_to_label(), "give_label('$next', 'pass')", label_progress(), "undo_label('$next')"]
    web:
      - GET /label
      - GET /label/$queue
      - GET /label/$queue/desk
      - 'POST /label/$queue/label {"case": "$next", "label": "pass"}'
      - GET /label/$queue/progress
      - 'POST /label/$queue/undo {"case": "$next"}'
      - 'POST /label/$queue/label {"case": "$next", "label": "fail"}'
      - 'POST /label/$queue/verdict {"case": "$next"}'
large_run:
  "`report`":
    cli: [report]
    python: [show(report()), "format_report(report(), 'html')"]
    web: [GET /api/reports/$run, GET /runs/$run/report.html, GET /runs/$run]
  "`report --errors`; a page of them":
    cli: [report --errors]
    python: [errors()]
    web: ["GET /runs/$run/cases?judge=recorded&rubric=rubric"]
many_runs:
  "`report --list`, `--history`":
    cli: [report --list, report --history m0]
    python: [list_runs(), "history('m0')"]
    web: [GET /runs, GET /api/reports, GET /rubrics]
cases:
  "`judge`":
    cli: [judge cases.jsonl --out out.csv]
    python: ["judge('cases.jsonl', out='out.csv')"]
  "`calibrate`, live":
    cli: [calibrate cases.jsonl --dry-run, calibrate cases.jsonl --trials 1 --full]
    python: ["estimate('cases.jsonl')", "calibrate('cases.jsonl', trials=1, full=True)"]
  "`probe`":
    cli: [probe cases.jsonl]
    python: ["probe('cases.jsonl')"]
long_cases:
  "`judge`, `probe`":
    cli: [judge cases.jsonl, probe cases.jsonl]
few_cases:
  "`compare`, live":
    cli: [compare cases.jsonl --rubric rubric.md --rubric new.md]
    python:
      - estimate_comparison('cases.jsonl', ['rubric.md', 'new.md'])
      - compare('cases.jsonl', ['rubric.md', 'new.md'])
  "`improve`":
    cli: ["improve cases.jsonl --judge openai:gpt-4o-mini"]
    python: ["improve('cases.jsonl', judge='openai:gpt-4o-mini')"]
references:
  "`anchor`":
    cli: [anchor record cases.jsonl, anchor verify]
    python: ["record_anchors('cases.jsonl')", verify_anchors()]
prose:
  "`lint`":
    cli: [lint notes/SKILL.md]
    python: ["lint('notes/SKILL.md')", "read_rubric('notes/SKILL.md')"]
  "`skill`":
    cli: [skill init notes, "skill notes --scenarios tasks.yaml --executor openai:gpt-4o-mini"]
    python: ["skill_init('notes')", "skill('notes', 'openai:gpt-4o-mini', scenarios='tasks.yaml')"]
audit:
  "`score`":
    cli: [score --rubric items.json --snapshot . --responses said.json]
    python: ["score('items.json', '.', responses='said.json')"]
attempts:
  "`attempts import`":
    cli: [attempts import attempts.jsonl]
    python: ["import_attempts('attempts.jsonl')"]
    web: [POST /api/attempts @attempts.json]
imported:
  "`capture`":
    cli: [capture --name first]
    python: ["capture('first')"]
    web: ['POST /api/capture {"name": "first"}', POST /capture name=second]
captured:
  "`calibrate --corpus`, `repeat`":
    cli: [calibrate --corpus first, repeat]
    python: [score_corpus(), repeat()]
    web: ["POST /api/scoring {}", "POST /api/repeat {}", POST /repeat corpus=first, POST /scoring corpus=first]
armed:
  "`certificate`, `disarm`":
    cli: [certificate, certificate verify, disarm --stage s0]
    python: [certificate(), verify_certificate(), "disarm('s0')"]
    web: [POST /disarm stage=s0]
  "`report --corpus`":
    cli: [report --corpus first]
    python: [corpus_report()]
    web: [GET /api/corpora/first, GET /progress, GET /]
gated:
  "`gate`, `attempts settle`":
    cli: [gate --stage s0 work.txt, attempts settle $attempt accepted]
    python: ["gate('A good one.', stage='s0')", "settle('$attempt', 'accepted')", "record_attempt('So.', stage='s0')"]
    web:
      - 'POST /api/gate {"output": "A good one.", "stage": "s0"}'
      - 'POST /api/outcomes {"attempt": "$attempt", "outcome": "accepted"}'
  "`status`, `attempts audit`, `report --list`":
    cli: [status, attempts audit, report --list]
    python: [status(), audit_queue(), "audit('$attempt', 'accepted')", list_runs()]
    web: [GET /, GET /api/status, GET /label/audit, GET /runs, GET /rubrics]
  "`spend`":
    cli: [spend, spend --limit 1000]
    python: [spend(every_run=False), "set_monthly_limit(1000, every_run=False)"]
    web: [GET /spend]
  "`spend --json`, with every run":
    cli: [spend --json]
    python: [spend()]
    web: [GET /api/spend]
  "`watch`, `pass-rate`":
    cli: [watch, pass-rate]
    python: [watch(), pass_rate()]
members:
  "`member`; signing in":
    cli: [member add new, member list, member rotate new, member revoke new, member approve-bars]
    python: ["add_member('new')", list_members(), "rotate_token('new')", "revoke_member('new')", approve_bars()]
    web: [GET /sign-in, POST /sign-in token=$token, POST /sign-out]
nothing:
  "`init`, `demo`, `serve`'s start":
    cli: [init starter, demo --judge own, serve --port 0]
    python: ["init('starter')", "demo('own')"]
    web: [GET /api, GET /api/openapi.json]
