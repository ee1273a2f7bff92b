import trueup


def test_held_out_cases_are_neither_probed_nor_shown():
    text = "{} parcels are sent from our own depot on the next working day."
    cases = [{"output": text.format("Open")}, {"output": text.format("Hidden"), "role": "Hold-out"}]
    report = trueup.probe(cases, judge=lambda case: "pass", kinds=["cut_off"])
    assert [survivor.work.split()[0] for survivor in report.survivors] == ["Open"]
