def judge(case):
    return {"reason": "By its source.", "verdict": "Source" in case["output"]}
